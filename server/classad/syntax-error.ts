export class ClassAdSyntaxError extends Error {
  override readonly name = 'ClassAdSyntaxError';
  /** From 1. */
  readonly line: number;
  /** From 1. */
  readonly column: number;

  constructor(
    /** The message without the place. */
    readonly reason: string,
    text: string,
    readonly offset: number,
  ) {
    const lines = text.slice(0, offset).split('\n');
    const column = (lines.at(-1)?.length ?? 0) + 1;
    super(`${reason} at ${text.includes('\n') ? `line ${lines.length}, ` : ''}column ${column}`);
    this.line = lines.length;
    this.column = column;
  }
}
