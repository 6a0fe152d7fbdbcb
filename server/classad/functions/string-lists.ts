import { lower, trim } from '../bytes';
import { ERROR, Real, truncate, type Value } from '../values';
import { type Builtin, eager, type Library, ofStrings, strict } from './builtin';
import { leadingNumber } from './conversions';

function fields(list: string, delimiters: string): string[] {
  const isDelimiter = new Set(delimiters);
  const found: string[] = [];
  for (let start = 0, at = 0; at <= list.length; at++) {
    if (at < list.length && !isDelimiter.has(list[at] as string)) continue;
    if (at > start) found.push(list.slice(start, at));
    start = at + 1;
  }
  return found;
}

/** The items of a string list: trimmed, and none of them empty. */
export function entries(list: string, delimiters = ', '): string[] {
  return fields(list, delimiters).map(trim).filter(Boolean);
}

/** The result is an integer if every item is written as one. */
function summary(ofNone: Value, summarise: (numbers: number[]) => number): Builtin {
  return eager(
    1,
    2,
    ofStrings(([list = '', delimiters]) => {
      const items = entries(list, delimiters);
      if (!items.length) return ofNone;
      const numbers = items.map(leadingNumber);
      if (!numbers.every((number) => number !== undefined)) return ERROR;
      const result = summarise(numbers);
      return items.every((item) => /^[-+\d]+$/.test(item)) ? truncate(result) : new Real(result);
    }),
  );
}

const total = (numbers: number[]): number => numbers.reduce((a, b) => a + b, 0);

// HTCondor starts from these bounds of a 32-bit float, so the maximum of negative numbers is zero.
const LARGEST_FLOAT = 3.4028234663852886e38;
const SMALLEST_FLOAT = 2 ** -126;

function bound(numbers: number[], pick: (a: number, b: number) => number, start: number): number {
  return numbers.reduce((best, number) => (Number.isNaN(number) ? best : pick(best, number)), start);
}

const asIs = (text: string): string => text;
const whole = (text: string): string[] => [text];

/** Whether the list has every part of the first argument. One undefined argument counts as an empty string. */
function searching(fold: (item: string) => string, partsOf: (wanted: string, delimiters: string) => string[]): Builtin {
  return eager(2, 3, (args) => {
    if (!args.every((arg) => arg === undefined || typeof arg === 'string')) return ERROR;
    if (args[0] === undefined && args[1] === undefined) return undefined;
    const [wanted = '', list = '', delimiters = ', \t\r\n'] = args;
    const items = new Set(entries(list, delimiters).map(fold));
    const parts = partsOf(wanted, delimiters);
    return parts.length ? parts.every((part) => items.has(fold(part))) : wanted === '';
  });
}

export const STRING_LISTS: Library = {
  stringlistsize: eager(
    1,
    2,
    ofStrings(([list = '', delimiters]) => entries(list, delimiters).length),
  ),
  stringlistsum: summary(new Real(0), total),
  stringlistavg: summary(new Real(0), (numbers) => total(numbers) / numbers.length),
  stringlistmin: summary(undefined, (numbers) => bound(numbers, Math.min, LARGEST_FLOAT)),
  stringlistmax: summary(undefined, (numbers) => bound(numbers, Math.max, SMALLEST_FLOAT)),
  stringlistmember: searching(asIs, whole),
  stringlistimember: searching(lower, whole),
  stringlistsubsetmatch: searching(asIs, entries),
  stringlistisubsetmatch: searching(lower, entries),
  stringlistsintersect: strict(
    2,
    3,
    ofStrings(([a = '', b = '', given]) => {
      const delimiters = given || ', ';
      const others = new Set(fields(b, delimiters));
      return fields(a, delimiters).some((item) => others.has(item));
    }),
  ),
};
