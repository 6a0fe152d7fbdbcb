// How many jobs to ask for ahead, so that no slot stands empty while short jobs are reported and claimed.
import { sum } from '../model/lists';

/** No job should wait here much longer than this. */
const AHEAD_MILLISECONDS = 1000;
/** A few short jobs say little of those that follow. */
const MOST_FOR_EACH_END = 16;
const MOST = 1000;

export class Backlog {
  private recent: { endedAt: number; milliseconds: number }[] = [];

  constructor(private readonly cpus: number) {}

  noteEnd(startedAt: number, endedAt: number): void {
    this.recent.push({ endedAt, milliseconds: Math.max(1, endedAt - startedAt) });
  }

  size(now: number): number {
    this.recent = this.recent.filter(({ endedAt }) => endedAt > now - 2 * AHEAD_MILLISECONDS);
    const mean = sum(this.recent, ({ milliseconds }) => milliseconds) / this.recent.length;
    const ahead = this.recent.length && this.cpus * Math.floor(AHEAD_MILLISECONDS / mean);
    return Math.min(ahead, MOST_FOR_EACH_END * this.recent.length, MOST);
  }
}
