import type { ArithmeticOperator, BitwiseOperator, UnaryOperator } from './expression';
import {
  AbsTime,
  ERROR,
  type Integer,
  isInteger,
  MAX_INTEGER,
  MIN_INTEGER,
  numberOf,
  Real,
  RelTime,
  truthOf,
  type Value,
  wrap,
} from './values';

export type Operation = (a: Value, b: Value) => Value;

/** The result of a strict operator whose operands are of no use to it. */
export function failure(a: Value, b: Value): Value {
  return a !== ERROR && b !== ERROR && (a === undefined || b === undefined) ? undefined : ERROR;
}

interface Arithmetic {
  real(a: number, b: number): number;
  big(a: bigint, b: bigint): bigint;
  time?(a: Value, b: Value): Value;
}

function addTimes(a: Value, b: Value): Value {
  if (a instanceof RelTime && b instanceof AbsTime) return addTimes(b, a);
  if (!(b instanceof RelTime)) return ERROR;
  if (a instanceof AbsTime) return new AbsTime(a.seconds + Math.trunc(b.seconds), a.offset);
  return a instanceof RelTime ? new RelTime(a.seconds + b.seconds) : ERROR;
}

function subtractTimes(a: Value, b: Value): Value {
  if (a instanceof AbsTime && b instanceof AbsTime) return new RelTime(a.seconds - b.seconds);
  return b instanceof RelTime ? addTimes(a, new RelTime(-b.seconds)) : ERROR;
}

function scaleTime(time: Value, by: Value, scale: (seconds: number, by: number) => number): Value {
  const factor = typeof by === 'boolean' ? undefined : numberOf(by);
  return time instanceof RelTime && factor !== undefined ? new RelTime(scale(time.seconds, factor)) : ERROR;
}

const times = (a: number, b: number): number => a * b;
const over = (a: number, b: number): number => a / b;

function arithmetic(operator: ArithmeticOperator, { real, big, time }: Arithmetic): Operation {
  const divides = operator === '/' || operator === '%';
  return (a, b) => {
    const x = numberOf(a);
    const y = numberOf(b);
    if (x === undefined || y === undefined) return time && failure(a, b) ? time(a, b) : failure(a, b);
    if (a instanceof Real || b instanceof Real) {
      // HTCondor refuses positive infinity, but not negative.
      const result = real(x, y);
      return operator === '%' || result === Number.POSITIVE_INFINITY ? ERROR : new Real(result);
    }
    if (divides && y === 0) return ERROR;
    if (typeof a !== 'bigint' && typeof b !== 'bigint') {
      const result = Math.trunc(real(x, y)) + 0;
      if (Number.isSafeInteger(result)) return result;
    }
    return wrap(big(BigInt(a as Integer | boolean), BigInt(b as Integer | boolean)));
  };
}

export const ARITHMETIC: Record<ArithmeticOperator, Operation> = {
  '+': arithmetic('+', { real: (a, b) => a + b, big: (a, b) => a + b, time: addTimes }),
  '-': arithmetic('-', { real: (a, b) => a - b, big: (a, b) => a - b, time: subtractTimes }),
  '*': arithmetic('*', {
    real: times,
    big: (a, b) => a * b,
    time: (a, b) => (a instanceof RelTime ? scaleTime(a, b, times) : scaleTime(b, a, times)),
  }),
  '/': arithmetic('/', {
    real: over,
    big: (a, b) => (a === MIN_INTEGER && b === -1n ? MAX_INTEGER : a / b),
    time: (a, b) => scaleTime(a, b, over),
  }),
  '%': arithmetic('%', { real: (a, b) => a % b, big: (a, b) => a % b }),
};

function bitwise(operate: (a: bigint, b: bigint) => bigint): Operation {
  return (a, b) => (isInteger(a) && isInteger(b) ? wrap(operate(BigInt(a), BigInt(b))) : failure(a, b));
}

// Shift counts are taken modulo 64, except where HTCondor shifts a negative number one bit at a time.
export const BITWISE: Record<BitwiseOperator, Operation> = {
  '|': bitwise((a, b) => a | b),
  '^': bitwise((a, b) => a ^ b),
  '&': bitwise((a, b) => a & b),
  '<<': bitwise((a, b) => a << (b & 63n)),
  '>>': bitwise((a, b) => a >> (a >= 0n ? b & 63n : b < 0n ? 0n : b > 64n ? 64n : b)),
  '>>>': bitwise((a, b) => (a >= 0n ? a >> (b & 63n) : (BigInt.asUintN(64, a) >> 1n) >> ((b - 1n) & 63n))),
};

export const UNARY: Record<UnaryOperator, (a: Value) => Value> = {
  '+': (a) => (isInteger(a) || a instanceof Real || a instanceof RelTime ? a : failure(a, a)),
  '-': (a) => {
    if (isInteger(a)) return ARITHMETIC['-'](0, a);
    if (a instanceof Real) return new Real(-a.value);
    return a instanceof RelTime ? new RelTime(-a.seconds) : failure(a, a);
  },
  '!': (a) => {
    const truth = truthOf(a);
    return typeof truth === 'boolean' ? !truth : truth;
  },
  '~': (a) => BITWISE['^'](a, -1),
};
