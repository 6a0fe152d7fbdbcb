// HTCondor puts every input at the top of the job's directory, while the broker keeps relative paths.
import { LIMITS } from '../../../model/limits';
import { type Reading, refusal } from '../../read/reading';
import { isLate, shellWord } from './late';
import type { Macros } from './macros';

const FETCHERS: { scheme: RegExp; program: string; words(url: string, name: string): string }[] = [
  { scheme: /^(https?|ftp):/, program: 'curl', words: (url, name) => `-fsSL -o ${name} ${url}` },
  { scheme: /^(osdf|stash|pelican):/, program: 'pelican', words: (url, name) => `object get ${url} ${name}` },
];

export const isUrl = (path: string): boolean => /^[a-z][\w+.-]*:\/\//i.test(path);
const baseName = (path: string): string => path.split('/').findLast(Boolean) ?? path;

/** Where the broker puts an input: under its relative path, or at the top if it comes from elsewhere. */
function arrivalOf(path: string): string {
  const parts: string[] = [];
  for (const part of path.split('/').filter((part) => part && part !== '.')) {
    if (part === '..' && parts.length && parts.at(-1) !== '..') parts.pop();
    else parts.push(part);
  }
  return /^~?\//.test(path) || parts[0] === '..' ? baseName(path) : parts.join('/');
}

/** The files of all jobs, and the shell lines that put those of the present one in place. */
export class Transfer {
  readonly inputs = new Set<string>();
  readonly needs = new Set<string>();
  readonly lines = new Set<string>();
  private readonly atTop = new Set<string>();
  private readonly linked = new Set<string>();

  constructor(
    private readonly macros: Macros,
    private readonly reading: Reading,
  ) {}

  /** Returns the name under which the job finds the file or URL. */
  send(written: string, { base, keepsPath }: { base?: string; keepsPath?: boolean } = {}): string {
    if (isUrl(written)) return this.fetch(written);
    const path = base && !written.startsWith('/') ? `${base}/${written}` : written;
    this.inputs.add(this.fixed(path));
    if (this.inputs.size > LIMITS.inputFiles) throw new RangeError(`more than ${LIMITS.inputFiles} inputs in all`);
    const arrival = arrivalOf(path);
    const name = keepsPath ? arrivalOf(written) : baseName(path);
    const [source, target] = [arrival, name].map((file) => shellWord(`./${file}`));
    if (path.endsWith('/') && !keepsPath) this.lines.add(`find ${source} -mindepth 1 -maxdepth 1 -exec ln -s {} . ';'`);
    else if (arrival === name) this.atTop.add(this.fixed(name));
    else {
      this.linked.add(this.fixed(name));
      const folder = name.includes('/') ? `mkdir -p ${shellWord(`./${name.replace(/\/[^/]*$/, '')}`)}; ` : '';
      this.lines.add(`${folder}[ -e ${target} ] || ln -s ${folder ? '"$PWD"/' : ''}${source} ${target}`);
    }
    return name;
  }

  need(path: string): void {
    this.needs.add(this.fixed(path));
  }

  /** Every job gets the inputs of all, so one at the top would stand in for another job's file of that name. */
  refuseClashes(): void {
    const clash = [...this.linked].find((name) => this.atTop.has(name));
    if (clash) throw refusal(undefined, `two inputs are both named "${clash}": move the one at the top into a folder`);
  }

  private fixed(path: string): string {
    const numbered = this.macros.numbered(path);
    if (isLate(numbered)) throw new RangeError('the name of an input must be known at submission');
    return numbered;
  }

  private fetch(url: string): string {
    const name = baseName(url.split('?')[0] ?? '');
    const fetcher = FETCHERS.find(({ scheme }) => scheme.test(url));
    const [, localPath] = /^file:\/\/(\/.*)/.exec(url) ?? [];
    if (localPath) {
      this.need(localPath);
      this.lines.add(`ln -s ${shellWord(localPath)} .`);
    } else if (fetcher) {
      this.reading.programs.add(fetcher.program);
      this.lines.add(`${fetcher.program} ${fetcher.words(shellWord(url), shellWord(`./${name}`))}`);
    } else throw new RangeError(`${url.split(':')[0]}:// has no counterpart: fetch the file in the program`);
    return name;
  }
}
