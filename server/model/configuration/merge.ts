// Puts a file that holds any part of the configuration over what is in force, and tells what that changes.

import { z } from 'zod';
import * as field from '../fields';
import { LIMITS } from '../limits';
import { isMapping } from '../lists';
import type { ResourceFile } from '../resource';
import { type ConfigurationFile, SECTION_NAMES, SECTIONS, settingsFile } from './schema';

/** As exported: how the grid is shared, and the registry. */
export type WholeFile = ConfigurationFile & { resources?: ResourceFile[] };

export type Tree = Record<string, unknown>;
type Entry = Tree & { name: string };

const LISTS: string[] = [...SECTION_NAMES, 'resources'];
/** Their keys are settings of their own. Any other mapping is one value. */
const GROUPS = ['weights', 'patience', 'ssh'];

const anyValues = (shape: object): z.ZodRawShape =>
  Object.fromEntries(Object.keys(shape).map((key) => [key, z.unknown().optional()]));

const namedList = (entry: z.ZodType<{ name: string }>): z.ZodType =>
  z
    .array(entry, { error: 'expected a list of entries, each with a name' })
    .max(LIMITS.listItems, { error: `has more than ${LIMITS.listItems} entries`, abort: true })
    .superRefine((list, context) => {
      const names = list.map(({ name }) => name);
      const at = names.findIndex((name, index) => names.indexOf(name) < index);
      if (at >= 0) context.addIssue({ code: 'custom', path: [at, 'name'], message: `"${names[at]}" is there twice` });
    })
    .optional();

const named = { name: field.word };

/** Only keys and names. The values are checked after merging, since a part may lack those that are required. */
export const partFile: z.ZodType<Tree, Tree> = field.fields({
  ...anyValues(settingsFile.shape),
  ...Object.fromEntries(
    SECTION_NAMES.map((section) => [
      section,
      namedList(field.fields({ ...anyValues(SECTIONS[section].shape), ...named })),
    ]),
  ),
  resources: namedList(z.looseObject(named, { error: 'expected a mapping of keys to values' })),
});

const entriesOf = (file: Tree, list: string): Entry[] => (file[list] ?? []) as Entry[];
const byName = (file: Tree, list: string): Map<string, Entry> =>
  new Map(entriesOf(file, list).map((entry) => [entry.name, entry]));

/** Files give YAML's null as it was typed. */
const isUnset = (value: unknown): boolean => value == null || ['', '~', 'null'].includes(value as string);

function mergeKeys(old: unknown, given: Tree): Tree {
  const kept = isMapping(old) ? old : {};
  const pairs = Object.entries({ ...kept, ...given }).map(([key, value]): [string, unknown] => [
    key,
    GROUPS.includes(key) && isMapping(value) ? mergeKeys(kept[key], value) : value,
  ]);
  return Object.fromEntries(pairs.filter(([key, value]) => key === 'name' || !isUnset(value)));
}

/** Entries are merged by name and key by key. A key without a value is removed. */
export function merge(old: Tree, part: Tree): Tree {
  const lists = LISTS.map((list) => {
    const merged: Map<string, Tree> = byName(old, list);
    for (const entry of entriesOf(part, list)) merged.set(entry.name, mergeKeys(merged.get(entry.name), entry));
    return [list, merged.size ? [...merged.values()] : undefined];
  });
  return mergeKeys(old, { ...part, ...Object.fromEntries(lists) });
}

/** A path in the merged file, as its author knows it: by its place in their part, or else by the entry's name. */
export function pathIn(part: Tree, merged: Tree, path: string): string {
  const [list = '', index, ...rest] = path.split('.');
  const name = LISTS.includes(list) ? entriesOf(merged, list)[Number(index)]?.name : undefined;
  if (name === undefined) return path;
  const place = entriesOf(part, list).findIndex((entry) => entry.name === name);
  return [list, place < 0 ? `"${name}"` : place, ...rest].join('.');
}

/** Files give every scalar as text. This turns back into numbers and booleans those that the schema read as such. */
export function withTypes<Written>(written: Written, read: unknown): Written {
  if (Array.isArray(written)) return written.map((item, at) => withTypes(item, (read as unknown[])?.[at])) as Written;
  if (!isMapping(written)) return typeof read !== 'object' && String(read) === written ? (read as Written) : written;
  const pairs = Object.entries(written).map(([key, value]) => [key, withTypes(value, (read as Tree)?.[key])]);
  return Object.fromEntries(pairs);
}

function show(value: unknown): string {
  if (value === undefined) return 'none';
  if (Array.isArray(value)) return `[${value.map(show).join(', ')}]`;
  if (!isMapping(value)) return String(value);
  const pairs = Object.entries(value).filter(([, item]) => item !== undefined);
  // PostgreSQL stores keys in an order of its own.
  return `{${pairs
    .map(([key, item]) => `${key}: ${show(item)}`)
    .sort()
    .join(', ')}}`;
}

/** A number and the same number as text do not differ. */
export const differs = (a: unknown, b: unknown): boolean => show(a) !== show(b);

function changedKeys(before: Tree, after: Tree): string[] {
  return Object.keys({ ...before, ...after })
    .sort()
    .filter((key) => differs(before[key], after[key]))
    .map((key) => `${key} from ${show(before[key])} to ${show(after[key])}`);
}

/** A sentence for each entry or setting that differs. */
export function differences(before: Tree, after: Tree): string[] {
  const settings = (file: Tree): Tree =>
    Object.fromEntries(Object.entries(file).filter(([key]) => !LISTS.includes(key)));
  const sentences = changedKeys(settings(before), settings(after)).map((change) => `Changed ${change}.`);
  for (const list of LISTS) {
    const [old, current] = [byName(before, list), byName(after, list)];
    const noun = list.replace(/s$/, '');
    for (const name of old.keys()) if (!current.has(name)) sentences.push(`Removed ${noun} ${name}.`);
    const kept = (names: Iterable<string>): string[] => [...names].filter((name) => old.has(name) && current.has(name));
    // Only the order of rules matters.
    if (list === 'rules' && differs(kept(old.keys()), kept(current.keys()))) sentences.push('Reordered the rules.');
    for (const [name, entry] of current) {
      const earlier = old.get(name);
      const changes = earlier && changedKeys(earlier, entry).join('; ');
      if (!earlier) sentences.push(`Added ${noun} ${name}: ${show({ ...entry, name: undefined })}.`);
      else if (changes) sentences.push(`Changed ${noun} ${name}: ${changes}.`);
    }
  }
  return sentences;
}
