import { lower } from './bytes';
import { childrenOf, type Expression, withoutParentheses } from './expression';
import { SCOPE_NAMES } from './lookup';
import { printExpression } from './print';

/** The clauses that `&&` joins at the top, through parentheses. The whole is true exactly when all of them are. */
export function conjuncts(expression: Expression): Expression[] {
  const bare = withoutParentheses(expression);
  const { syntax } = bare;
  return syntax.kind === 'logical' && syntax.operator === '&&' ? syntax.operands.flatMap(conjuncts) : [bare];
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
