// A sweep runs a job once for each combination of some variables' values. It is an array whose index picks them.
import type { z } from 'zod';
import { arrayIndices, type JobArray } from './array';
import * as field from './fields';
import { LIMITS } from './limits';
import { sum } from './lists';
import { counted, formatSize } from './units';
import { isShellOwn, unquoted, VARIABLE, VARIABLE_NAME } from './variables';

/** A list, since a database may reorder a mapping's keys. The last variable changes fastest. */
export type Sweep = { name: string; values: string[] }[];

const NUMBER = String.raw`[+-]?\d{1,12}(?:\.\d{1,9})?`;
const RANGE = new RegExp(
  String.raw`^(?:(${NUMBER})\s*\.\.|(\d{1,12})\s*[-–](?=\s*\d+(?::\d+)?$))\s*(${NUMBER})(?:\s*:\s*(${NUMBER}))?$`,
);
const ITEM = /\s*(?:("(?:[^"\\]|\\.)*")[^\S\n]*(?=[,\n]|$)|([^,\n]+))/g;

const tooMany = (): RangeError => new RangeError(`has more than ${counted(LIMITS.sweepValues, 'value')}`);

/** Reads `g, r, i`, `1..10`, `0..1:0.25` and `"a, b", c`. */
export function parseValues(text: string): string[] {
  const values: string[] = [];
  for (const [, quoted, bare = ''] of text.trim().matchAll(ITEM)) {
    values.push(...(quoted ? [unquoted(quoted)] : expand(bare.trim())));
    if (values.length > LIMITS.sweepValues) throw tooMany();
  }
  return values;
}

export function formatValues(values: string[]): string {
  const isPlain = (value: string): boolean => /^[^\s",](?:[^\n\r,]*[^\s,])?$/.test(value) && !RANGE.test(value);
  return values.map((value) => (isPlain(value) ? value : JSON.stringify(value))).join(', ');
}

/** Counts in units of the last decimal place, so that 0.1 + 0.2 is 0.3. */
function expand(item: string): string[] {
  if (item.startsWith('"')) throw new RangeError(`${item} is not well quoted: put the whole value in double quotes`);
  const [, dotted, dashed, to = '', by = '1'] = RANGE.exec(item) ?? [];
  const from = dotted ?? dashed;
  if (from === undefined) return item ? [item] : [];
  const places = Math.max(...[from, to, by].map((text) => text.split('.')[1]?.length ?? 0));
  const [first = 0, last = 0, step = 0] = [from, to, by].map((text) => Math.round(Number(text) * 10 ** places));
  if (last < first) throw new RangeError(`${item} ends before it starts; if it is one value, put it in double quotes`);
  if (step <= 0) throw new RangeError(`the step of ${item} must be above zero`);
  const length = Math.floor((last - first) / step) + 1;
  if (length > LIMITS.sweepValues) throw tooMany();
  const width = /^0\d+$/.test(from) ? from.length : 0;
  return Array.from({ length }, (_, at) => ((first + at * step) / 10 ** places).toFixed(places).padStart(width, '0'));
}

export type WrittenValues = field.Scalar | field.Scalar[];

/** A list is taken as it is. Text is read by `parseValues`. */
export const valueList: z.ZodType<string[], WrittenValues> = field.orText(
  field.listOf(field.argument, LIMITS.sweepValues).refine(({ length }) => length, 'has no values'),
  parseValues,
);

export const sweepSize = (sweep: Sweep): number => sweep.reduce((size, { values }) => size * values.length, 1);

export const sweepField: z.ZodType<Sweep | undefined, Record<string, WrittenValues>> = field
  .mappingOf(VARIABLE, VARIABLE_NAME, valueList)
  .transform((written, context) => {
    const sweep = Object.entries(written).map(([name, values]) => ({ name, values }));
    const refuse = (message: string, ...path: string[]): void => context.addIssue({ code: 'custom', path, message });
    for (const { name } of sweep) if (isShellOwn(name)) refuse('belongs to the shell: choose another name', name);
    if (sweepSize(sweep) > LIMITS.arrayJobs) refuse(`makes more than ${counted(LIMITS.arrayJobs, 'job')}`);
    if (sum(sweep, ({ values }) => values.join().length) > LIMITS.documentBytes) {
      refuse(`has more than ${formatSize(LIMITS.documentBytes)} of values`);
    }
    return sweep.length ? sweep : undefined;
  });

export const toSweepFile = (sweep: Sweep): Record<string, string[]> =>
  Object.fromEntries(sweep.map(({ name, values }) => [name, values]));

export const wholeSweep = (sweep: Sweep): JobArray => ({ ranges: [{ first: 1, last: sweepSize(sweep), step: 1 }] });

export const fitsSweep = (array: JobArray, sweep: Sweep): boolean =>
  arrayIndices(array).every((index) => index >= 1 && index <= sweepSize(sweep));

/** For how many jobs in a row the variable at this place keeps its value. */
export const strideOf = (sweep: Sweep, place: number): number => sweepSize(sweep.slice(place + 1));

/** The values of the job with this index, as `BAND=r SEED=3`. */
export function describePoint(sweep: Sweep, index: number): string {
  return sweep
    .map(
      ({ name, values }, place) =>
        `${name}=${values[Math.floor((index - 1) / strideOf(sweep, place)) % values.length]}`,
    )
    .join(' ');
}
