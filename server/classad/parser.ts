import { Ad } from './ad';
import { lower } from './bytes';
import { type BinaryOperator, Expression, literal, type Syntax, type UnaryOperator } from './expression';
import { type Dialect, Lexer } from './lexer';
import { LIMITS } from './limits';
import { ClassAdSyntaxError } from './syntax-error';
import { parseAbsTime, parseRelTime } from './time-text';

const LOOSEST_FIRST = ['||', '&&', '|', '^', '&', '== != =?= =!=', '< <= > >=', '<< >> >>>', '+ -', '* / %'];
const PRECEDENCE = new Map(LOOSEST_FIRST.flatMap((line, level) => line.split(' ').map((token) => [token, level])));
const UNARY = new Set(['+', '-', '!', '~']);
const TIME_LITERALS = new Map<string, typeof parseAbsTime | typeof parseRelTime>([
  ['abstime', parseAbsTime],
  ['reltime', parseRelTime],
]);

export interface PlacedAd {
  ad: Ad;
  /** Where it starts in the text. */
  offset: number;
}

class Parser {
  private depth = 0;

  constructor(private readonly lexer: Lexer) {}

  whole(): Expression {
    const expression = this.expression();
    if (this.lexer.token === '=') this.lexer.expected('`==` to compare');
    if (this.lexer.token !== 'end') this.lexer.expected('an operator');
    return expression;
  }

  records(): PlacedAd[] {
    const ads: PlacedAd[] = [];
    const closer = this.accept('{') ? '}' : 'end';
    while (!this.accept(closer)) {
      const offset = this.lexer.start;
      this.expect('[', closer === '}' ? '`[` or `}`' : '`[`');
      ads.push({ ad: this.attributes(), offset });
      this.accept(',');
    }
    this.expect('end', 'the end');
    return ads;
  }

  private accept(token: string): boolean {
    if (this.lexer.token !== token) return false;
    this.lexer.advance();
    return true;
  }

  private expect(token: string, what = `\`${token}\``): void {
    if (!this.accept(token)) this.lexer.expected(what);
  }

  private limit(levels: number): void {
    if (levels > LIMITS.nesting) this.lexer.fail(`expected at most ${LIMITS.nesting} levels of nesting`);
  }

  private node(syntax: Syntax): Expression {
    const expression = new Expression(syntax);
    this.limit(expression.height);
    return expression;
  }

  private expression(): Expression {
    this.limit(++this.depth);
    let result = this.binary(0);
    if (this.accept('?')) {
      const ifTrue = this.expression();
      this.expect(':');
      result = this.node({ kind: 'conditional', condition: result, ifTrue, ifFalse: this.expression() });
    }
    this.depth--;
    return result;
  }

  private binary(loosest: number): Expression {
    let left = this.unary();
    for (;;) {
      const operator = this.lexer.token;
      const level = PRECEDENCE.get(operator);
      if (level === undefined || level < loosest) return left;
      this.limit(++this.depth);
      if (operator === '&&' || operator === '||') {
        // Flat, so that a thousand alternatives are not a thousand levels.
        const operands = [left];
        while (this.accept(operator)) operands.push(this.binary(level + 1));
        left = this.node({ kind: 'logical', operator, operands });
      } else {
        this.lexer.advance();
        left = this.node({ kind: 'binary', operator: operator as BinaryOperator, left, right: this.binary(level + 1) });
      }
      this.depth--;
    }
  }

  private unary(): Expression {
    const operator = this.lexer.token;
    if (!UNARY.has(operator)) return this.postfix();
    this.lexer.advance();
    return this.node({ kind: 'unary', operator: operator as UnaryOperator, operand: this.operand() });
  }

  private operand(): Expression {
    this.limit(++this.depth);
    const operand = this.unary();
    this.depth--;
    return operand;
  }

  private postfix(): Expression {
    for (let base = this.primary(); ; ) {
      if (this.accept('.')) {
        const name = this.name();
        base = this.node({ kind: 'select', base, name, key: lower(name) });
      } else if (this.accept('[')) {
        base = this.node({ kind: 'subscript', base, index: this.expression() });
        this.expect(']');
      } else if (this.accept('?:')) base = this.node({ kind: 'fallback', left: base, right: this.operand() });
      else return base;
    }
  }

  private primary(): Expression {
    const { token, value, start } = this.lexer;
    if (this.accept('literal')) return literal(value);
    if (this.accept('[')) return this.node({ kind: 'record', ad: this.attributes() });
    if (this.accept('{')) return this.node({ kind: 'list', items: this.sequence('}') });
    if (this.accept('(')) {
      const inner = this.expression();
      this.expect(')');
      return this.node({ kind: 'parentheses', inner });
    }
    const absolute = this.accept('.');
    if (!absolute && token !== 'name') this.lexer.expected('a value');
    const name = this.name();
    if (!absolute && this.accept('(')) return this.call(name, start);
    return this.node({ kind: 'name', name, key: lower(name), absolute });
  }

  private name(): string {
    const name = this.lexer.value as string;
    this.expect('name', 'an attribute name');
    return name;
  }

  private call(name: string, start: number): Expression {
    const key = lower(name);
    const args = this.sequence(')');
    const parseTime = TIME_LITERALS.get(key);
    const only = args.length === 1 ? args[0]?.syntax : undefined;
    if (parseTime && only?.kind === 'literal' && typeof only.value === 'string') {
      const example = key === 'abstime' ? '2003-01-25T09:00:00-06:00' : '1+02:30:00';
      return literal(parseTime(only.value) ?? this.lexer.fail(`expected a time such as "${example}"`, start));
    }
    return this.node({ kind: 'call', name, key, args });
  }

  private sequence(closer: string): Expression[] {
    const items: Expression[] = [];
    if (this.accept(closer)) return items;
    do items.push(this.expression());
    while (this.accept(',') || (closer === ')' && this.accept(';')));
    this.expect(closer, `\`,\` or \`${closer}\``);
    return items;
  }

  private attributes(): Ad {
    const attributes: [string, Expression][] = [];
    while (!this.accept(']')) {
      while (this.accept(';'));
      const { start } = this.lexer;
      const name = this.name() || this.lexer.fail('expected an attribute name that is not empty', start);
      this.expect('=');
      attributes.push([name, this.expression()]);
      if (this.lexer.token !== ']') this.expect(';', '`;` or `]`');
    }
    return Ad.of(attributes);
  }
}

export function parseIn(dialect: Dialect, text: string): Expression {
  if (text.length > LIMITS.textLength) {
    throw new ClassAdSyntaxError(`expected at most ${LIMITS.textLength} characters`, text, LIMITS.textLength);
  }
  return new Parser(new Lexer(text, dialect)).whole();
}

/** @throws ClassAdSyntaxError */
export function parseExpression(text: string): Expression {
  return parseIn({}, text);
}

/** Reads a record such as `[ a = 1; b = a + 1 ]`. @throws ClassAdSyntaxError */
export function parseAd(text: string): Ad {
  const { syntax } = parseExpression(text);
  if (syntax.kind !== 'record') throw new ClassAdSyntaxError('expected an ad such as `[ Memory = 4096 ]`', text, 0);
  return syntax.ad;
}

/** Reads records one after another, or a list of them. @throws ClassAdSyntaxError */
export function parseRecords(text: string): PlacedAd[] {
  return new Parser(new Lexer(text, {})).records();
}
