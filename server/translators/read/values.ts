// Values and fields that several systems write alike.

import { wholeNumber, word } from '../../model/fields';
import type { JobFile } from '../../model/job-file';
import { LIMITS } from '../../model/limits';
import { exactDuration, exactSize } from '../../model/units';
import { VARIABLE } from '../../model/variables';
import { assignment, commaList, quoteWord } from './directives';
import { at, type Directive, type Reading } from './reading';

function numberFrom(least: number): (text: string) => number {
  const schema = wholeNumber(least, LIMITS.cpus);
  return (text) => {
    const { data, error } = schema.safeParse(text);
    if (error) throw new RangeError(error.issues[0]?.message);
    return data;
  };
}

export const count: (text: string) => number = numberFrom(1);
export const countOrZero: (text: string) => number = numberFrom(0);

/** In bytes, with binary units. `bare` is the unit of a number that has none. */
export function binarySize(text: string, bare: number): number {
  const [, amount, prefix, unit] = /^(\d+(?:\.\d*)?|\.\d+) *([kmgtp])?(i?b|w)?$/.exec(text.toLowerCase()) ?? [];
  if (!amount) throw new RangeError(`"${text}" is not a size such as 4G`);
  const scale = prefix ? 1024 ** ('kmgtp'.indexOf(prefix) + 1) : unit ? 1 : bare;
  const WORD_BYTES = 8;
  return Math.ceil(Number(amount) * scale * (unit === 'w' ? WORD_BYTES : 1));
}

/** The seconds in days, hours, minutes and seconds, of which the first ones may be missing. */
export function clockSeconds(parts: (string | undefined)[]): number {
  const units = [86_400, 3600, 60, 1].slice(-parts.length);
  return Math.ceil(units.reduce((sum, unit, index) => sum + unit * Number(parts[index] ?? 0), 0));
}

/** Zero asks for nothing. */
export function sizeField(bytes: number | undefined): string | undefined {
  return bytes ? exactSize(Math.ceil(bytes)) : undefined;
}

export function timeField(seconds: number | undefined): string | undefined {
  return seconds ? exactDuration(seconds) : undefined;
}

export function gpuField(perNode: number | undefined, type?: string): JobFile['gpus'] {
  if (!perNode) return undefined;
  return type ? `${type}:${Math.ceil(perNode)}` : Math.ceil(perNode);
}

/** To a scheduler, a lone number is an index. */
export function arrayField(text: string): string {
  return text.replace(/^(\d+)(?=%|$)/, '$1-$1');
}

/** The script starts its own ranks, so `mpi` stays off. Absent `nodes` means as many as the ranks take. */
export function shapeFields({ cpus, nodes, ranks = 1 }: { cpus: number; nodes?: number; ranks?: number }): JobFile {
  return {
    cpus: cpus > 1 ? cpus : undefined,
    nodes: (nodes ?? 1) > 1 || ranks > 1 ? nodes : undefined,
    ranks: ranks > (nodes ?? 1) && cpus % ranks === 0 ? ranks : undefined,
  };
}

/** The path in `/bin/bash` or `/bin/bash@host,...`. */
export function shellPath(text: string): string {
  const [path = ''] = text.split(/[@,]/);
  return path.startsWith('/') ? path : `/usr/bin/env ${path}`;
}

export function joinList(words: string[]): string {
  return quoteWord(commaList(words.join(',')).join(','));
}

export function yesOrNo(text: string): boolean {
  if (!/^(y|yes|t|true|1|n|no|f|false|0)$/i.test(text)) throw new RangeError(`"${text}" is neither yes nor no`);
  return /^[yt1]/i.test(text);
}

export function takeRerun(reading: Reading, name: string): void {
  if (reading.take(name, yesOrNo) === false) reading.set({ rerun: false });
}

export function takeJobName(reading: Reading, names: string | string[]): void {
  reading.set({ name: reading.take(names, (name) => name.slice(0, LIMITS.nameLength) || undefined) });
}

/** The first of a list, since a job goes to one partition, and without its `@host`. */
export function takePartition(reading: Reading, name: string): void {
  const partition = reading.take(name, (value, from) => {
    const first = word.safeParse(value.split(/[,@]/)[0]).data;
    if (first !== value) reading.note(first ? `read as ${first}` : 'left out; it names no single partition', from);
    return first;
  });
  reading.set({ partition });
}

export function takeWorkdir(reading: Reading, names: string | string[]): void {
  const workdir = reading.take(names, (value, from) => {
    const path = value.replace(/^\$(HOME\b|\{HOME\})/, '~');
    if (/^(\/|~\/|~$)[^$]*$/.test(path)) return path;
    if (!/^(\.\/?)?$/.test(path)) reading.note('left out; only a fixed, absolute path can be a job\'s "workdir"', from);
  });
  reading.set({ workdir });
}

/** `A=1,B`, where B has the submitter's value. */
export function addVariables(reading: Reading, from: Directive, items: string[] = commaList(from.value)): void {
  const env = reading.job.env ?? {};
  for (const [name, given] of items.map(assignment)) {
    at(from, () => checkVariableName(name));
    const value = given?.replace(/^(["'])(.*)\1$/, '$2') ?? submittersValue(reading, name, from);
    if (value !== undefined) env[name] = value;
  }
  if (items.length) reading.set({ env });
}

export function checkVariableName(name: string): void {
  if (!VARIABLE.test(name)) throw new RangeError(`"${name}" is not a variable name`);
}

export function submittersValue(reading: Reading, name: string, from: { line: number }): string | undefined {
  const { env = {} } = reading.surroundings;
  const value = Object.hasOwn(env, name) ? env[name] : undefined;
  const note = value === undefined ? 'not set where the job is submitted' : 'copied from your environment';
  reading.note(note, { line: from.line, text: name });
  return value;
}
