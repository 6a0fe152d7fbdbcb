import type { z } from 'zod';
import { messageOf, type Problem } from '@/server/model/errors';
import { problemsOf } from '@/server/model/fields';
import { type Codec, trimmed } from './codecs';

/** A file being edited. A field that nobody has typed in keeps its value exactly. */
export interface Draft<Input> {
  start: Input;
  /** By path, such as "time" or "ssh.host". */
  typed: Record<string, string>;
}

export interface FormShape<Value, Input> {
  schema: z.ZodType<Value, Input>;
  /** By path. A field without one is a single trimmed value. */
  codecs: Record<string, Codec>;
}

type Tree = Record<string, unknown>;

export function valueAt(file: unknown, path: string): unknown {
  return path.split('.').reduce<unknown>((tree, key) => (tree as Tree | undefined)?.[key], file);
}

export function textOf<Input>({ codecs }: FormShape<unknown, Input>, draft: Draft<Input>, path: string): string {
  const value = valueAt(draft.start, path);
  return draft.typed[path] ?? (value === undefined ? '' : (codecs[path] ?? trimmed).show(value));
}

/** A mapping that is left empty goes too, unless it is a row of a list. */
export function withValue(tree: unknown, [key, ...rest]: string[], value: unknown): unknown {
  if (key === undefined) return value;
  if (Array.isArray(tree)) return tree.with(Number(key), withValue(tree[Number(key)], rest, value) ?? {});
  const { [key]: old, ...others } = (tree ?? {}) as Tree;
  const changed = withValue(old, rest, value);
  if (changed !== undefined) return { ...others, [key]: changed };
  return Object.keys(others).length ? others : undefined;
}

export function readDraft<Value, Input>(
  { schema, codecs }: FormShape<Value, Input>,
  draft: Draft<Input>,
): { input: Input; problems: Problem[] } {
  const problems: Problem[] = [];
  let input: unknown = draft.start;
  for (const [path, text] of Object.entries(draft.typed)) {
    try {
      const value = text.trim() ? (codecs[path] ?? trimmed).read(text) : undefined;
      input = withValue(input, path.split('.'), value) ?? {};
    } catch (error) {
      problems.push({ path, message: messageOf(error) });
    }
  }
  const { error } = schema.safeParse(input);
  return { input: input as Input, problems: error ? [...problems, ...problemsOf(error)] : problems };
}
