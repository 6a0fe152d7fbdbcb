import { ClassAdSyntaxError, type Expression, evaluate, makeAd, parseExpression, toJson } from '../../../classad';

export function expression(text: string): Expression {
  try {
    return parseExpression(text);
  } catch (error) {
    throw error instanceof ClassAdSyntaxError ? new RangeError(error.message) : error;
  }
}

/** The value of a ClassAd expression at submission, or undefined if it depends on more than is known then. */
export function constantOf(text: string, known: Record<string, number> = {}): string | number | boolean | undefined {
  const result = toJson(evaluate(expression(text), makeAd(known)));
  if (result.type === 'integer' || result.type === 'real') return Number(result.value);
  return result.type === 'string' || result.type === 'boolean' ? result.value : undefined;
}

export function numberOf(text: string): number {
  const value = /^\d+$/.test(text) ? Number(text) : constantOf(text);
  if (typeof value !== 'number') throw new RangeError(`"${text}" is not a number`);
  return value;
}
