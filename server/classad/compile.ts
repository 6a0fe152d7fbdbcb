import { ARITHMETIC, BITWISE, type Operation, UNARY } from './arithmetic';
import { COMPARISON } from './comparison';
import type { BinaryOperator, Expression, Syntax } from './expression';
import { FUNCTIONS } from './functions';
import { lookUp, rootOf, select, subscript } from './lookup';
import type { Code } from './run';
import { ERROR, List, Scope, truthOf } from './values';

const BINARY: Record<BinaryOperator, Operation> = { ...ARITHMETIC, ...BITWISE, ...COMPARISON };

/** Turns a tree into closures, once. */
export function compile(expression: Expression): Code {
  expression.code ??= generate(expression.syntax);
  return expression.code;
}

function generate(syntax: Syntax): Code {
  switch (syntax.kind) {
    case 'literal': {
      const { value } = syntax;
      return () => value;
    }
    case 'name': {
      const { key } = syntax;
      if (syntax.absolute) return (scope, run) => lookUp(rootOf(scope), key, false, run);
      return (scope, run) => lookUp(scope, key, true, run);
    }
    case 'select': {
      const base = compile(syntax.base);
      const { key } = syntax;
      return (scope, run) => select(base(scope, run), key, scope, run);
    }
    case 'subscript': {
      const base = compile(syntax.base);
      const index = compile(syntax.index);
      return (scope, run) => subscript(base(scope, run), index(scope, run), scope, run);
    }
    case 'parentheses':
      return compile(syntax.inner);
    case 'unary': {
      const operate = UNARY[syntax.operator];
      const operand = compile(syntax.operand);
      return (scope, run) => operate(operand(scope, run));
    }
    case 'binary':
      return binary(BINARY[syntax.operator], compile(syntax.left), compile(syntax.right));
    case 'logical':
      return logical(syntax.operator === '||', syntax.operands.map(compile));
    case 'fallback': {
      const left = compile(syntax.left);
      const right = compile(syntax.right);
      return (scope, run) => left(scope, run) ?? right(scope, run);
    }
    case 'conditional':
      return conditional(compile(syntax.condition), compile(syntax.ifTrue), compile(syntax.ifFalse));
    case 'call': {
      const codes = syntax.args.map(compile);
      if (syntax.key === 'ifthenelse' && codes.length === 3) return conditional(...(codes as [Code, Code, Code]));
      const builtin = FUNCTIONS.get(syntax.key);
      if (!builtin || codes.length < builtin.fewest || codes.length > builtin.most) return () => ERROR;
      return builtin.compile(codes, syntax.args);
    }
    case 'list':
      return (scope) => new List(syntax.items, scope);
    case 'record':
      return (scope) => new Scope(syntax.ad, scope);
  }
}

function binary(operate: Operation, left: Code, right: Code): Code {
  return (scope, run) => {
    const a = left(scope, run);
    const b = right(scope, run);
    if (typeof a === 'string' && typeof b === 'string') run.spend(a.length + b.length);
    return operate(a, b);
  };
}

/** The first operand that is `decisive` or an error settles the result. */
function logical(decisive: boolean, operands: readonly Code[]): Code {
  return (scope, run) => {
    let result: boolean | undefined = !decisive;
    for (const operand of operands) {
      const truth = truthOf(operand(scope, run));
      if (truth === decisive || truth === ERROR) return truth;
      if (truth === undefined) result = undefined;
    }
    return result;
  };
}

function conditional(condition: Code, ifTrue: Code, ifFalse: Code): Code {
  return (scope, run) => {
    const truth = truthOf(condition(scope, run));
    return truth === true ? ifTrue(scope, run) : truth === false ? ifFalse(scope, run) : truth;
  };
}
