import { lower } from '../bytes';
import { HTCONDOR, Printer } from '../print';
import type { Run } from '../run';
import { absTimeText, relTimeText } from '../time-text';
import {
  AbsTime,
  ERROR,
  type Integer,
  isInteger,
  List,
  numberOf,
  Real,
  RelTime,
  Scope,
  truncate,
  truthOf,
  type Value,
} from '../values';
import { type Builtin, eager, type Library, strict } from './builtin';

const NUMBER =
  /^[ \t-\r]*([+-]?)(?:(inf)|(nan)|0x(?=\.?[\da-f])([\da-f]*)\.?([\da-f]*)(?:p([+-]?\d+))?|((?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?))/i;

/** The number at the start of a string, as C's strtod reads it. */
export function leadingNumber(text: string): number | undefined {
  const match = NUMBER.exec(text);
  if (!match) return undefined;
  const [, sign, infinity, nan, whole, fraction = '', exponent = 0, decimal] = match;
  if (nan) return Number.NaN;
  const hexadecimal = (): number =>
    Number.parseInt(whole + fraction, 16) * 2 ** (Number(exponent) - 4 * fraction.length);
  const size = infinity ? Number.POSITIVE_INFINITY : decimal ? Number(decimal) : hexadecimal();
  return sign === '-' ? -size : size;
}

export function toReal(value: Value): number | undefined {
  if (typeof value === 'string') return leadingNumber(value);
  return value instanceof AbsTime || value instanceof RelTime ? Math.trunc(value.seconds) + 0 : numberOf(value);
}

export function toInteger(value: Value, round: (real: number) => number = Math.trunc): Integer | typeof ERROR {
  if (isInteger(value)) return value;
  const real = toReal(value);
  return real === undefined ? ERROR : truncate(round(real));
}

export function toText(value: Value, run: Run): string | undefined | typeof ERROR {
  if (typeof value === 'string' || value === undefined || value === ERROR) return value;
  if (value instanceof AbsTime) return absTimeText(value);
  if (value instanceof RelTime) return relTimeText(Math.trunc(value.seconds));
  run.spend(value instanceof Real ? 50 : 4);
  return new Printer(HTCONDOR, (steps) => run.spend(steps)).value(value);
}

function toBoolean(value: Value): Value {
  if (typeof value === 'string') return lower(value) === 'true' ? true : lower(value) === 'false' ? false : undefined;
  return value instanceof RelTime ? Math.trunc(value.seconds) !== 0 : truthOf(value);
}

const test = (holds: (value: Value) => boolean): Builtin => eager(1, 1, ([value]) => holds(value));

export const CONVERSIONS: Library = {
  isundefined: test((value) => value === undefined),
  iserror: test((value) => value === ERROR),
  isstring: test((value) => typeof value === 'string'),
  isinteger: test(isInteger),
  isreal: test((value) => value instanceof Real),
  isboolean: test((value) => typeof value === 'boolean'),
  islist: test((value) => value instanceof List),
  isclassad: test((value) => value instanceof Scope),
  isabstime: test((value) => value instanceof AbsTime),
  isreltime: test((value) => value instanceof RelTime),
  int: strict(1, 1, ([value]) => toInteger(value)),
  real: strict(1, 1, ([value]) => {
    const real = toReal(value);
    return real === undefined ? ERROR : new Real(real);
  }),
  string: eager(1, 1, ([value], run) => toText(value, run)),
  bool: eager(1, 1, ([value]) => toBoolean(value)),
};
