// What each job of a submit file runs, and the one command or script that stands for them all.
import type { JobFile } from '../../../model/job-file';
import { at, type Reading, refusal } from '../../read/reading';
import { checkVariableName, yesOrNo } from '../../read/values';
import { constantOf } from './expressions';
import { isLate, late, latePattern, shellWord } from './late';
import type { Macros } from './macros';
import { splitArguments, splitEnvironment } from './quoting';
import { isUrl, Transfer } from './transfer';

/** The submit commands that are read here, anew for each job. */
export const COMMAND_KEYS: string[] = `executable transfer_executable arguments args environment env input initialdir
  initial_dir iwd transfer_input_files transfer_output_files should_transfer_files preserve_relative_paths universe
  container_image docker_image my.singularityimage jar_files`.split(/\s+/);

const AT_MATCH = new Map([
  ['name', late('host')],
  ['machine', late('host')],
  ['cpus', late('cpus')],
  ['requestcpus', late('cpus')],
  ['dollardollar', '$$'],
]);

const unquoted = (text: string): string => text.replace(/^"(.*)"$/, '$1');
const fileList = (text: string): string[] =>
  unquoted(text)
    .split(',')
    .map((path) => path.trim())
    .filter(Boolean);

interface Run {
  jobs: number[];
  setup: Set<string>;
  env: [string, string][];
  words: string[];
  stdin?: string;
}

function shellLines({ setup, env, words, stdin }: Run): string[] {
  return [
    ...setup,
    ...env.map(([name, value]) => `export ${name}=${shellWord(value)}`),
    `exec ${words.map(shellWord).join(' ')}${stdin ? ` <${shellWord(stdin)}` : ''}`,
  ];
}

export class Commands {
  private readonly transfer: Transfer;
  private readonly outputs = new Set<string>();
  /** By shell text, since jobs that differ only in their number share one. */
  private readonly runs = new Map<string, Run>();
  private image?: string;
  private hasLateValues = false;

  constructor(
    private readonly macros: Macros,
    private readonly reading: Reading,
  ) {
    this.transfer = new Transfer(macros, reading);
  }

  /** Adds the job that the macros stand at. */
  add(): void {
    this.transfer.lines.clear();
    this.read(['transfer_input_files'], (list) => fileList(list).map((path) => this.sendInput(path)));
    for (const path of this.read(['transfer_output_files'], fileList) ?? []) this.outputs.add(latePattern(path));
    const words = [...this.container(), ...this.program()];
    if (!words.length) throw refusal(undefined, 'names no executable before its queue statement');
    const env = this.read(['environment', 'env'], (text) => {
      const entries = splitEnvironment(text);
      for (const [name] of entries) checkVariableName(name);
      return entries;
    });
    const run: Run = {
      jobs: [],
      words: words.concat(this.read(['arguments', 'args'], splitArguments) ?? []),
      env: env ?? [],
      stdin: this.read(['input'], (path) => (path === '/dev/null' ? undefined : this.sendInput(path))),
      setup: new Set(this.transfer.lines),
    };
    const text = shellLines(run).join('\n');
    if (!this.runs.has(text)) this.runs.set(text, run);
    this.runs.get(text)?.jobs.push(this.macros.process);
  }

  /** Once all jobs are added. */
  fields(): JobFile {
    this.transfer.refuseClashes();
    const list = (items: Set<string>): string[] | undefined => (items.size ? [...items] : undefined);
    const { inputs, needs } = this.transfer;
    return {
      ...this.command(),
      inputs: list(inputs),
      outputs: list(this.outputs),
      needs: list(needs),
      image: this.image,
    };
  }

  private command(): JobFile {
    const runs = [...this.runs.values()];
    const [first, second] = runs;
    if (first && !second && !first.stdin && !this.hasLateValues) {
      const env = { ...this.reading.job.env, ...Object.fromEntries(first.env) };
      return { command: first.words, env, setup: [...first.setup] };
    }
    const shared = new Set([...(first?.setup ?? [])].filter((line) => runs.every(({ setup }) => setup.has(line))));
    const own = (run: Run): string[] => shellLines(run).filter((line) => !shared.has(line));
    const branches = runs.map((run) => `${run.jobs.join('|')}) ${own(run).join('; ')} ;;`);
    const body = second ? ['case $GRIDBROKER_INDEX in', ...branches, 'esac'] : runs.flatMap(own);
    const index = this.macros.process > 1 ? [] : ['GRIDBROKER_INDEX=0'];
    return { script: ['#!/bin/sh', 'set -e', ...index, ...shared, ...body, ''].join('\n') };
  }

  private read<Value>(names: string[], parse: (value: string) => Value): Value | undefined {
    const from = this.macros.get(...names);
    if (!from) return undefined;
    return at(from, () => {
      const value = this.atMatch(from.value);
      this.hasLateValues ||= isLate(value);
      return parse(value);
    });
  }

  /** `$$(Name)` is an attribute of the machine, and `$$([...])` an expression. */
  private atMatch(text: string): string {
    return text.replace(/\$\$\((?:\[([^\]]{1,1000})\]|(\w+)(?::([^()]*))?)\)/g, (call, formula, name, fallback) => {
      const value = formula
        ? constantOf(this.macros.numbered(formula), { ProcId: this.macros.process })
        : (AT_MATCH.get(name.toLowerCase()) ?? fallback);
      if (value === undefined) throw new RangeError(`${call} is known only to an HTCondor pool`);
      return `${value}`;
    });
  }

  private sendInput(path: string): string {
    const base = this.read(['initialdir', 'initial_dir', 'iwd'], String);
    return this.transfer.send(path, { base, keepsPath: this.read(['preserve_relative_paths'], yesOrNo) });
  }

  /** The words that start the executable inside an image, where the `image` field cannot. */
  private container(): string[] {
    const docker = this.read(['docker_image'], (name) => (isUrl(name) ? name : `docker://${name}`));
    const image = docker ?? this.read(['container_image', 'my.singularityimage'], unquoted);
    const isInPlace = /^(\/|docker:|oras:|library:)/.test(image ?? '');
    const hasProgram = this.macros.has('executable');
    if (isInPlace && hasProgram && !this.macros.process && !isLate(image ?? '')) this.image = image;
    if (image === this.image) return [];
    if (!image || this.image) throw refusal(undefined, 'its jobs name different images: submit each on its own');
    this.reading.programs.add('apptainer');
    return ['apptainer', hasProgram ? 'exec' : 'run', isInPlace ? image : this.sendInput(image)];
  }

  private program(): string[] {
    const isJava = this.read(['universe'], (name) => {
      if (/^(grid|vm|globus)$/i.test(name)) throw new RangeError('this universe has no counterpart');
      return /^java$/i.test(name);
    });
    return this.read(['executable'], (path) => (isJava ? this.java(path) : [this.executable(path)])) ?? [];
  }

  private java(path: string): string[] {
    const jars = this.read(['jar_files'], (list) => fileList(list).map((jar) => this.sendInput(jar))) ?? [];
    this.reading.programs.add('java');
    return ['java', '-cp', [this.transfer.send(path), ...jars, '.'].join(':')];
  }

  private executable(path: string): string {
    const isShared = this.read(['should_transfer_files'], (choice) => /^no$/i.test(choice));
    const isInstalled = /^\/(s?bin|usr|opt|cvmfs)\//.test(path) || (isShared && path.startsWith('/'));
    if (!(this.read(['transfer_executable'], yesOrNo) ?? !isInstalled)) {
      if (path.startsWith('/') && !this.image) this.transfer.need(path);
      return path;
    }
    // It is relative to the submit file, not to initialdir, and HTCondor makes it executable.
    const name = `./${this.transfer.send(path)}`;
    this.transfer.lines.add(`[ -x ${shellWord(name)} ] || chmod u+x ${shellWord(name)}`);
    return name;
  }
}
