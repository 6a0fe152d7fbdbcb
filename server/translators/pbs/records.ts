// The "name = value" listings of PBS and Torque. OpenPBS can print JSON too, but it is not always valid.
import { parseSize } from '../../model/units';

export type Fields = Partial<Record<string, string>>;

/** By the name in each heading: `Job Id: 7.server`, `Queue: short`, or a node's name alone. */
export function parseRecords(text: string): Map<string, Fields> {
  const records = new Map<string, Fields>();
  // Long values are folded with a tab. Slurm's imitation indents with one instead, and never folds.
  const unfolded = /^ {4}/m.test(text) ? text.replaceAll('\n\t', '') : text;
  let fields: Fields = {};
  for (const line of unfolded.split('\n')) {
    const [, key, value] = /^\s+(\S+) = (.*)$/.exec(line) ?? [];
    const [, name] = /^(?:(?:Job Id|Queue|Server):\s+)?(\S+)\s*$/.exec(line) ?? [];
    if (key) fields[key] = value?.trim();
    else if (name) {
      fields = {};
      records.set(name, fields);
    }
  }
  return records;
}

/** A pattern for grep that keeps a job listing's headings and these fields, and so none of the users' own text. */
export function jobFields(...names: string[]): string {
  return `^Job Id:|^[[:space:]]+(${names.join('|')}) = `;
}

/** A bare number is bytes, and a word (`w`) is eight. */
export function bytesOf(size: string | undefined): number | undefined {
  const [, amount, unit] = /^(\d+[kmgtp]?)([bw]?)$/.exec(size?.toLowerCase() ?? '') ?? [];
  return amount ? parseSize(`${amount}b`) * (unit === 'w' ? 8 : 1) : undefined;
}

export function numberOf(text: string | undefined): number | undefined {
  return text && /^-?\d+$/.test(text) ? Number(text) : undefined;
}

export function isTrue(flag: string | undefined): boolean {
  return /^(true|yes)$/i.test(flag ?? '');
}

export function listOf(text: string | undefined): string[] {
  return text?.split(/[,\s]+/).filter(Boolean) ?? [];
}
