import { EMPTY_AD } from './ad';
import { fromBytes } from './bytes';
import { type EvaluationOptions, withinLimits } from './evaluate';
import { Abort, LIMITS } from './limits';
import { subscript } from './lookup';
import type { Run } from './run';
import { AbsTime, ERROR, isInteger, List, Real, RelTime, Scope, type Value } from './values';

/** Integers are decimal strings, since JSON readers round large numbers. */
export type JsonValue =
  | { type: 'undefined' | 'error' }
  | { type: 'boolean'; value: boolean }
  | { type: 'string' | 'integer'; value: string }
  | { type: 'real' | 'reltime'; value: number | string }
  | { type: 'abstime'; value: { seconds: number; offset: number } }
  | { type: 'list'; value: JsonValue[] }
  | { type: 'record'; value: Record<string, JsonValue> };

const finiteOrText = (real: number): number | string => (Number.isFinite(real) ? real : String(real));

function convert(value: Value, run: Run, depth: number): JsonValue {
  run.spend(typeof value === 'string' ? value.length + 10 : 10);
  if (depth > LIMITS.nesting) throw new Abort();
  if (value === undefined || value === ERROR) return { type: value ? 'error' : 'undefined' };
  if (typeof value === 'boolean') return { type: 'boolean', value };
  if (typeof value === 'string') return { type: 'string', value: fromBytes(value) };
  if (isInteger(value)) return { type: 'integer', value: String(value) };
  if (value instanceof Real) return { type: 'real', value: finiteOrText(value.value) };
  if (value instanceof RelTime) return { type: 'reltime', value: finiteOrText(value.seconds) };
  if (value instanceof AbsTime) return { type: 'abstime', value: { seconds: value.seconds, offset: value.offset } };
  const entry = (index: Value): JsonValue => convert(subscript(value, index, run), run, depth + 1);
  if (value instanceof List) return { type: 'list', value: value.items.map((_, index) => entry(index)) };
  return {
    type: 'record',
    value: Object.fromEntries(value.ad.attributes().map(([name]) => [fromBytes(name), entry(name)])),
  };
}

/** A value with every entry of its lists and records evaluated. One that contains itself is an error. */
export function toJson(value: Value, options: EvaluationOptions = {}): JsonValue {
  const json = withinLimits(new Scope(EMPTY_AD), options, (run) => convert(value, run, 0));
  return json === ERROR ? { type: 'error' } : json;
}
