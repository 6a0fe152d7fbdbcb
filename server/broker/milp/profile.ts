import type { Machine } from './types';

/** A machine's free cpus over time, as steps. The last step has them all. */
export class Profile {
  private readonly steps: { from: number; free: number }[];

  constructor({ cpus, running }: Pick<Machine, 'cpus' | 'running'>) {
    this.steps = [{ from: 0, free: cpus }];
    for (const job of running) this.take(0, job.cpus, job.seconds);
  }

  /** The first moment from which that many cpus stay free for that long. */
  earliest(cpus: number, seconds: number): number {
    let start = Infinity;
    for (const { from, free } of this.steps) {
      if (from >= start + seconds) break;
      start = free < cpus ? Infinity : Math.min(start, from);
    }
    return start;
  }

  take(start: number, cpus: number, seconds: number): void {
    for (const step of this.steps.slice(this.cut(start), this.cut(start + seconds))) step.free -= cpus;
  }

  /** The moments at which cpus come free. Meaningful while only running jobs are counted. */
  releases(): { at: number; cpus: number }[] {
    return this.steps
      .map(({ from, free }, index) => ({
        at: from,
        cpus: Math.max(0, free) - Math.max(0, this.steps[index - 1]?.free ?? 0),
      }))
      .filter(({ cpus }) => cpus > 0);
  }

  /** Makes a step begin at this time, and returns its index. */
  private cut(at: number): number {
    const index = this.steps.findLastIndex(({ from }) => from <= at);
    const { from, free } = this.steps[index] as { from: number; free: number };
    if (from === at) return index;
    this.steps.splice(index + 1, 0, { from: at, free });
    return index + 1;
  }
}
