import { isSpace, toBytes } from './bytes';
import { ClassAdSyntaxError } from './syntax-error';
import { ERROR, MAX_INTEGER, MIN_INTEGER, Real, type Value, wrap } from './values';

export interface Dialect {
  /** The old syntax of long-form ads, where a backslash escapes nothing but a quote. */
  oldStrings?: boolean;
  /** The text is already bytes. */
  bytes?: boolean;
}

const TOKEN =
  /([A-Za-z_]\w*)|(-?(?:\d+(?:\.\d+)?|\.\d+)(?:[eE][+-]?\d+)?)|=[?!]=|\.\.|>>>|[<>=!]=|<<|>>|&&|\|\||\?[ \t-\r]*:|[-+*/%~^?:;,.[\](){}&|<>=!]/y;
const KEYWORDS = new Map<string, Value>([
  ['true', true],
  ['false', false],
  ['undefined', undefined],
  ['error', ERROR],
]);
const ESCAPES: Record<string, string> = { a: '\x07', b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v' };
const ENDS_OPERAND = new Set(['literal', 'name', ')', ']', '}']);

/** Reads one token at a time, which it holds in its own fields. */
export class Lexer {
  /** `literal`, `name`, `end`, or the operator itself. */
  token = '';
  /** Of a literal; of a name, its text. */
  value: Value;
  start = 0;
  private end = 0;

  constructor(
    private readonly text: string,
    private readonly dialect: Dialect,
  ) {
    this.advance();
  }

  fail(reason: string, offset: number = this.start): never {
    throw new ClassAdSyntaxError(reason, this.text, offset);
  }

  expected(what: string): never {
    const found = this.token === 'end' ? 'the end' : `\`${this.text.slice(this.start, this.end).slice(0, 40)}\``;
    this.fail(`expected ${what} but found ${found}`);
  }

  advance(): void {
    this.skipBlanks();
    this.start = this.end;
    const first = this.text[this.start];
    if (first === undefined) this.token = 'end';
    else if (first === '"' || first === "'") {
      this.value = this.dialect.oldStrings ? this.oldString(first) : this.string(first);
      this.token = first === '"' ? 'literal' : 'name';
    } else if (first === '-' && ENDS_OPERAND.has(this.token)) {
      this.token = first;
      this.end++;
    } else {
      TOKEN.lastIndex = this.start;
      const match = TOKEN.exec(this.text) ?? this.fail(`unexpected character ${this.character()}`);
      this.end = TOKEN.lastIndex;
      if (match[1]) this.word(match[1]);
      else if (match[2]) this.number(match[2]);
      else if (first === '?' && match[0].length > 1) this.token = '?:';
      // HTCondor reads `a..b` as `a.b`.
      else this.token = first === '.' ? first : match[0];
    }
  }

  /** With its code point beyond ASCII, since a pasted space or quote looks like the plain one. */
  private character(): string {
    const code = this.text.codePointAt(this.start) as number;
    const number = code.toString(16).toUpperCase().padStart(4, '0');
    return `\`${String.fromCodePoint(code)}\`${code > 32 && code < 127 ? '' : ` (U+${number})`}`;
  }

  private skipBlanks(): void {
    for (;;) {
      while (isSpace(this.text[this.end])) this.end++;
      if (this.text[this.end] !== '/') return;
      const second = this.text[this.end + 1];
      if (second !== '/' && second !== '*') return;
      const closer = second === '/' ? '\n' : '*/';
      const close = this.text.indexOf(closer, this.end + 2);
      if (close < 0 && second === '*') this.fail('expected `*/` to close the comment', this.end);
      this.end = close < 0 ? this.text.length : close + closer.length;
    }
  }

  private word(word: string): void {
    const key = word.toLowerCase();
    const isKeyword = KEYWORDS.has(key);
    this.value = isKeyword ? KEYWORDS.get(key) : word;
    this.token = isKeyword ? 'literal' : key === 'is' ? '=?=' : key === 'isnt' ? '=!=' : 'name';
  }

  private number(digits: string): void {
    this.token = 'literal';
    if (/[.eE]/.test(digits)) {
      this.value = new Real(Number(digits));
      return;
    }
    if (this.text[this.end] === '.') this.fail('expected a digit after the decimal point', this.end + 1);
    if (/^(0\d|-0\d*[89])/.test(digits)) this.fail('expected an integer without a leading zero');
    const big = digits.length > 15 ? BigInt(digits.slice(0, 40)) : undefined;
    // HTCondor reads an integer beyond 64 bits as zero.
    this.value = big === undefined ? Number(digits) + 0 : big < MIN_INTEGER || big > MAX_INTEGER ? 0 : wrap(big);
  }

  /** Adjacent strings are joined before their escapes are read. */
  private string(quote: string): string {
    let raw = '';
    let next = this.start;
    while (this.text[next] === quote) {
      let close = next + 1;
      while (this.text[close] !== quote) {
        if (close >= this.text.length) this.fail(`expected a closing ${quote} for the string`, next);
        close += this.text[close] === '\\' ? 2 : 1;
      }
      raw += this.text.slice(next + 1, close);
      this.end = close + 1;
      for (next = this.end; isSpace(this.text[next]); ) next++;
    }
    return this.checked(
      this.encode(raw).replace(/\\([0-3][0-7]{2}|[0-7]{1,2}|.)/gs, (_, code: string) =>
        /[0-7]/.test(code) ? String.fromCharCode(Number.parseInt(code, 8)) : (ESCAPES[code] ?? code),
      ),
    );
  }

  /** A quote that ends the text closes the string even after a backslash, as in "C:\temp\". */
  private oldString(quote: string): string {
    let close = this.start;
    do {
      close = this.text.indexOf(quote, close + 1);
      if (close < 0) this.fail(`expected a closing ${quote} for the string`);
    } while (this.text[close - 1] === '\\' && close + 1 < this.text.length);
    this.end = close + 1;
    return this.checked(this.encode(this.text.slice(this.start + 1, close).replaceAll(`\\${quote}`, quote)));
  }

  private encode(text: string): string {
    return this.dialect.bytes ? text : toBytes(text);
  }

  private checked(bytes: string): string {
    return bytes.includes('\0') ? this.fail('expected a string without a zero byte') : bytes;
  }
}
