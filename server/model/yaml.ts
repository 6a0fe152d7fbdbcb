import {
  type Alias,
  Composer,
  type CST,
  type Document,
  type ErrorCode,
  isMap,
  isNode,
  isScalar,
  isSeq,
  Lexer,
  LineCounter,
  type Node,
  Parser,
  visit,
} from 'yaml';
import { type InputError, invalid, messageOf, type Problem } from './errors';
import { LIMITS } from './limits';
import { formatSize } from './units';

export interface Parsed {
  written: unknown;
  /** Adds the file and the line of the problem's field. */
  locate(problem: Problem): Problem;
}

/** Reads YAML or JSON, whatever it holds. Throws an InputError that gives the line of a fault. */
export function parseYaml(text: string, file?: string, mostBytes: number = LIMITS.documentBytes): Parsed {
  const refuse = (message: string, line?: number): InputError => invalid('', message, { file, line });
  if (text.length > mostBytes) throw refuse(`is larger than ${formatSize(mostBytes)}`);
  if (/[\0\uFFFD]/.test(text)) throw refuse('is not UTF-8 text; save it as UTF-8');

  const source = text.replace(/\r\n?/g, '\n');
  // Scalars stay text, so that 007, 1.10 and "no" reach a job as they were typed.
  const lineCounter = new LineCounter();
  const options = { schema: 'failsafe', customTags: ['null' as const], merge: true };
  // The library's own check for repeated keys takes quadratic time.
  const composer = new Composer({ ...options, uniqueKeys: false });
  const [document, second] = composer.compose(tokensOf(source, lineCounter, file), true, source.length);
  if (!document) throw refuse('is empty');
  const fault = firstFault(document, source, second?.range[0]);
  if (fault) {
    const { line } = lineCounter.linePos(fault.offset);
    const isPasted = source.split('\n', line)[line - 1]?.includes('\u00a0');
    throw refuse(`malformed YAML: ${isPasted ? 'a no-break space stands where a space belongs' : fault.message}`, line);
  }
  if (!document.contents) throw refuse('is empty');

  let written: unknown;
  try {
    expandAliases(document, mostBytes);
    settleNulls(document);
    written = document.toJS();
  } catch (error) {
    throw refuse(`malformed YAML: ${messageOf(error)}`);
  }
  const locate = (problem: Problem): Problem => {
    const offset = offsetOf(document, problem.path.split('.'));
    return { ...problem, file, line: offset === undefined ? undefined : lineCounter.linePos(offset).line };
  };
  return { written, locate };
}

const DEEPEST = 100;
const TOO_DEEP = `it is nested more than ${DEEPEST} deep; is a bracket or a quote left open?`;

/** The library recurses without a bound, so it is stopped before it runs out of stack. */
function* tokensOf(source: string, lines: LineCounter, file?: string): Generator<CST.Token> {
  const parser = new Parser(lines.addNewLine);
  lines.addNewLine(0);
  for (const lexeme of new Lexer().lex(source)) {
    yield* parser.next(lexeme);
    if (parser.stack.length <= DEEPEST) continue;
    const { line } = lines.linePos(parser.offset);
    throw invalid('', `malformed YAML: ${TOO_DEEP}`, { file, line });
  }
  yield* parser.end();
}

const PLAINER: Partial<Record<ErrorCode, string>> = {
  MULTILINE_IMPLICIT_KEY: 'expected "key: value", with a space after the colon, or a comment after #',
  BLOCK_AS_IMPLICIT_KEY: 'check the indentation, and put a value that holds ": " in quotes',
};

/** What a list or a mapping counts for, beside its content. */
const NODE_BYTES = 16;
const SHELL_KEYS = ['script', 'setup'];

/** Bare lines that start below their key. A program that wraps a long value starts it beside the key. */
function lacksBar(key: Node, value: unknown, source: string): boolean {
  if (!isScalar(value) || value.type !== 'PLAIN' || !value.range) return false;
  const [start, end] = value.range;
  return [source.slice(key.range?.[1], start), source.slice(start, end)].every((part) => part.includes('\n'));
}

function firstFault(
  document: Document,
  source: string,
  secondAt?: number,
): { message: string; offset: number } | undefined {
  const [error] = document.errors;
  if (error) return { message: PLAINER[error.code] ?? error.message, offset: error.pos[0] };
  if (secondAt) return { message: 'a file holds one document, so remove this ---', offset: secondAt };
  const faults: { message: string; offset: number }[] = [];
  const add = (node: Node, message: string): unknown => faults.push({ message, offset: node.range?.[0] ?? 0 });
  const anchors = new Map<string | undefined, Node>();
  visit(document, {
    Alias(_, node, path) {
      const target = anchors.get(node.source);
      if (!target) add(node, `put *${node.source} in quotes, or YAML takes it for an alias`);
      else if (path.includes(target)) add(node, `*${node.source} is part of itself`);
    },
    Value(_, node) {
      anchors.set(node.anchor, node);
      // YAML would silently drop the ! of `requirements: ! IsDesktop`.
      if (node.tag?.startsWith('!')) add(node, 'put text that starts with ! in quotes, or YAML takes it for a tag');
      if (!isMap(node)) return;
      const seen = new Set<unknown>();
      for (const { key, value } of node.items) {
        if (isScalar(key) && SHELL_KEYS.includes(String(key.value)) && lacksBar(key, value, source)) {
          add(key, `write "${key.value}: |", or YAML joins the lines below it into one command`);
        }
        if (!isScalar(key)) add(node, 'a key must be plain text');
        else if (seen.has(key.value)) add(key, `the key "${key.value}" is there twice`);
        else seen.add(key.value);
      }
    },
  });
  return faults[0] ?? document.warnings.map(({ message, pos }) => ({ message, offset: pos[0] }))[0];
}

/** The library allows an anchor only 100 uses, and takes quadratic time to find them. What counts here is the size. */
function expandAliases(document: Document, mostBytes: number): void {
  const [anchors, targets] = [new Map<string | undefined, Node>(), new Map<Alias, Node | undefined>()];
  visit(document, {
    Value: (_, node) => void anchors.set(node.anchor, node),
    Alias: (_, node) => void targets.set(node, anchors.get(node.source)),
  });
  if (!targets.size) return;
  let size = 0;
  visit(document, {
    Alias: (_, node) => targets.get(node),
    Value(_, node, path) {
      // A mapping stands in the path together with its pair.
      if (path.length > 2 * DEEPEST) throw new Error(TOO_DEEP);
      size += isScalar(node) ? 1 + (node.source?.length ?? 0) : NODE_BYTES;
      if (size > mostBytes) throw new Error(`with its aliases written out, it is larger than ${formatSize(mostBytes)}`);
    },
  });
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
