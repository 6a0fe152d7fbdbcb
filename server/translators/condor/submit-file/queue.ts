// queue [count] [names] [in|from|matching [files|dirs]] [slice] items
import { messageOf } from '../../../model/errors';
import { LIMITS } from '../../../model/limits';
import { plainText, type Reading, type Surroundings } from '../../read/reading';
import { numberOf } from './expressions';

export interface QueuedItems {
  /** Jobs for each row. */
  count: number;
  /** Variables, by lower-case name. */
  rows: Map<string, string>[];
}

const SOURCE = /(?:^|\s)(in|from|matching(?:\s+(?:files|dirs|any))?)(?=[\s([]|$)/i;
const words = (text: string): string[] => text.split(/[\s,]+/).filter(Boolean);

function filesOf({ surroundings }: Reading): NonNullable<Surroundings['files']> {
  if (surroundings.files) return surroundings.files;
  throw new RangeError('this needs other files: submit from the command line, or write their content here');
}

export function readFile(path: string, reading: Reading): string {
  if (path.endsWith('|')) throw new RangeError('commands are not run at submission: save the output in a file');
  const files = filesOf(reading);
  try {
    return plainText(files.read(path));
  } catch (error) {
    throw new RangeError(`cannot read ${path}: ${messageOf(error)}`);
  }
}

/** `block` gives the lines that follow, up to the closing parenthesis. */
export function queuedItems(request: string, block: () => string[], reading: Reading): QueuedItems {
  const source = SOURCE.exec(request);
  if (!source) return { count: jobCount(request), rows: [variablesOf([], '', 0)] };

  const before = words(request.slice(0, source.index));
  const firstName = before.findLastIndex((word) => !/^[A-Za-z_][\w.]*$/.test(word)) + 1;
  const names = before.slice(firstName).map((name) => name.toLowerCase());
  const after = request.slice(source.index + source[0].length).trim();
  const [, slice = ':', list = ''] = /^(?:\[([-\d ]*:[-\d :]*)\])?\s*(.*)$/s.exec(after) ?? [];
  const items = itemsOf(source[1]?.toLowerCase() ?? '', list, block, reading);
  if (items.length > LIMITS.arrayJobs) throw new RangeError(`lists more than the limit of ${LIMITS.arrayJobs} jobs`);

  const [start, end, step = 1] = slice.split(':').map((part) => (part.trim() ? Number(part) : undefined));
  const chosen = [...items.entries()].slice(start, end).filter((_, index) => index % step === 0);
  return {
    count: jobCount(before.slice(0, firstName).join(' ')),
    rows: chosen.map(([index, item]) => variablesOf(names.length ? names : ['item'], item, index)),
  };
}

function jobCount(text: string): number {
  const count = text ? numberOf(text) : 1;
  if (!Number.isInteger(count) || count < 0) throw new RangeError(`${text} is not a number of jobs`);
  return count;
}

function itemsOf(source: string, list: string, block: () => string[], reading: Reading): string[] {
  const isInline = list.startsWith('(');
  const inline = (): string[] => (list.endsWith(')') ? [list.slice(1, -1)] : [list.slice(1), ...block()]);
  const lines = isInline ? inline() : source === 'from' ? readFile(list, reading).split('\n') : [list];
  if (source === 'from') return lines.map((line) => line.trim()).filter(Boolean);
  if (source === 'in') return lines.flatMap(words);
  const matches = lines.flatMap(words).flatMap((pattern) => filesOf(reading).match(pattern).toSorted());
  return [...new Set(matches)]
    .filter((path) => !source.endsWith(path.endsWith('/') ? 'files' : 'dirs'))
    .map((path) => path.replace(/\/$/, ''));
}

/** The last name takes the rest of the row. */
function variablesOf(names: string[], item: string, index: number): Map<string, string> {
  const variables = new Map(Object.entries({ itemindex: `${index}`, row: `${index}` }));
  let rest = item;
  for (const name of names) {
    const [taken = '', value = ''] = name === names.at(-1) ? [rest, rest] : (/^([^\s,]*)\s*,?\s*/.exec(rest) ?? []);
    variables.set(name, value);
    rest = rest.slice(taken.length);
  }
  return variables;
}
