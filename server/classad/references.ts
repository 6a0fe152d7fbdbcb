// What can be told of an expression without evaluating it.
import { lower } from './bytes';
import { childrenOf, type Expression, withoutParentheses } from './expression';
import { SCOPE_NAMES } from './lookup';
import { printExpression } from './print';

/** These functions leave the rest of the expression that calls them in another ad (see functions/reflection.ts). */
const MOVING = new Set(['countmatches', 'evalineachcontext', 'unresolved']);

function moves({ syntax }: Expression): boolean {
  return (syntax.kind === 'call' && MOVING.has(syntax.key)) || childrenOf(syntax).some(moves);
}

function operandsOfAnd(expression: Expression): Expression[] {
  const bare = withoutParentheses(expression);
  const { syntax } = bare;
  return syntax.kind === 'logical' && syntax.operator === '&&' ? syntax.operands.flatMap(operandsOfAnd) : [bare];
}

/** The clauses that `&&` joins at the top, through parentheses. The whole is true exactly when all of them are. */
export function conjuncts(expression: Expression): Expression[] {
  const clauses = operandsOfAnd(expression);
  return clauses.slice(0, -1).some(moves) ? [withoutParentheses(expression)] : clauses;
}

function isPath({ syntax }: Expression): boolean {
  return syntax.kind === 'name' || (syntax.kind === 'select' && isPath(syntax.base));
}

/** The attributes that an expression names, such as `Memory` or `TARGET.OpSys`: each once, as first written. */
export function references(expression: Expression): string[] {
  const found = new Map<string, string>();
  const visit = (node: Expression): void => {
    if (!isPath(node)) childrenOf(node.syntax).forEach(visit);
    else {
      const text = printExpression(node);
      if (!found.has(lower(text)) && !SCOPE_NAMES.has(lower(text))) found.set(lower(text), text);
    }
  };
  visit(expression);
  return [...found.values()];
}

/** Among the keys that an expression reads: it may read any attribute, and the clock. */
export const ANY_KEY = '*';
/** Among the keys that an expression reads: its value may change with the time. */
export const CLOCK_KEY = 'currenttime';

const CLOCK_FUNCTIONS = new Set(['time', 'currenttime', 'daytime', 'abstime', 'formattime', 'random']);

function collectKeys({ syntax }: Expression, keys: Set<string>, isSelectedFrom: boolean): void {
  if (syntax.kind === 'name' || syntax.kind === 'select') {
    keys.add(syntax.key);
    // A whole ad as a value, as in `TARGET[name]`.
    if (!isSelectedFrom && SCOPE_NAMES.has(syntax.key)) keys.add(ANY_KEY);
  } else if (syntax.kind === 'call') {
    if (syntax.key === 'eval' || syntax.key === 'unparse') keys.add(ANY_KEY);
    if (CLOCK_FUNCTIONS.has(syntax.key)) keys.add(CLOCK_KEY);
  }
  for (const child of childrenOf(syntax)) collectKeys(child, keys, syntax.kind === 'select');
}

/** The names, in lower case and sorted, that an expression itself may look up in either ad of a match. */
export function keysRead(expression: Expression): readonly string[] {
  if (!expression.keys) {
    const keys = new Set<string>();
    collectKeys(expression, keys, false);
    expression.keys = [...keys].sort();
  }
  return expression.keys;
}
