// Walks through a submit file as condor_submit does, stopping at each job that it would queue.
import { LIMITS } from '../../../model/limits';
import { at, type Place, type Reading, refusal } from '../../read/reading';
import { constantOf } from './expressions';
import type { Macros } from './macros';
import { queuedItems, readFile } from './queue';

const ASSIGNMENT = /^(\+?[\w.]+)\s*(@?)=(.*)$/s;
const MOST_INCLUDES = 100;
const MOST_JOBS_TIMES_COMMANDS = 10_000_000;

/** Without comments and blank lines, and with continued lines joined. */
function logicalLines(text: string): Place[] {
  const lines: Place[] = [];
  let open: Place | undefined;
  for (const [index, written] of text.split('\n').entries()) {
    const part = written.trim();
    if (part.startsWith('#') || !(part || open)) continue;
    const place = open ?? { line: index + 1, text: '' };
    if (!open) lines.push(place);
    open = part.endsWith('\\') ? place : undefined;
    place.text += open ? part.slice(0, -1) : part;
  }
  return lines;
}

/** Yields once for each job, with `macros` as that job sees them. */
export function* queuedJobs(text: string, macros: Macros, reading: Reading): Generator<void> {
  const ahead = logicalLines(text).reverse();
  const branches = new Branches(macros);
  let includes = 0;
  const linesUntil = (end: string, start: Place): string[] => {
    const block: string[] = [];
    for (let next = ahead.pop(); !next?.text.startsWith(end); next = ahead.pop()) {
      if (!next) throw refusal(start.line, `no line with ${end} ends this list`);
      block.push(next.text);
    }
    return block;
  };

  for (let place = ahead.pop(); place; place = ahead.pop()) {
    const here = place;
    const [, key, isBlock, value = ''] = ASSIGNMENT.exec(here.text) ?? [];
    const [, included] = /^include\s*:(.*)$/i.exec(here.text) ?? [];
    if ((!key && at(here, () => branches.follow(here))) || !branches.isActive) continue;
    if (key) {
      const whole = isBlock ? linesUntil(`@${value.trim()}`, here).join(' ') : value.trim();
      macros.define({
        ...here,
        name: key.toLowerCase().replace(/^\+/, 'my.'),
        value: whole,
        text: `${key} = ${whole}`,
      });
    } else if (included) {
      if (++includes > MOST_INCLUDES) throw refusal(here.line, `more than ${MOST_INCLUDES} files are included`);
      const lines = logicalLines(at(here, () => readFile(macros.expand(included, here).trim(), reading)));
      for (const { text } of lines.reverse()) ahead.push({ line: here.line, text });
    } else if (/^queue\b/i.test(here.text)) {
      const request = at(here, () => macros.expand(here.text.slice('queue'.length), here).trim());
      const items = at(here, () => queuedItems(request, () => linesUntil(')', here), reading));
      const jobs = macros.process + items.count * items.rows.length;
      if (jobs > LIMITS.arrayJobs) throw refusal(here.line, `queues more than the limit of ${LIMITS.arrayJobs} jobs`);
      if (jobs * macros.definitions.size > MOST_JOBS_TIMES_COMMANDS) {
        throw refusal(here.line, 'queues too many jobs for a file with so many commands: split it');
      }
      yield* macros.queue(items, here.line);
    } else throw refusal(here.line, `"${here.text.slice(0, 80)}" is neither "name = value" nor a queue statement`);
  }
  if (branches.open[0]) throw refusal(branches.open[0].line, 'this "if" has no "endif"');
}

class Branches {
  /** `done`: a branch has been taken, or the whole is inside one that was not. */
  readonly open: { line: number; active: boolean; done: boolean }[] = [];

  constructor(private readonly macros: Macros) {}

  get isActive(): boolean {
    return this.open.at(-1)?.active ?? true;
  }

  /** Whether the line is an if, elif, else or endif. */
  follow(place: Place): boolean {
    const [, word, condition = ''] = /^(if|elif|else|endif)\b(.*)$/i.exec(place.text) ?? [];
    const keyword = word?.toLowerCase();
    if (!keyword) return false;
    if (keyword === 'if') this.open.push({ line: place.line, active: false, done: !this.isActive });
    const branch = keyword === 'endif' ? this.open.pop() : this.open.at(-1);
    if (!branch) throw new RangeError('no "if" comes before it');
    branch.active = !branch.done && (keyword === 'else' || keyword === 'endif' || this.holds(condition, place));
    branch.done ||= branch.active;
    return true;
  }

  private holds(condition: string, place: Place): boolean {
    const [, not, defined, rest = ''] =
      /^\s*(!\s*)?(defined\b)?(.*)$/is.exec(this.macros.expand(condition, place)) ?? [];
    const text = rest.trim();
    if (defined) return (/^[\w.]+$/.test(text) ? this.macros.has(text.toLowerCase()) : Boolean(text)) === !not;
    const value = /^(yes|no|)$/i.test(text) ? /yes/i.test(text) : constantOf(text);
    if (value === undefined) throw new RangeError('the condition is neither true nor false');
    return Boolean(value) === !not;
  }
}
