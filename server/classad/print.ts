import type { Ad } from './ad';
import { fromBytes, isDigit, lower, order, toBytes } from './bytes';
import type { Expression } from './expression';
import { absTimeText, relTimeText } from './time-text';
import { AbsTime, ERROR, List, Real, RelTime, Scope, type Value } from './values';

/** Where the text for people and the text that HTCondor's own functions return differ. */
export interface Style {
  comma: string;
  operator(operator: string, unary: boolean): string;
  /** Of a finite real other than zero. */
  real(real: number): string;
  /** Whether valid UTF-8 is shown as text, not as octal escapes. */
  unicode: boolean;
  /** Names that need quotes. */
  reserved: RegExp;
  /** Whether lists and records take a line for each entry. */
  indented?: boolean;
  sorted?: boolean;
}

const READABLE: Style = {
  comma: ', ',
  operator: (operator) => operator,
  real: (real) => String(real).replace(/^-?\d+$/, '$&.0'),
  unicode: true,
  reserved: /^(error|false|is|isnt|true|undefined)$/i,
};

/** C's `%.15E`, which rounds an exact half to even. */
function scientific(real: number): string {
  const half = /^(-?\d\.\d{14}[02468])50*(e.*)$/.exec(real.toExponential(100));
  return (half ? `${half[1]}${half[2]}` : real.toExponential(15)).replace(/e(.)(\d)$/, 'e$10$2').toUpperCase();
}

export const HTCONDOR: Style = {
  comma: ',',
  operator: (operator, unary) => (unary ? ` ${operator}` : ({ '=?=': 'is', '=!=': 'isnt' }[operator] ?? operator)),
  real: scientific,
  unicode: false,
  reserved: /^(error|false|is|isnt|parent|true|undefined)$/i,
  sorted: true,
};

const ESCAPES: Record<string, string> = {
  '\x07': 'a',
  '\b': 'b',
  '\f': 'f',
  '\n': 'n',
  '\r': 'r',
  '\t': 't',
  '\v': 'v',
};

export class Printer {
  private indent = 0;

  constructor(
    private readonly style: Style,
    /** Told the length of each piece, so that an evaluation can stop a text that grows without end. */
    private readonly spend?: (steps: number) => void,
  ) {}

  value(value: Value): string {
    if (value === ERROR) return 'error';
    if (typeof value === 'string') return this.quote(value, '"');
    if (value instanceof Real) return this.real(value.value);
    if (value instanceof AbsTime) return `absTime("${absTimeText(value)}")`;
    if (value instanceof RelTime) return `relTime("${relTimeText(value.seconds)}")`;
    if (value instanceof List) return this.list(value.items);
    return value instanceof Scope ? this.record(value.ad) : String(value);
  }

  expression(expression: Expression): string {
    const text = this.syntax(expression);
    this.spend?.(expression.height > 1 ? 4 : text.length + 4);
    return text;
  }

  private syntax({ syntax }: Expression): string {
    const print = (child: Expression): string => this.expression(child);
    switch (syntax.kind) {
      case 'literal':
        return this.value(syntax.value);
      case 'name':
        return `${syntax.absolute ? '.' : ''}${this.name(syntax.name)}`;
      case 'select': {
        const gap = this.style.unicode && syntax.base.syntax.kind === 'literal' ? ' ' : '';
        return `${print(syntax.base)}${gap}.${this.name(syntax.name)}`;
      }
      case 'subscript':
        return `${print(syntax.base)}[${print(syntax.index)}]`;
      case 'parentheses':
        return `(${print(syntax.inner)})`;
      case 'unary': {
        const operand = print(syntax.operand);
        // A minus sign that touches a digit is part of the number.
        const gap = this.style.unicode && syntax.operator === '-' && isDigit(operand[0]) ? ' ' : '';
        return `${this.style.operator(syntax.operator, true)}${gap}${operand}`;
      }
      case 'binary':
        return `${print(syntax.left)} ${this.style.operator(syntax.operator, false)} ${print(syntax.right)}`;
      case 'logical':
        return syntax.operands.map(print).join(` ${syntax.operator} `);
      case 'fallback':
        return `${print(syntax.left)} ?: ${print(syntax.right)}`;
      case 'conditional':
        return `${print(syntax.condition)} ? ${print(syntax.ifTrue)} : ${print(syntax.ifFalse)}`;
      case 'call':
        return `${this.name(syntax.name)}(${syntax.args.map(print).join(this.style.comma)})`;
      case 'list':
        return this.list(syntax.items);
      case 'record':
        return this.record(syntax.ad);
    }
  }

  private real(real: number): string {
    if (real === 0) return Object.is(real, 0) ? '0.0' : '-0.0';
    if (Number.isFinite(real)) return this.style.real(real);
    return `real("${Number.isNaN(real) ? 'NaN' : real > 0 ? 'INF' : '-INF'}")`;
  }

  private name(name: string): string {
    return /^[A-Za-z_]\w*$/.test(name) && !this.style.reserved.test(name) ? name : this.quote(name, "'");
  }

  private quote(bytes: string, quote: string): string {
    const escaped = bytes.replace(/[^ -~\x80-\xff]|[\\"']|[\x80-\xff]+/g, (run) => {
      if (run === '"' || run === "'" || run === '\\') return run === quote || run === '\\' ? `\\${run}` : run;
      if (ESCAPES[run]) return `\\${ESCAPES[run]}`;
      if (this.style.unicode && run >= '\x80' && toBytes(fromBytes(run)) === run) return fromBytes(run);
      return Array.from(run, (byte) => `\\${byte.charCodeAt(0).toString(8).padStart(3, '0')}`).join('');
    });
    return quote + escaped + quote;
  }

  private list(items: readonly Expression[]): string {
    return this.block('{}', 3, this.style.comma, () => items.map((item) => this.expression(item)));
  }

  private record(ad: Ad): string {
    const attributes = ad.attributes();
    if (this.style.sorted) attributes.sort(([a], [b]) => a.length - b.length || order(lower(a), lower(b)));
    return this.block('[]', 4, '; ', () =>
      attributes.map(([name, expression]) => {
        this.spend?.(name.length);
        return `${this.name(name)} = ${this.expression(expression)}`;
      }),
    );
  }

  private block(brackets: string, step: number, separator: string, entries: () => string[]): string {
    if (!this.style.indented) return `${brackets[0]} ${entries().join(separator)} ${brackets[1]}`;
    const [outer, inner] = [1, 2].map((steps) => `\n${' '.repeat(this.indent + steps * step)}`);
    this.indent += 2 * step;
    const lines = entries().map((entry) => inner + entry);
    this.spend?.(this.indent * (lines.length + 2));
    this.indent -= 2 * step;
    return `${outer}${brackets[0]}${lines.join(separator)}${outer}${brackets[1]}`;
  }
}

/** Text that parses to the same expression. */
export function printExpression(expression: Expression): string {
  expression.text ??= new Printer(READABLE).expression(expression);
  return expression.text;
}

/** A list or a record shows its entries as they were written. */
export function printValue(value: Value): string {
  return new Printer(READABLE).value(value);
}
