import type { z } from 'zod';
import { InputError } from './errors';
import { problemsOf } from './fields';
import { type Parsed, parseYaml } from './yaml';

/** A file's content as written, which the API takes, and as the schema understands it. */
export interface Read<Value, Input> extends Parsed {
  written: Input;
  value: Value;
}

/** Reads YAML or JSON. Throws an InputError that gives each problem's field and line. */
export function readDocument<Value, Input>(
  schema: z.ZodType<Value, Input>,
  text: string,
  file?: string,
  mostBytes?: number,
): Read<Value, Input> {
  const { written, locate } = parseYaml(text, file, mostBytes);
  const result = schema.safeParse(written);
  if (!result.success) throw new InputError(problemsOf(result.error).map(locate));
  return { written: written as Input, value: result.data, locate };
}
