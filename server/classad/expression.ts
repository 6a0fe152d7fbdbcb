import type { Ad } from './ad';
import type { Code } from './run';
import { List, type Value } from './values';

export type UnaryOperator = '+' | '-' | '!' | '~';
export type ArithmeticOperator = '+' | '-' | '*' | '/' | '%';
export type BitwiseOperator = '|' | '^' | '&' | '<<' | '>>' | '>>>';
export type ComparisonOperator = '<' | '<=' | '>' | '>=' | '==' | '!=' | '=?=' | '=!=';
export type BinaryOperator = ArithmeticOperator | BitwiseOperator | ComparisonOperator;

/** A `key` is a name in lower case. */
export type Syntax =
  | { kind: 'literal'; value: Value }
  | { kind: 'name'; name: string; key: string; absolute: boolean }
  | { kind: 'select'; base: Expression; name: string; key: string }
  | { kind: 'subscript'; base: Expression; index: Expression }
  | { kind: 'parentheses'; inner: Expression }
  | { kind: 'unary'; operator: UnaryOperator; operand: Expression }
  | { kind: 'binary'; operator: BinaryOperator; left: Expression; right: Expression }
  | { kind: 'logical'; operator: '&&' | '||'; operands: readonly Expression[] }
  | { kind: 'fallback'; left: Expression; right: Expression }
  | { kind: 'conditional'; condition: Expression; ifTrue: Expression; ifFalse: Expression }
  | { kind: 'call'; name: string; key: string; args: readonly Expression[] }
  | { kind: 'list'; items: readonly Expression[] }
  | { kind: 'record'; ad: Ad };

/** An immutable syntax tree, which any number of ads may share. */
export class Expression {
  /** Nodes in the tree. */
  readonly size: number = 1;
  readonly height: number = 1;
  /** Nearly every attribute is a literal. These two spare its readers a step through memory. */
  readonly isLiteral: boolean;
  readonly value: Value;
  /** Set at the first evaluation. */
  code: Code | undefined = undefined;
  /** Set at the first printing. */
  text: string | undefined = undefined;
  /** Set at the first call of keysRead. */
  keys: readonly string[] | undefined = undefined;

  constructor(readonly syntax: Syntax) {
    this.isLiteral = syntax.kind === 'literal';
    this.value = syntax.kind === 'literal' ? syntax.value : undefined;
    for (const child of childrenOf(syntax)) {
      this.size += child.size;
      this.height = Math.max(this.height, child.height + 1);
    }
  }
}

const NONE: readonly Expression[] = [];

export function childrenOf(syntax: Syntax): readonly Expression[] {
  switch (syntax.kind) {
    case 'literal':
    case 'name':
      return NONE;
    case 'select':
      return [syntax.base];
    case 'subscript':
      return [syntax.base, syntax.index];
    case 'parentheses':
      return [syntax.inner];
    case 'unary':
      return [syntax.operand];
    case 'binary':
    case 'fallback':
      return [syntax.left, syntax.right];
    case 'logical':
      return syntax.operands;
    case 'conditional':
      return [syntax.condition, syntax.ifTrue, syntax.ifFalse];
    case 'call':
      return syntax.args;
    case 'list':
      return syntax.items;
    case 'record':
      return syntax.ad.expressions;
  }
}

export function literal(value: Value): Expression {
  return new Expression({ kind: 'literal', value });
}

export function listOf(values: readonly Value[]): List {
  return new List(values.map(literal));
}

export function withoutParentheses(expression: Expression): Expression {
  return expression.syntax.kind === 'parentheses' ? withoutParentheses(expression.syntax.inner) : expression;
}
