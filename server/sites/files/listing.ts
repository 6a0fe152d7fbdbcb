// Finds the logs and outputs of ended tasks.
import { isUtf8 } from 'node:buffer';
import type { StoredFile } from '../../model/job';
import { inputDirectory, type Task, taskDirectory } from '../../model/launch';
import { LONGEST_OUTPUT_BYTES } from '../../model/paths';
import { matcherOf } from '../../model/patterns';
import type { LogStream } from '../../model/states';
import { quote, quoteAll } from '../../translators/shell';
import { outputOf } from '../shell/program';
import type { Shells } from '../shell/shells';
import type { Collected } from '../site';

const LONGEST_PATH_BYTES = 65_536;
const MOST_FILES = 1_000_000;
/** In the list, stands before the name of an input. */
const UNCHANGED = 'unchanged/';

export type Found = { task: Task; bytes: Buffer } & ({ log: LogStream } | { path: string; patterns: string[] });

/** What is known of a task's directory, beside the files to fetch. */
export class Remains {
  /** The names of inputs and outputs, and whether the file of that name can be spared. */
  readonly taken: Map<string, boolean> = new Map();
  /** The inputs that the job has left as they were. One that it changed may be the only copy of a result. */
  readonly unchanged: Set<string> = new Set();
  unseen = true;
  unfit?: string;
  private count = 0;
  private example?: string;

  leave(path: string): void {
    if (this.taken.has(path)) this.taken.set(path, false);
    this.count++;
    this.example ??= path;
  }

  get leftovers(): Collected['leftovers'] {
    const { count, example, taken } = this;
    return example ? { count, example, spare: [...taken.keys()].filter((path) => taken.get(path)) } : undefined;
  }
}

export async function listResults(
  shells: Shells,
  tasks: Task[],
  patterns: string[],
  inputs: StoredFile[],
): Promise<{ found: Found[]; remains: Map<Task, Remains> }> {
  const matchers = patterns.map((pattern) => ({ pattern, matches: matcherOf(pattern) }));
  const found: Found[] = [];
  const remains = new Map(tasks.map((task) => [task, new Remains()]));
  const sort = (task: Task, bytes: Buffer, path: string): void => {
    const rest = remains.get(task) as Remains;
    const matched = matchers.filter(({ matches }) => matches(path)).map(({ pattern }) => pattern);
    // Two files have one name here if one spells with %XX the bytes of the other.
    const isFit = !rest.taken.has(path) && Buffer.byteLength(path) <= LONGEST_OUTPUT_BYTES;
    if (matched.length && isFit) found.push({ task, bytes, path, patterns: matched });
    else if (matched.length) rest.unfit ??= path;
    if (isFit && (matched.length || rest.unchanged.has(path))) rest.taken.set(path, true);
    else rest.leave(path);
    if (found.length > MOST_FILES) throw new Error(`the outputs are more than ${MOST_FILES} files`);
  };
  const receive = async (stdout: AsyncIterable<Buffer>): Promise<void> => {
    let task: Task | undefined;
    let linked: Buffer | undefined;
    for await (const record of records(stdout)) {
      const name = textOf(record);
      if (/^\d+$/.test(name)) task = tasks[Number(name)];
      if (!task) throw new Error('the list of outputs is unreadable');
      const rest = remains.get(task) as Remains;
      rest.unseen = false;
      if (name.startsWith(UNCHANGED)) rest.unchanged.add(name.slice(UNCHANGED.length));
      const bytes = linked ?? Buffer.concat([Buffer.from(`${taskDirectory(task)}/`), record]);
      linked = name.startsWith('/') ? record : undefined;
      if (name === 'stdout' || name === 'stderr') found.push({ task, bytes, log: name });
      const path = outputPath(name);
      if (path) sort(task, bytes, path);
    }
  };
  if (tasks.length)
    outputOf(await shells.run('transfer', { script: listScript(tasks, inputs), receive }), 'cannot list the outputs');
  return { found, remains };
}

/**
 * A link counts as the file that it leads to, if that is in the job's directory too. That file is printed first, and is
 * the one fetched, since through /proc a link may lead elsewhere for the next process.
 */
const INNER_LINKS = `for link; do
  file=$(readlink -fn "$link"; echo .); file=\${file%.}
  case $file in "$(pwd -P)"/work/*) [ ! -f "$file" ] || printf '%s\\0' "$file" "$link" ;; esac
done`;

/** What the job made unreadable is made readable, or its outputs could never be stored. */
const LIST_WORK = `[ ! -d work ] || find work \\
  -type d ! -perm -500 -exec chmod u+rx {} \\; -o \\
  -type f \\( -perm -400 -o -exec chmod u+r {} \\; \\) -print0 -o \\
  -type l -exec sh -c ${quote(INNER_LINKS)} sh {} +`;

/** Starting find would take longer than a trivial job did. */
const SKIP_EMPTY = `entries=
  for entry in work/* work/.[!.]* work/..?*; do
    if [ -e "$entry" ] || [ -L "$entry" ]; then entries=some; break; fi
  done
  if [ -z "$entries" ] && [ -r work ] && [ -x work ]; then return 0; fi`;

const COMPARE = `compare() {
  if [ -f "work/$2" ] && [ ! -L "work/$2" ] && cmp -s "work/$2" "$cache/$1" 2>/dev/null; then
    printf '${UNCHANGED}%s\\0' "$2"
  fi
}`;

/** Prints each task's number, its unchanged inputs and then its files, with a NUL after each. */
function listScript(tasks: Task[], inputs: StoredFile[]): string {
  return `${COMPARE}
list() {
  [ -d "$2" ] && [ ! -L "$2" ] || return 0
  cd "$2" && printf '%s\\0' $1 || return
  for log in stdout stderr; do
    if [ -f $log ] && [ -s $log ] && [ ! -L $log ]; then printf '%s\\0' $log; fi
  done
  ${SKIP_EMPTY}
  cache=$3
  ${inputs.map(({ hash, path }) => `compare ${quoteAll([hash, path])}`).join('\n')}
  ${LIST_WORK}
}
${tasks.map((task, at) => `list ${at} ${quoteAll([taskDirectory(task), inputDirectory(task.workdir)])} || exit`).join('\n')}`;
}

async function* records(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let rest = Buffer.alloc(0);
  for await (const chunk of chunks) {
    rest = Buffer.concat([rest, chunk]);
    for (let end = rest.indexOf(0); end >= 0; end = rest.indexOf(0)) {
      yield rest.subarray(0, end);
      rest = rest.subarray(end + 1);
    }
    if (rest.length > LONGEST_PATH_BYTES) throw new Error('the list of outputs is unreadable');
  }
}

/** A name that is not UTF-8 has its high bytes written as %XX. */
function textOf(path: Buffer): string {
  const nameOf = (latin1: string): string => {
    const bytes = Buffer.from(latin1, 'latin1');
    if (isUtf8(bytes)) return bytes.toString();
    return latin1.replace(/[%\x80-\xff]/g, (byte) => `%${byte.charCodeAt(0).toString(16).toUpperCase()}`);
  };
  return path.toString('latin1').split('/').map(nameOf).join('/');
}

/** The resource is not trusted to name only what lies inside the job's directory. */
function outputPath(name: string): string | undefined {
  const [top, ...parts] = name.split('/');
  return top === 'work' && !parts.some((part) => /^\.{0,2}$/.test(part)) ? parts.join('/') : undefined;
}
