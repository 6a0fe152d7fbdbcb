/**
 * Runs a step when woken, and again at the time that the step returns. Two runs never overlap. A step that throws is a
 * fault of ours: the rejection ends the process, which starts again from the store.
 */
export class Loop {
  private last: Promise<void> = Promise.resolve();
  private isQueued = false;
  private isStopped = false;
  private dueAt = Infinity;
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly step: () => Promise<number | undefined> | number | undefined) {}

  /** Resolves after a run that began after this call. */
  wake(): Promise<void> {
    if (this.isQueued) return this.last;
    this.isQueued = true;
    this.last = this.last.then(async () => {
      this.isQueued = false;
      clearTimeout(this.timer);
      this.dueAt = Infinity;
      const nextAt = this.isStopped ? undefined : await this.step();
      if (nextAt !== undefined) this.wakeAt(nextAt);
    });
    return this.last;
  }

  /** At this time, unless it is due sooner. */
  wakeAt(at: number): void {
    if (this.isStopped || at >= this.dueAt) return;
    clearTimeout(this.timer);
    this.dueAt = at;
    this.timer = setTimeout(() => this.wake(), Math.max(0, at - Date.now()));
  }

  stop(): Promise<void> {
    this.isStopped = true;
    clearTimeout(this.timer);
    return this.last;
  }
}

export function clamp(value: number, least: number, most: number): number {
  return Math.max(least, Math.min(value, most));
}

/** A second after the first failure, doubling up to a minute. */
export function backOff(failures: number): number {
  return Math.min(1000 * 2 ** (failures - 1), 60_000);
}
