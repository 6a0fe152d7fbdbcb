import { ARITHMETIC, BITWISE, type Operation, UNARY } from './arithmetic';
import { COMPARISON } from './comparison';
import type { BinaryOperator, Expression, Syntax } from './expression';
import { FUNCTIONS } from './functions';
import { Name, rootOf, select, subscript } from './lookup';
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
      const name = new Name(syntax.key, !syntax.absolute);
      return syntax.absolute ? (run) => name.valueIn(rootOf(run.scope), run) : (run) => name.valueIn(run.scope, run);
    }
    case 'select': {
      const base = compile(syntax.base);
      const name = new Name(syntax.key, false);
      return (run) => select(base(run), name, run);
    }
    case 'subscript': {
      const base = compile(syntax.base);
      const index = compile(syntax.index);
      return (run) => subscript(base(run), index(run), run);
    }
    case 'parentheses':
      return compile(syntax.inner);
    case 'unary': {
      const operate = UNARY[syntax.operator];
      const operand = compile(syntax.operand);
      return (run) => operate(operand(run));
    }
    case 'binary':
      return binary(BINARY[syntax.operator], compile(syntax.left), compile(syntax.right));
    case 'logical':
      return logical(syntax.operator === '||', syntax.operands.map(compile));
    case 'fallback': {
      const left = compile(syntax.left);
      const right = compile(syntax.right);
      return (run) => left(run) ?? right(run);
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
      return (run) => new List(syntax.items, run.scope);
    case 'record':
      return (run) => new Scope(syntax.ad, run.scope);
  }
}

function binary(operate: Operation, left: Code, right: Code): Code {
  return (run) => {
    const a = left(run);
    const b = right(run);
    if (typeof a === 'string' && typeof b === 'string') run.spend(a.length + b.length);
    return operate(a, b);
  };
}

/** The first operand that is `decisive` or an error settles the result. */
function logical(decisive: boolean, operands: readonly Code[]): Code {
  return (run) => {
    let result: boolean | undefined = !decisive;
    for (const operand of operands) {
      const truth = truthOf(operand(run));
      if (truth === decisive || truth === ERROR) return truth;
      if (truth === undefined) result = undefined;
    }
    return result;
  };
}

function conditional(condition: Code, ifTrue: Code, ifFalse: Code): Code {
  return (run) => {
    const truth = truthOf(condition(run));
    return truth === true ? ifTrue(run) : truth === false ? ifFalse(run) : truth;
  };
}
