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
  /** Bytes in a regular expression. */
  patternLength: 20_000,
} as const;

/** Ends a whole evaluation with `error`, past any `isError` that would catch an ordinary one. */
export class Abort extends Error {}
