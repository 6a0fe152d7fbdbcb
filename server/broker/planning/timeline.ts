const BLOCK_GAPS = 32;

/**
 * When a machine is idle. The gaps between its tasks are kept in blocks, so that a search can pass over many short
 * ones at once. Empty gaps count, since a task of no length fits between two that touch.
 */
export class Timeline {
  /** The end of the last task. */
  private end = 0;
  /** Each gap's start and end in turn. Plain numbers lie together in memory, which halves the time on large graphs. */
  private readonly blocks: number[][] = [];
  private readonly blockEnds: number[] = [];
  /** The longest gap in each block, and in it or any later one. */
  private readonly longestIn: number[] = [];
  private readonly longestFrom: number[] = [];

  earliestStart(ready: number, duration: number): number {
    const { blocks, longestIn, longestFrom } = this;
    for (let index = this.blockReaching(ready + duration); index < blocks.length; index++) {
      if ((longestFrom[index] as number) < duration) break;
      if ((longestIn[index] as number) < duration) continue;
      const times = blocks[index] as number[];
      for (let at = 0; at < times.length; at += 2) {
        const start = Math.max(times[at] as number, ready);
        if (start + duration <= (times[at + 1] as number)) return start;
      }
    }
    return Math.max(this.end, ready);
  }

  occupy(start: number, end: number): void {
    const isLast = start >= this.end;
    const index = isLast ? Math.max(0, this.blocks.length - 1) : this.blockReaching(end);
    const times = this.blocks[index] ?? [];
    if (isLast) {
      times.push(this.end, start);
      this.end = end;
    } else {
      const gapEnd = times.findIndex((time, at) => at % 2 && time >= end);
      times.splice(gapEnd, 0, start, end);
    }
    if (times.length > 2 * BLOCK_GAPS) {
      for (const list of [this.blockEnds, this.longestIn, this.longestFrom]) list.splice(index + 1, 0, 0);
      this.blocks.splice(index + 1, 0, []);
      this.store(index + 1, times.splice(BLOCK_GAPS));
    }
    this.store(index, times);
  }

  /** The first block with a gap that ends at or after the time. */
  private blockReaching(time: number): number {
    let low = 0;
    let high = this.blockEnds.length;
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((this.blockEnds[middle] as number) < time) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  private store(index: number, times: number[]): void {
    const { longestIn, longestFrom } = this;
    let longest = 0;
    for (let at = 0; at < times.length; at += 2) {
      // Rounded up, so that no block is passed over for a task that just fits.
      longest = Math.max(longest, (times[at + 1] as number) * (1 + 2 * Number.EPSILON) - (times[at] as number));
    }
    this.blocks[index] = times;
    this.blockEnds[index] = times[times.length - 1] as number;
    longestIn[index] = longest;
    for (let at = index; at >= 0; at--) {
      const from = Math.max(longestIn[at] as number, at + 1 < longestFrom.length ? (longestFrom[at + 1] as number) : 0);
      if (at < index && from === longestFrom[at]) break;
      longestFrom[at] = from;
    }
  }
}
