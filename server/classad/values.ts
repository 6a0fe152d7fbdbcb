import type { Ad } from './ad';
import type { Expression } from './expression';

export const ERROR: unique symbol = Symbol('error');

/** Signed 64 bits: a number where that is exact, and a bigint only beyond. */
export type Integer = number | bigint;

export class Real {
  constructor(readonly value: number) {}
}

export class RelTime {
  constructor(readonly seconds: number) {}
}

export class AbsTime {
  constructor(
    /** Since 1970. */
    readonly seconds: number,
    /** Seconds east of UTC. */
    readonly offset: number,
  ) {}
}

/** Items are evaluated when asked for, so a list may contain itself. */
export class List {
  constructor(
    readonly items: readonly Expression[],
    readonly scope?: Scope,
  ) {}
}

/** An ad in its surroundings: both the value of a record, and the place where names are looked up. */
export class Scope {
  /** For the two ads of a match, the other one. */
  other: Scope | undefined = undefined;
  readonly top: Scope;

  constructor(
    readonly ad: Ad,
    readonly parent?: Scope,
  ) {
    this.top = parent ? parent.top : this;
  }
}

/** A string is bytes (see bytes.ts). */
export type Value = undefined | typeof ERROR | boolean | Integer | Real | string | RelTime | AbsTime | List | Scope;

export const MIN_INTEGER = -(2n ** 63n);
export const MAX_INTEGER = 2n ** 63n - 1n;

export function isInteger(value: Value): value is Integer {
  return typeof value === 'number' || typeof value === 'bigint';
}

export function wrap(big: bigint): Integer {
  const wrapped = BigInt.asIntN(64, big);
  return Number.isSafeInteger(Number(wrapped)) ? Number(wrapped) : wrapped;
}

/** Drops the fraction. What does not fit becomes the least integer, as in HTCondor on x86-64. */
export function truncate(real: number): Integer {
  if (Math.abs(real) <= Number.MAX_SAFE_INTEGER) return Math.trunc(real) + 0;
  return Math.abs(real) < 2 ** 63 ? BigInt(real) : MIN_INTEGER;
}

/** The low 32 bits, which is all that HTCondor reads of an index, a length or a count of seconds. */
export function int32(integer: Integer): number {
  return typeof integer === 'number' ? integer | 0 : Number(BigInt.asIntN(32, integer));
}

/** Integers, reals and booleans are numbers. */
export function numberOf(value: Value): number | undefined {
  if (typeof value === 'number') return value;
  if (value instanceof Real) return value.value;
  return typeof value === 'boolean' || typeof value === 'bigint' ? Number(value) : undefined;
}

/** A value as a condition. */
export function truthOf(value: Value): boolean | undefined | typeof ERROR {
  if (typeof value === 'boolean' || value === undefined) return value;
  const number = numberOf(value);
  return number === undefined ? ERROR : number !== 0;
}

/** Whether a value satisfies Requirements: true, or a number other than zero. */
export function isTrue(value: Value): boolean {
  return truthOf(value) === true;
}

/** A value as a Rank: booleans are 0 and 1, and whatever is not a number is 0. */
export function rankOf(value: Value): number {
  return numberOf(value) || 0;
}
