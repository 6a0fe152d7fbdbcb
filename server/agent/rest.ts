// A machine that has given a claim back closes for a while. Otherwise the job would return at once, until it was given up.

const MILLISECONDS = { first: 1000, longest: 300_000 };

export class Rest {
  private milliseconds = MILLISECONDS.first;
  private latest = { cause: '', until: 0 };

  /** While it lasts. */
  get reason(): string | undefined {
    return Date.now() < this.latest.until ? `It rests, after giving a job back. ${this.latest.cause}` : undefined;
  }

  /** Each is twice as long as the last, until a job starts. */
  begin(cause: string): void {
    if (this.reason) return;
    this.latest = { cause, until: Date.now() + this.milliseconds };
    this.milliseconds = Math.min(2 * this.milliseconds, MILLISECONDS.longest);
  }

  noteStart(): void {
    this.milliseconds = MILLISECONDS.first;
  }
}
