import { ARITHMETIC } from '../arithmetic';
import { Abort } from '../limits';
import { ERROR, int32, isInteger, List, Real, truncate, type Value } from '../values';
import { type Builtin, eager, itemsOf, type Library } from './builtin';
import { toInteger, toReal } from './conversions';

const rounding = (round: (real: number) => number): Builtin => eager(1, 1, ([value]) => toInteger(value, round));

function roundHalfToEven(real: number): number {
  return Math.abs(real % 1) === 0.5 ? 2 * Math.round(real / 2) : Math.round(real);
}

/** C's pow, which JavaScript's misses in the last digit of whole powers, and at 1 to an undefined power. */
function power(base: number, exponent: number): number {
  if (base === 1 || (base === -1 && Math.abs(exponent) === Number.POSITIVE_INFINITY)) return 1;
  const rough = base ** exponent;
  const whole = Number.isInteger(base) && Number.isInteger(exponent) && exponent > 0 && Math.abs(base) > 1;
  return whole && Number.isFinite(rough) ? Number(BigInt(base) ** BigInt(exponent)) : rough;
}

/** The least multiple of `step` that is at least `value`. */
function roundUp(value: Value, real: number, step: Value): Value {
  const size = toReal(step);
  if (size === undefined) return ERROR;
  if (Math.abs(size) <= 1e-8) return value;
  if (!isInteger(value) || !isInteger(step)) return new Real(Math.ceil(real / size) * size);
  return ARITHMETIC['*'](ARITHMETIC['/'](ARITHMETIC['-'](ARITHMETIC['+'](value, step), 1), step), step);
}

export const NUMBERS: Library = {
  floor: rounding(Math.floor),
  ceil: rounding(Math.ceil),
  ceiling: rounding(Math.ceil),
  round: rounding(roundHalfToEven),
  pow: eager(2, 2, ([base, exponent], run) => {
    const [x, y] = [toReal(base), toReal(exponent)];
    if (x === undefined || y === undefined) return ERROR;
    run.spend(20);
    // HTCondor rounds by adding a half, which makes pow(-2, 3) come out as -7.
    return isInteger(base) && isInteger(exponent) && y >= 0 ? truncate(power(x, y) + 0.5) : new Real(power(x, y));
  }),
  quantize: eager(2, 2, ([value, steps], run) => {
    const real = toReal(value);
    if (real === undefined) return ERROR;
    if (!(steps instanceof List)) return roundUp(value, real, steps);
    let last: Value = 0;
    for (last of itemsOf(steps, run)) {
      const size = toReal(last);
      if (size === undefined) return ERROR;
      if (size >= real) return last;
    }
    return roundUp(value, real, last);
  }),
  random: eager(0, 1, (args, run) => {
    const bound = args.length ? args[0] : new Real(1);
    if (!isInteger(bound) && !(bound instanceof Real)) return ERROR;
    const size = bound instanceof Real ? bound.value : int32(bound);
    if (size <= 0) throw new Abort();
    return bound instanceof Real ? new Real(run.random() * size) : Math.floor(run.random() * size);
  }),
};
