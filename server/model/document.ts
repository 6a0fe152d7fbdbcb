import { type Document, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, visit } from 'yaml';
import type { z } from 'zod';
import { InputError, messageOf } from './errors';
import { problemsOf } from './fields';
import { LIMITS } from './limits';
import { formatSize } from './units';

/** A file's content as written, which the API takes, and as the schema understands it. */
export interface Read<Value, Input> {
  written: Input;
  value: Value;
}

/** Reads YAML or JSON. Throws an InputError that gives each problem's field and line. */
export function readDocument<Value, Input>(
  schema: z.ZodType<Value, Input>,
  text: string,
  file?: string,
): Read<Value, Input> {
  const refuse = (message: string, line?: number): InputError => new InputError([{ file, line, path: '', message }]);
  if (text.length > LIMITS.documentBytes) throw refuse(`is larger than ${formatSize(LIMITS.documentBytes)}`);
  if (/[\0\uFFFD]/.test(text)) throw refuse('is not UTF-8 text; save it as UTF-8');

  // Scalars stay text, so that 007, 1.10 and "no" reach a job as they were typed.
  const lineCounter = new LineCounter();
  const options = { schema: 'failsafe', customTags: ['null' as const], lineCounter, prettyErrors: false };
  const document = parseDocument(text, options);
  const [fault] = [...document.errors, ...document.warnings];
  if (fault) throw refuse(`malformed YAML: ${fault.message}`, lineCounter.linePos(fault.pos[0]).line);

  let written: unknown;
  try {
    settleNulls(document);
    written = document.toJS();
  } catch (error) {
    throw refuse(`malformed YAML: ${messageOf(error)}`);
  }
  const result = schema.safeParse(written);
  if (result.success) return { written: written as Input, value: result.data };
  throw new InputError(
    problemsOf(result.error).map((problem) => {
      const offset = offsetOf(document, problem.path.split('.'));
      return { ...problem, file, line: offset === undefined ? undefined : lineCounter.linePos(offset).line };
    }),
  );
}

/** A top-level key with no value is absent. Deeper down, as in `[ls, ~]`, YAML's null is what was typed. */
function settleNulls(document: Document): void {
  if (!isMap(document.contents)) return;
  document.contents.items = document.contents.items.filter(({ value }) => !isScalar(value) || value.value !== null);
  visit(document, {
    Scalar(_, node) {
      node.value ??= node.source ?? '';
    },
  });
}

/** Where the deepest existing part of the path starts. */
function offsetOf(document: Document, path: string[]): number | undefined {
  let node: unknown = document.contents;
  let offset: number | undefined;
  for (const key of path) {
    const pair = isMap(node) ? node.items.find((item) => isScalar(item.key) && item.key.value === key) : undefined;
    node = isSeq(node) ? node.items[Number(key)] : pair?.value;
    const place = pair?.key ?? node;
    if (isNode(place)) offset = place.range?.[0];
  }
  return offset;
}
