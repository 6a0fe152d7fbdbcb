import { type Ad, conjuncts, type Expression, literal, requirementsOf } from '../../classad';
import { obtain } from './obtain';

/** Past this, Requirements stay whole: each clause has an allowance of steps, and their sum must be bounded. */
const MOST_CLAUSES = 64;
const NO_REQUIREMENTS = literal(undefined);

const split = new WeakMap<Expression, Expression[]>();

/** The key of the attribute, if the expression is just `name`, or `scope.name` with one of the given scopes. */
export function keyNamed({ syntax }: Expression, ad: Ad, scopes: readonly string[]): string | undefined {
  if (syntax.kind === 'name') return syntax.absolute ? undefined : syntax.key;
  if (syntax.kind !== 'select') return undefined;
  const scope = keyNamed(syntax.base, ad, []);
  return scope && scopes.includes(scope) && !ad.get(scope) ? syntax.key : undefined;
}

export const OWN_SCOPES: readonly string[] = ['my', 'self'];

/** Clauses that all hold exactly when the ad's Requirements do. One that only names another, such as START, is opened. */
export function clausesOf(ad: Ad): Expression[] {
  const requirements = requirementsOf(ad) ?? NO_REQUIREMENTS;
  const clauses: Expression[] = [];
  const opened = [requirements];
  for (const expression of opened) {
    for (const clause of obtain(split, expression, conjuncts)) {
      const key = keyNamed(clause, ad, OWN_SCOPES);
      const definition = key === undefined ? undefined : ad.get(key);
      if (definition && !opened.includes(definition)) opened.push(definition);
      else clauses.push(clause);
      if (clauses.length + opened.length > MOST_CLAUSES) return [requirements];
    }
  }
  return clauses;
}
