import type { Expression } from './expression';
import type { Scope, Value } from './values';

/** A compiled expression. */
export type Code = (run: Run) => Value;

/** One evaluation in progress: its clock, its chance and what is left of its limits. */
export interface Run {
  /** Where names are looked up. `follow` puts it back when it returns. */
  scope: Scope;
  /** Whole seconds since 1970. */
  now(): number;
  /** In [0, 1). */
  random(): number;
  /** Aborts the evaluation when its steps are used up. */
  spend(steps: number): void;
  /** Evaluates an expression that was reached by name, by index or from a string. A cycle is undefined. */
  follow(expression: Expression, scope: Scope): Value;
}
