import { EMPTY_AD } from './ad';
import { type EvaluationOptions, evaluate } from './evaluate';
import { type JsonValue, toJson } from './json';
import { parseAd, parseExpression } from './parser';
import { ClassAdSyntaxError } from './syntax-error';

/** An expression and its ads, all as text. */
export interface Case {
  expr: string;
  my?: string;
  target?: string;
}

export type Answer = JsonValue | { type: 'syntax-error'; message: string };

export function answer({ expr, my, target }: Case, options: EvaluationOptions = {}): Answer {
  try {
    const value = evaluate(
      parseExpression(expr),
      my ? parseAd(my) : EMPTY_AD,
      target ? parseAd(target) : undefined,
      options,
    );
    return toJson(value, options);
  } catch (error) {
    if (error instanceof ClassAdSyntaxError) return { type: 'syntax-error', message: error.message };
    throw error;
  }
}
