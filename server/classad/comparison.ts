import { failure, type Operation } from './arithmetic';
import { lower, order } from './bytes';
import type { ComparisonOperator } from './expression';
import { AbsTime, ERROR, isInteger, List, numberOf, Real, RelTime, Scope, type Value } from './values';

function comparison(holds: (a: number, b: number) => boolean): Operation {
  return (a, b) => {
    if (typeof a === 'number' && typeof b === 'number') return holds(a, b);
    if (typeof a === 'string' && typeof b === 'string') return holds(a === b ? 0 : order(lower(a), lower(b)), 0);
    if (isInteger(a) && isInteger(b)) return holds(Number(BigInt(a) - BigInt(b)), 0);
    const x = numberOf(a);
    const y = numberOf(b);
    if (x !== undefined && y !== undefined) return holds(x, y);
    if (a instanceof AbsTime && b instanceof AbsTime) return holds(a.seconds, b.seconds);
    return a instanceof RelTime && b instanceof RelTime ? holds(a.seconds, b.seconds) : failure(a, b);
  };
}

/** Same type and same value, with case. Two lists or two records cannot be compared. */
function identical(a: Value, b: Value): boolean | typeof ERROR {
  if (typeof a !== 'object' || typeof b !== 'object') return a === b;
  if (a instanceof Real) return b instanceof Real && a.value === b.value;
  if (a instanceof RelTime) return b instanceof RelTime && a.seconds === b.seconds;
  if (a instanceof AbsTime) return b instanceof AbsTime && a.seconds === b.seconds && a.offset === b.offset;
  // To HTCondor a list that a function built is of another type than one that was written out.
  if (a instanceof List) return b instanceof List && !a.scope === !b.scope ? ERROR : false;
  return b instanceof Scope ? ERROR : false;
}

export const COMPARISON: Record<ComparisonOperator, Operation> = {
  '<': comparison((a, b) => a < b),
  '<=': comparison((a, b) => a <= b),
  '>': comparison((a, b) => a > b),
  '>=': comparison((a, b) => a >= b),
  '==': comparison((a, b) => a === b),
  '!=': comparison((a, b) => a !== b),
  '=?=': identical,
  '=!=': (a, b) => {
    const same = identical(a, b);
    return same === ERROR ? ERROR : !same;
  },
};
