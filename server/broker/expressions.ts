import { type Expression, parseExpression } from '../classad';

const KEPT = 5000;
const recent = new Map<string, Expression>();

/** Ads that say the same share one tree, which is compiled once. Text that does not parse is `error`, and matches nothing. */
export function parsed(text: string): Expression {
  let expression = recent.get(text);
  if (!expression) {
    if (recent.size >= KEPT) recent.clear();
    try {
      expression = parseExpression(text);
    } catch {
      // Each part was checked on its own, but joined they may nest too deeply.
      expression = parseExpression('error');
    }
    recent.set(text, expression);
  }
  return expression;
}
