// From the comment lines of a job script to options.
import { at, type Place, type Reading } from './reading';

export interface DirectiveStyle {
  /** Matches the start of a directive, up to its options. */
  prefix: RegExp;
  /** Lines after the first command count too. */
  anywhere?: boolean;
  indented?: boolean;
  /** A final backslash joins the next line. */
  continues?: boolean;
}

export interface DirectiveLine extends Place {
  /** Why its system would pass over it. */
  ignored?: string;
}

export function directiveLines(script: string, style: DirectiveStyle): DirectiveLine[] {
  const lines = script.split('\n');
  const found: DirectiveLine[] = [];
  let inHeader = true;
  for (let index = 0; index < lines.length; index++) {
    const written = lines[index] ?? '';
    const start = written.trimStart();
    inHeader &&= !start || start.startsWith('#');
    if (!style.prefix.test(start)) continue;
    const line = index + 1;
    const parts = [start.replace(style.prefix, '')];
    while (style.continues && /^[^#]*\\$/.test(parts.at(-1) ?? '')) {
      parts.push(parts.pop()?.slice(0, -1) ?? '', (lines[++index] ?? '').replace(style.prefix, ''));
    }
    const late = !inHeader && !style.anywhere && 'after the first command';
    const indented = start !== written && !style.indented && 'that are indented';
    found.push({ line, text: parts.join('').trim(), ignored: late || indented || undefined });
  }
  return found;
}

const PIECE = /(\s+)|(#.*)|"((?:[^"\\]|\\.)*)"|'([^']*)'|\\(.)|([^\s#"'\\]+)|(.)/gs;

/** Quotes group and `#` starts a comment, but nothing is expanded. */
export function splitWords(text: string): string[] {
  const words: string[] = [];
  let open = false;
  for (const [, space, comment, double, single, escaped, plain, stray] of text.matchAll(PIECE)) {
    if (stray) throw new RangeError(stray === '\\' ? 'a directive cannot go on in the next line' : 'a quote is open');
    const piece = double?.replace(/\\(["\\])/g, '$1') ?? single ?? escaped ?? plain;
    if (piece !== undefined) words.push((open ? words.pop() : '') + piece);
    open = !space && !comment;
  }
  return words;
}

/** The inverse of splitWords, for one word. */
export function quoteWord(word: string): string {
  if (/^[^\s#"'\\]+$/.test(word)) return word;
  return `"${word.replace(/["\\]/g, '\\$&')}"`;
}

export interface Option {
  name: string;
  values: string[];
}

/** Reads the option that `word` starts. `next` hands out the words after it, and `peek` shows the first of them. */
export type OptionReader = (word: string, rest: { next(): string; peek(): string | undefined }) => Option[];

/** The options of a script in their order, with a note on each line that its own system would not read. */
export function* readOptions(
  script: string,
  style: DirectiveStyle,
  readOption: OptionReader,
  reading: Reading,
): Generator<Option & { line: number }> {
  for (const place of directiveLines(script, style)) {
    if (place.ignored) reading.note(`not read, since the scheduler ignores directives ${place.ignored}`, place);
    else for (const option of at(place, () => optionsOf(place.text, readOption))) yield { ...option, line: place.line };
  }
}

function optionsOf(text: string, readOption: OptionReader): Option[] {
  const words = splitWords(text).reverse();
  const options: Option[][] = [];
  for (let word = words.pop(); word !== undefined; word = words.pop()) {
    if (/^-?[‐-―−]/.test(word)) throw new RangeError(`"${word}" starts with a typographic dash: type - instead`);
    if (!/^--?[^-]/.test(word)) throw new RangeError(`"${word}" is neither an option nor the value of one`);
    const next = (): string => {
      const value = words.pop();
      if (value === undefined) throw new RangeError(`${word} needs a value`);
      return value;
    };
    options.push(readOption(word, { next, peek: () => words.at(-1) }));
  }
  return options.flat();
}

/** A word such as `-Vq long` or `-n4`, as getopt reads it. */
export function shortOptions(word: string, takesValue: (letter: string) => boolean, next: () => string): Option[] {
  const options: Option[] = [];
  for (let index = 1; index < word.length; index++) {
    const letter = word.charAt(index);
    if (takesValue(letter)) return [...options, { name: `-${letter}`, values: [word.slice(index + 1) || next()] }];
    options.push({ name: `-${letter}`, values: [] });
  }
  return options;
}

/** The items of `a=1,b='x,y'`. */
export function commaList(text: string): string[] {
  return (text.match(/(?:[^,"']+|"[^"]*"|'[^']*'|["'])+/g) ?? []).map((item) => item.trim()).filter(Boolean);
}

/** `name=value`, or a name alone. */
export function assignment(text: string): [name: string, value: string | undefined] {
  const equals = text.indexOf('=');
  return equals < 0 ? [text, undefined] : [text.slice(0, equals).trim(), text.slice(equals + 1).trim()];
}

/** Adds an option of a qsub. Each item of one of the `lists`, such as `-l a=1,b=2`, becomes a directive `-l a`. */
export function addOption(reading: Reading, { name, values, line }: Option & { line: number }, lists: string[]): void {
  if (!lists.includes(name)) {
    reading.add({ name, value: values.join(' '), line, text: [name, ...values.map(quoteWord)].join(' ') });
    return;
  }
  for (const item of commaList(values.join(','))) {
    const [key, value = ''] = assignment(item);
    reading.add({ name: `${name} ${key.toLowerCase()}`, value, line, text: `${name} ${quoteWord(item)}` });
  }
}
