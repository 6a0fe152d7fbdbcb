import { isDigit, isSpace, lower, order, upper } from '../bytes';
import { listOf } from '../expression';
import type { Run } from '../run';
import { ERROR, int32, isInteger, List, type Value } from '../values';
import { type Builtin, eager, itemsOf, type Library, ofStrings } from './builtin';
import { toText } from './conversions';

/** Undefined items are skipped, and no separator follows an empty start. */
function join(items: Value[], run: Run): Value {
  const texts = items.map((item) => toText(item, run));
  if (texts.includes(ERROR)) return ERROR;
  const [separator = '', ...rest] = texts as (string | undefined)[];
  const parts = rest.filter((part) => part !== undefined);
  if (!parts.length && texts.includes(undefined)) return undefined;
  run.spend(separator.length * parts.length);
  return parts.reduce((joined, part) => (joined ? joined + separator + part : part), '');
}

function substring(args: Value[]): Value {
  if (args.includes(undefined)) return undefined;
  const [text, offset, length] = args;
  if (typeof text !== 'string' || !isInteger(offset)) return ERROR;
  const rest = text.slice(int32(offset));
  return length === undefined ? rest : isInteger(length) ? rest.slice(0, int32(length)) : ERROR;
}

/** Compares runs of digits as numbers. The size of the result is HTCondor's too, since `versioncmp` shows it. */
function compareVersions(a: string, b: string): number {
  if (a === b) return 0;
  let at = 0;
  while (a[at] === b[at]) at++;
  const signedByte = (text: string): number => (text.charCodeAt(at) << 24) >> 24;
  const difference = signedByte(a) - signedByte(b);
  let start = at;
  while (isDigit(a[start - 1])) start--;
  if (start === at && !(isDigit(a[at]) && isDigit(b[at]))) return difference;
  const measure = (text: string): [zeros: number, digits: number] => {
    const [run = '', zeros = ''] = /^(0*)\d+/.exec(text.slice(start)) ?? [];
    return [zeros.length, run.length];
  };
  const [[zerosA, digitsA], [zerosB, digitsB]] = [measure(a), measure(b)];
  return zerosB - zerosA || (zerosA ? 0 : digitsA - digitsB) || difference;
}

function comparing(compare: (a: string, b: string) => Value): Builtin {
  return eager(2, 2, (args, run) => {
    const [a, b] = args.map((arg) => toText(arg, run));
    if (a === undefined || b === undefined) return undefined;
    return a === ERROR || b === ERROR ? ERROR : compare(a, b);
  });
}

function changingCase(change: (text: string) => string): Builtin {
  return eager(1, 1, ([value], run) => {
    const text = toText(value, run);
    return typeof text === 'string' ? change(text) : text;
  });
}

/** Only the repeat of a separator that is not white space yields an empty item. */
function split([text = '', separators = ', \t']: string[], run: Run): Value {
  const isSeparator = new Set(separators);
  const items: string[] = [];
  let start = 0;
  let previous = '';
  for (let at = 0; at < text.length; at++) {
    const character = text[at] as string;
    if (!isSeparator.has(character)) continue;
    if (at > start || character === previous) items.push(text.slice(start, at));
    if (!isSpace(character)) previous = character;
    start = at + 1;
  }
  if (start < text.length) items.push(text.slice(start));
  run.spend(4 * items.length);
  return listOf(items);
}

function splittingAt(without: (text: string) => string[]): Builtin {
  return eager(1, 1, ([text]) => {
    if (typeof text !== 'string') return ERROR;
    const at = text.indexOf('@');
    return listOf(at < 0 ? without(text) : [text.slice(0, at), text.slice(at + 1)]);
  });
}

export const STRINGS: Library = {
  strcat: eager(0, Number.POSITIVE_INFINITY, (args, run) => {
    let joined = '';
    for (const arg of args) {
      const text = toText(arg, run);
      if (typeof text !== 'string') return text;
      joined += text;
    }
    return joined;
  }),
  join: eager(0, Number.POSITIVE_INFINITY, (args, run) => {
    const last = args.at(-1);
    if (args.length > 2 || !(last instanceof List)) return join(args, run);
    return join([args.length === 2 ? args[0] : '', ...itemsOf(last, run)], run);
  }),
  toupper: changingCase(upper),
  tolower: changingCase(lower),
  substr: eager(2, 3, substring),
  strcmp: comparing(order),
  stricmp: comparing((a, b) => order(lower(a), lower(b))),
  versioncmp: comparing(compareVersions),
  versionlt: comparing((a, b) => compareVersions(a, b) < 0),
  versionle: comparing((a, b) => compareVersions(a, b) <= 0),
  versioneq: comparing((a, b) => compareVersions(a, b) === 0),
  versionge: comparing((a, b) => compareVersions(a, b) >= 0),
  versiongt: comparing((a, b) => compareVersions(a, b) > 0),
  version_in_range: eager(3, 3, (args, run) => {
    const [version, least, most] = args.map((arg) => toText(arg, run));
    if (least === undefined || most === undefined) return undefined;
    if (typeof version !== 'string' || least === ERROR || most === ERROR) return ERROR;
    return compareVersions(least, version) <= 0 && compareVersions(version, most) <= 0;
  }),
  split: eager(1, 2, ofStrings(split)),
  splitusername: splittingAt((text) => [text, '']),
  splitslotname: splittingAt((text) => ['', text]),
};
