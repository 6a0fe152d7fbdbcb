// Building blocks of the schemas. Files give every scalar as text and the API gives JSON, so each takes both.
import { z } from 'zod';
import { ClassAdSyntaxError, parseExpression } from '../classad';
import { InputError, messageOf, type Problem } from './errors';
import { LIMITS } from './limits';
import { nearestKey } from './nearest-key';
import { formatDuration, formatSize, parseDuration, parseSize } from './units';

export type Scalar = string | number | boolean;
export type Field<Value> = z.ZodType<Value, Scalar>;

/** A scalar as `read` understands it. What `read` throws becomes the field's message. */
export function scalar<Value>(read: (text: string) => Value): Field<Value> {
  return z
    .union([z.string(), z.number(), z.boolean()], {
      error: ({ input }) =>
        input === undefined ? 'is required' : `expected a single value, not ${describe(input)}; quote it if it is text`,
    })
    .transform((input, context) => attempt(context, () => read(String(input))));
}

/** A mapping or a list that may also be written as text, which `read` turns into one. */
export function orText<Value, Input>(
  schema: z.ZodType<Value, Input>,
  read: (text: string) => unknown,
): z.ZodType<Value, Input | string> {
  return z.preprocess(
    (input: Input | string, context) => (typeof input === 'string' ? attempt(context, () => read(input)) : input),
    schema,
  );
}

function attempt<Value>(context: z.RefinementCtx, read: () => Value): Value {
  try {
    return read();
  } catch (error) {
    context.addIssue({ code: 'custom', message: messageOf(error) });
    return z.NEVER;
  }
}

function describe(input: unknown): string {
  return input === null ? 'an empty one' : Array.isArray(input) ? 'a list' : 'a mapping';
}

export function checkText(value: string, longest: number = LIMITS.textLength): string {
  if (value.length > longest) throw new RangeError(`is longer than ${longest} characters`);
  if (value.includes('\0') || !value.isWellFormed()) throw new RangeError('holds a character that is not text');
  return value;
}

export function text(longest?: number): Field<string> {
  return scalar((value) => checkText(value, longest));
}

/** An argument of a program, or the value of a variable. */
export const argument: Field<string> = scalar((value) => {
  if (new TextEncoder().encode(checkText(value)).length <= LIMITS.argumentBytes) return value;
  throw new RangeError(`is longer than ${LIMITS.argumentBytes} bytes`);
});

/** Shell text, with the line ends that a shell understands. */
export const shellText: Field<string> = scalar((value) =>
  checkText(value, LIMITS.documentBytes)
    .replace(/^\uFEFF/, '')
    .replaceAll('\r\n', '\n'),
);

export function matching(pattern: RegExp, expected: string): Field<string> {
  return scalar((value) => {
    if (!pattern.test(checkText(value, LIMITS.nameLength).trim()))
      throw new RangeError(`"${value}" is not ${expected}`);
    return value.trim();
  });
}

/** Safe in any directive, and never mistaken for an option. */
export const word: Field<string> = matching(/^\w[\w.@+-]*$/, 'a name of letters, digits and _ . @ + -');

export const host: Field<string> = matching(/^[\w:][\w.:-]*$/, 'a host name or address');
export const port: Field<number> = wholeNumber(1, 65_535);
export const account: Field<string> = matching(/^\w[\w.@-]*$/, 'an account name');

export function oneOf<const Choice extends string>(choices: readonly Choice[]): Field<Choice> {
  return scalar((value) => {
    const choice = choices.find((candidate) => candidate === value.trim().toLowerCase());
    if (!choice) throw new RangeError(`"${value}" is not one of ${choices.join(', ')}`);
    return choice;
  });
}

export function wholeNumber(least: number, most: number): Field<number> {
  return scalar((value) => {
    if (!/^[+-]?\d+(\.0)?$/.test(value.trim()) || Number(value) < least || Number(value) > most) {
      throw new RangeError(`"${value}" is not a whole number from ${least} to ${most}`);
    }
    return Number(value);
  });
}

/** The unit may be left out. */
export function decimal(least: number, most: number, unit: RegExp = /$/): Field<number> {
  return scalar((text) => {
    const value = Number(checkText(text, LIMITS.nameLength).trim().replace(unit, '') || NaN);
    if (!(value >= least && value <= most)) throw new RangeError(`"${text}" is not a number from ${least} to ${most}`);
    return value;
  });
}

/** POSIX priority. */
export const priority: Field<number> = wholeNumber(-1023, 1024);

export function factor(above: number, most: number): Field<number> {
  return scalar((value) => {
    const number = Number(value.replace(/x$/i, ''));
    if (!(number > above && number <= most)) {
      throw new RangeError(`"${value}" is not a factor above ${above} and at most ${most}`);
    }
    return number;
  });
}

export const flag: Field<boolean> = scalar((value) => {
  if (!/^(true|yes|on|false|no|off)$/i.test(value)) throw new RangeError(`"${value}" is neither true nor false`);
  return /^(true|yes|on)$/i.test(value);
});

function quantity(parse: (text: string) => number, most: number, format: (value: number) => string): Field<number> {
  return scalar((value) => {
    const amount = parse(checkText(value, LIMITS.nameLength));
    if (!amount || amount > most) throw new RangeError(`must be above zero and at most ${format(most)}`);
    return amount;
  });
}

export const size: Field<number> = quantity(parseSize, LIMITS.sizeBytes, formatSize);
export const duration: Field<number> = quantity(parseDuration, LIMITS.timeSeconds, formatDuration);
export const durationOrNone: Field<number> = scalar((value) => {
  const seconds = parseDuration(checkText(value, LIMITS.nameLength));
  if (seconds > LIMITS.timeSeconds) throw new RangeError(`must be at most ${formatDuration(LIMITS.timeSeconds)}`);
  return seconds;
});

export const expression: Field<string> = scalar((value) => {
  try {
    parseExpression(checkText(value, LIMITS.expressionLength));
  } catch (error) {
    if (!(error instanceof ClassAdSyntaxError)) throw error;
    throw new RangeError(`${error.message}\n  ${value.split('\n')[error.line - 1]}\n  ${'^'.padStart(error.column)}`);
  }
  return value.trim();
});

/** A list, or its only item. */
export function listOf<Value, Input>(
  item: z.ZodType<Value, Input>,
  longest: number = LIMITS.listItems,
): z.ZodType<Value[], Input | Input[]> {
  const list = z.array(item).max(longest, `has more than ${longest} items`);
  return z.preprocess((input: Input | Input[]) => (Array.isArray(input) ? input : [input]), list);
}

/** Shell text, or a list of its lines. */
export const shellLines: z.ZodType<string, Scalar | Scalar[]> = listOf(shellText).transform((lines) =>
  lines.join('\n'),
);

/** `a100:2`, `a100` or `2`. */
export function parseCounted(text: string): { name?: string; count: number } {
  const [, alone, name, amount = '1'] = /^(?:(\d{1,6})|([\w.-]{1,60})(?:\s*:\s*(\d{1,6}))?)$/.exec(text.trim()) ?? [];
  const isName = name && !/^[\d.-]+$/.test(text.trim());
  if (!alone && !isName) throw new RangeError(`"${text}" is not a count, a name or name:count`);
  return { name, count: Number(alone ?? amount) };
}

type CountsInput = Scalar | Scalar[] | Record<string, Scalar>;

/** `fpga:2`, a list of such, or `{fpga: 2}`. The names become lower case. */
export function counts(least: number): z.ZodType<Record<string, number>, CountsInput> {
  const item = scalar((text): [string, number] => {
    const { name, count } = parseCounted(text);
    if (!name || count < least) throw new RangeError(`"${text}" is not a name or name:count, such as fpga:2`);
    return [name.toLowerCase(), count];
  });
  return z
    .preprocess(
      (input: CountsInput) =>
        typeof input === 'object' && input && !Array.isArray(input)
          ? Object.entries(input).map((entry) => entry.join(':'))
          : input,
      listOf(item).refine((items) => new Map(items).size === items.length, 'names the same thing twice'),
    )
    .transform((items) => Object.fromEntries(items));
}

/** A mapping from names that `key` accepts. */
export function mappingOf<Value, Input>(
  key: RegExp,
  expected: string,
  value: z.ZodType<Value, Input>,
): z.ZodType<Record<string, Value>, Record<string, Input>> {
  return z.record(z.string().regex(key), value, {
    error: ({ code }) => (code === 'invalid_key' ? `is not ${expected}` : 'expected a mapping such as {NAME: value}'),
  });
}

/** A mapping whose unknown keys are errors that name the nearest known one. */
export function fields<Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape, z.core.$strict> {
  return z.strictObject(shape, {
    error: (issue) =>
      issue.code === 'unrecognized_keys'
        ? issue.keys.map((key) => `unknown key; did you mean "${nearestKey(key, Object.keys(shape))}"?`).join('\n')
        : 'expected a mapping of keys to values',
  });
}

export function problemsOf(error: z.ZodError): Problem[] {
  return error.issues.flatMap((issue) =>
    issue.code === 'unrecognized_keys'
      ? issue.keys.map((key, at) => ({
          path: [...issue.path, key].join('.'),
          message: issue.message.split('\n')[at] ?? 'unknown key',
        }))
      : [{ path: issue.path.join('.'), message: issue.message }],
  );
}

/** Throws an InputError with every problem at once. */
export function validate<Value>(schema: z.ZodType<Value>, input: unknown): Value {
  const result = schema.safeParse(input);
  if (!result.success) throw new InputError(problemsOf(result.error));
  return result.data;
}
