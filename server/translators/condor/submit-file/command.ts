// What each job of a submit file runs, and the one command or script that stands for them all.
import type { JobFile } from '../../../model/job-file';
import { at, type Directive, type Reading, refusal } from '../../read/reading';
import { checkVariableName, yesOrNo } from '../../read/values';
import { quote } from '../../shell';
import { constantOf } from './expressions';
import { CLUSTER, late, type Macros, PROCESS } from './macros';
import { splitArguments, splitEnvironment } from './quoting';

/** The submit commands that are read here, anew for each job. */
export const COMMAND_KEYS: string[] = `executable transfer_executable arguments args environment env input initialdir
  initial_dir iwd transfer_input_files transfer_output_files should_transfer_files preserve_relative_paths universe
  container_image docker_image my.singularityimage jar_files`.split(/\s+/);

const FETCHERS: [scheme: RegExp, program: string, command: string][] = [
  [/^(https?|ftp):/, 'curl', 'curl -fsSL -o {name} {url}'],
  [/^(osdf|stash|pelican):/, 'pelican', 'pelican object get {url} {name}'],
];

const LATE_VALUES: Record<string, string> = {
  process: '$GRIDBROKER_INDEX',
  // biome-ignore lint/suspicious/noTemplateCurlyInString: shell text
  cluster: '${GRIDBROKER_JOB%%.*}',
  host: '$(uname -n)',
  cpus: '$GRIDBROKER_CPUS',
};
const MACHINE_ATTRIBUTES = new Map(
  Object.entries({ name: 'host', machine: 'host', cpus: 'cpus', requestcpus: 'cpus' }),
);

function shellWord(text: string): string {
  const parts = text.split('\0').map((part, index) => {
    if (index % 2 === 0) return part && quote(part);
    const [name = '', least, choices, step] = part.split(':');
    return `"${LATE_VALUES[name] ?? `$((${least} + $(od -An -N4 -tu4 /dev/urandom) % ${choices} * ${step}))`}"`;
  });
  return parts.join('') || "''";
}

const isUrl = (path: string): boolean => /^[a-z][\w+.-]*:\/\//i.test(path);
const baseName = (path: string): string => path.split('/').findLast(Boolean) ?? path;
const unquoted = (text: string): string => text.replace(/^"(.*)"$/, '$1');
const fileList = (text: string): string[] =>
  unquoted(text)
    .split(',')
    .map((path) => path.trim())
    .filter(Boolean);

interface Run {
  /** Shell lines that make the directory look like HTCondor's. */
  staging: string[];
  env: [string, string][];
  words: string[];
  stdin?: string;
}

export class Commands {
  private readonly inputs = new Set<string>();
  private readonly outputs = new Set<string>();
  private readonly needs = new Set<string>();
  /** By shell text, with the jobs that run it. */
  private readonly runs = new Map<string, { run: Run; jobs: number[] }>();
  private readonly places: Pick<JobFile, 'image' | 'workdir'> = {};
  private staging: string[] = [];

  constructor(
    private readonly macros: Macros,
    private readonly reading: Reading,
  ) {}

  /** Adds the job that the macros stand at. */
  add(): void {
    this.staging = [];
    this.read(['transfer_input_files'], (list) => {
      if (this.transfers) for (const path of fileList(list)) this.send(path);
    });
    this.read(['transfer_output_files'], (list) => {
      for (const path of fileList(list)) this.outputs.add(path.replace(/\0[^\0]*\0/g, '*'));
    });
    const words = [...this.container(), ...this.program(), ...(this.read(['arguments', 'args'], splitArguments) ?? [])];
    if (!words.length) throw refusal(undefined, 'names no executable before its queue statement');
    const env = this.read(['environment', 'env'], (text) => {
      const entries = splitEnvironment(text);
      for (const [name] of entries) checkVariableName(name);
      return entries;
    });
    const stdin = this.read(['input'], (path) => (path === '/dev/null' ? undefined : this.send(path)));
    const run = { staging: [...new Set(this.staging)], env: env ?? [], words, stdin };
    const text = shellText(run);
    if (!this.runs.has(text)) this.runs.set(text, { run, jobs: [] });
    this.runs.get(text)?.jobs.push(this.macros.process);
  }

  /** Once all jobs are added. */
  fields(): JobFile {
    const list = (items: Set<string>): string[] | undefined => (items.size ? [...items] : undefined);
    const files = { inputs: list(this.inputs), outputs: list(this.outputs), needs: list(this.needs) };
    return { ...this.places, ...files, ...this.command() };
  }

  private command(): JobFile {
    const runs = [...this.runs];
    const [only] = runs.length === 1 ? runs : [];
    if (only && !only[1].run.stdin && !JSON.stringify(only[1].run).includes('\\u0000')) {
      const { staging, env, words } = only[1].run;
      return {
        command: words,
        env: { ...this.reading.job.env, ...Object.fromEntries(env) },
        setup: staging.length ? staging : undefined,
      };
    }
    const branches = runs.map(([text, { jobs }]) => `${jobs.join('|')})\n  ${text.replaceAll('\n', '\n  ')};;`);
    const body = only?.[0] ?? ['case $GRIDBROKER_INDEX in', ...branches, 'esac'].join('\n');
    return { script: `#!/bin/sh\nset -e\n${this.macros.process > 1 ? '' : 'GRIDBROKER_INDEX=0\n'}${body}\n` };
  }

  private read<Value>(names: string[], parse: (value: string) => Value): Value | undefined {
    const from = this.macros.get(...names);
    return from && at(from, () => parse(this.atMatch(from)));
  }

  /** `$$(Name)` is an attribute of the machine, and `$$([...])` an expression. */
  private atMatch({ value }: Directive): string {
    return value.replace(/\$\$\((?:\[([^\]]*)\]|(\w+)(?::([^()]*))?)\)/g, (call, formula, name = '', fallback) => {
      if (name === 'DOLLARDOLLAR') return '$$';
      const known = MACHINE_ATTRIBUTES.get(name.toLowerCase());
      const result = formula ? constantOf(this.macros.numbered(formula), { ProcId: this.macros.process }) : fallback;
      if (!known && result === undefined) throw new RangeError(`${call} is known only to an HTCondor pool`);
      return known ? late(known) : `${result}`;
    });
  }

  private get transfers(): boolean {
    return this.macros.get('should_transfer_files')?.value.toLowerCase() !== 'no';
  }

  private get initialDirectory(): string | undefined {
    return this.read(['initialdir', 'initial_dir', 'iwd'], (path) => path);
  }

  /** The name under which a file or URL is in the job's directory: HTCondor puts all of them at the top. */
  private send(written: string, base = this.initialDirectory): string {
    const name = baseName(written);
    if (isUrl(written)) return this.fetch(written, baseName(written.split('?')[0] ?? ''));
    const path = base && !written.startsWith('/') ? `${base}/${written}` : written;
    if (this.macros.numbered(path).includes('\0'))
      throw new RangeError(
        `the name of an input depends on ${path.includes(CLUSTER) ? 'the cluster number' : 'the run'}`,
      );
    this.inputs.add(this.macros.numbered(path));

    const parts = path.split('/').filter((part) => part && part !== '.');
    const arrival = path.startsWith('/') || parts.includes('..') ? name : parts.join('/');
    if (arrival === parts.join('/') && this.read(['preserve_relative_paths'], yesOrNo) && !base) return arrival;
    const source = shellWord(`./${arrival}`);
    if (path.endsWith('/')) this.staging.push(`find ${source} -mindepth 1 -maxdepth 1 -exec ln -s {} . ';'`);
    else if (arrival !== name && arrival) this.staging.push(`[ -e ${shellWord(`./${name}`)} ] || ln -s ${source} .`);
    return name;
  }

  private fetch(url: string, name: string): string {
    const [, program, command] = FETCHERS.find(([scheme]) => scheme.test(url)) ?? [];
    const values: Record<string, string> = { name: shellWord(`./${name}`), url: shellWord(url) };
    if (url.startsWith('file://')) {
      const path = url.slice('file://'.length);
      this.needs.add(this.macros.numbered(path));
      this.staging.push(`ln -s ${shellWord(path)} ${values.name}`);
    } else if (program && command) {
      this.reading.programs.add(program);
      this.staging.push(command.replace(/\{(name|url)\}/g, (_, key: string) => values[key] ?? ''));
    } else throw new RangeError(`${url.split(':')[0]}:// has no counterpart: fetch the file in the program`);
    return name;
  }

  /** The words that start the executable inside an image, where the `image` field cannot. */
  private container(): string[] {
    const docker = this.read(['docker_image'], (name) => (isUrl(name) ? name : `docker://${name}`));
    const image = docker ?? this.read(['container_image', 'my.singularityimage'], unquoted);
    if (!image) return [];
    const isInPlace = /^(\/|docker:|oras:|library:)/.test(image);
    const hasProgram = this.macros.has('executable');
    if (isInPlace && hasProgram && !image.includes('\0')) this.places.image ??= image;
    if (this.places.image === image) return [];
    if (this.places.image) throw refusal(undefined, 'its jobs name different images: submit each on its own');
    this.reading.programs.add('apptainer');
    return ['apptainer', hasProgram ? 'exec' : 'run', isInPlace ? image : this.send(image)];
  }

  private program(): string[] {
    const universe = this.read(['universe'], (name) => {
      if (/^(grid|vm|globus)$/i.test(name)) throw new RangeError('this universe has no counterpart');
      return name.toLowerCase();
    });
    const program = this.read(['executable'], (path) => {
      if (universe === 'java') {
        const jars = this.read(['jar_files'], (list) => fileList(list).map((jar) => this.send(jar))) ?? [];
        this.reading.programs.add('java');
        return ['java', '-cp', [this.send(path, ''), ...jars, '.'].join(':')];
      }
      return [this.executable(path)];
    });
    return program ?? [];
  }

  private executable(path: string): string {
    const isSent = this.read(['transfer_executable'], yesOrNo);
    const isInstalled = /^\/(s?bin|usr|opt|cvmfs)\//.test(path) || !this.transfers;
    if (path.startsWith('/') && !(isSent ?? !isInstalled)) {
      if (!this.places.image && !path.includes(PROCESS)) this.needs.add(path);
      return path;
    }
    if (isSent === false) return path;
    // The executable is relative to the submit file, not to initialdir, and HTCondor makes it executable.
    const name = `./${this.send(path, '')}`;
    this.staging.push(`[ -x ${shellWord(name)} ] || chmod u+x ${shellWord(name)}`);
    return name;
  }
}

function shellText({ staging, env, words, stdin }: Run): string {
  return [
    ...staging,
    ...env.map(([name, value]) => `export ${name}=${shellWord(value)}`),
    `exec ${words.map(shellWord).join(' ')}${stdin ? ` <${shellWord(stdin)}` : ''}`,
  ].join('\n');
}
