interface Gap {
  readonly start: number;
  end: number;
}

interface Block {
  readonly gaps: Gap[];
  end: number;
  longest: number;
}

const BLOCK_GAPS = 64;

/** The index of the first item that ends at or after the time. */
export function firstReaching(items: readonly { end: number }[], time: number): number {
  let low = 0;
  let high = items.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((items[middle] as Gap).end < time) low = middle + 1;
    else high = middle;
  }
  return low;
}

function blockOf(gaps: Gap[]): Block {
  let longest = 0;
  // Rounded up, so that no block is passed over for a task that just fits.
  for (const { start, end } of gaps) longest = Math.max(longest, end * (1 + 2 * Number.EPSILON) - start);
  return { gaps, end: gaps.at(-1)?.end ?? 0, longest };
}

/**
 * When a machine is idle. The gaps are kept in blocks, so that a search can pass over many short ones at once.
 * Empty gaps count, since a task of no length fits between two that touch.
 */
export class Timeline {
  private readonly blocks = [blockOf([{ start: 0, end: Infinity }])];

  earliestStart(ready: number, duration: number): number {
    const due = ready + duration;
    for (let index = firstReaching(this.blocks, due); ; index++) {
      const { gaps, longest } = this.blocks[index] as Block;
      if (longest < duration) continue;
      for (let next = firstReaching(gaps, due); next < gaps.length; next++) {
        const gap = gaps[next] as Gap;
        const start = Math.max(gap.start, ready);
        if (start + duration <= gap.end) return start;
      }
    }
  }

  occupy(start: number, end: number): void {
    const index = firstReaching(this.blocks, end);
    const { gaps } = this.blocks[index] as Block;
    const position = firstReaching(gaps, end);
    const gap = gaps[position] as Gap;
    gaps.splice(position + 1, 0, { start: end, end: gap.end });
    gap.end = start;
    if (gaps.length > BLOCK_GAPS) this.blocks.splice(index + 1, 0, blockOf(gaps.splice(BLOCK_GAPS / 2)));
    this.blocks[index] = blockOf(gaps);
  }
}
