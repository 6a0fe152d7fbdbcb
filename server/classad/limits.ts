/** What one expression may cost. Each limit is far above real use, and all together keep an evaluation under a second. */
export const LIMITS = {
  /** Characters in the text of one expression. */
  textLength: 1 << 20,
  /** Levels of nesting in one expression. */
  nesting: 400,
  /** Levels of nesting in an evaluation, through every attribute that it follows. */
  depth: 1000,
  /** Steps in an evaluation. A step is about one operator or one byte of string work. */
  steps: 2_000_000,
  /** Steps that each evaluation in a series may take on average, such as those of one clause over a pool. */
  stepsInSeries: 10_000,
  /** Bytes in a regular expression. */
  patternLength: 20_000,
} as const;

/** Ends a whole evaluation with `error`, past any `isError` that would catch an ordinary one. */
export class Abort extends Error {}

/** The steps that are left. A series of evaluations that keeps to the average never runs out. */
export class Allowance {
  private steps: number = LIMITS.steps;

  /** Before each evaluation. */
  renew(): void {
    this.steps = Math.min(LIMITS.steps, Math.max(0, this.steps) + LIMITS.stepsInSeries);
  }

  spend(steps: number): void {
    this.steps -= steps;
    if (this.steps < 0) throw new Abort();
  }
}
