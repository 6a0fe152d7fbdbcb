import { ARITHMETIC, type Operation } from '../arithmetic';
import { COMPARISON } from '../comparison';
import { ERROR, List, numberOf, Real, Scope, type Value } from '../values';
import { type Builtin, eager, itemsOf, type Library, strict } from './builtin';

function membership(operator: '==' | '=?='): Builtin {
  return eager(2, 2, ([wanted, list], run) => {
    if (list === undefined || (operator === '==' && wanted === undefined)) return undefined;
    if (!(list instanceof List) || wanted instanceof List || wanted instanceof Scope) return ERROR;
    if (operator === '==' && wanted === ERROR) return ERROR;
    for (const item of itemsOf(list, run)) {
      if (typeof wanted === 'string' && typeof item === 'string') run.spend(wanted.length);
      if (COMPARISON[operator](item, wanted) === true) return true;
    }
    return false;
  });
}

/** A summary of the numbers in a list. Undefined items are skipped. */
function summary(summarise: (numbers: Value[]) => Value): Builtin {
  return strict(1, 1, ([list], run) => {
    if (!(list instanceof List)) return ERROR;
    const numbers = [...itemsOf(list, run)].filter((item) => item !== undefined);
    return numbers.some((item) => numberOf(item) === undefined) ? ERROR : summarise(numbers);
  });
}

const sum = (numbers: Value[]): Value => (numbers.length ? numbers.reduce((a, b) => ARITHMETIC['+'](a, b)) : 0);

/** One real makes the result a real. */
function extreme(beats: Operation): Builtin {
  return summary((numbers) => {
    const best = numbers.reduce((best, item) => (beats(item, best) === true ? item : best), numbers[0]);
    return ARITHMETIC['*'](best, numbers.some((item) => item instanceof Real) ? new Real(1) : 1);
  });
}

const OPERATORS = new Map<Value, Operation>([
  ...(['<', '<=', '>', '>=', '==', '!='] as const).map((operator) => [operator, COMPARISON[operator]] as const),
  ['is', COMPARISON['=?=']],
  ['isnt', COMPARISON['=!=']],
]);

/** The first comparison that is `decisive` settles the result. One that is undefined makes it false. */
function comparing(decisive: boolean): Builtin {
  return eager(3, 3, ([operator, list, operand], run) => {
    const compare = OPERATORS.get(operator);
    if (operator === undefined || (compare && list === undefined)) return undefined;
    if (!compare || !(list instanceof List)) return ERROR;
    for (const item of itemsOf(list, run)) {
      if (typeof operand === 'string') run.spend(operand.length);
      const result = compare(item, operand);
      if (result !== !decisive) return result ?? false;
    }
    return !decisive;
  });
}

export const LISTS: Library = {
  member: membership('=='),
  identicalmember: membership('=?='),
  size: strict(1, 1, ([value]) => {
    if (typeof value === 'string') return value.length;
    if (value instanceof List) return value.items.length;
    return value instanceof Scope ? value.ad.layout.positions.size : ERROR;
  }),
  sum: summary(sum),
  avg: summary((numbers) => (numbers.length ? ARITHMETIC['/'](sum(numbers), new Real(numbers.length)) : 0)),
  min: extreme(COMPARISON['<']),
  max: extreme(COMPARISON['>']),
  anycompare: comparing(true),
  allcompare: comparing(false),
};
