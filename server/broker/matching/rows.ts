/** A set of row numbers, a bit for each, so that one operation covers 32 machines. */
export class Rows {
  /** Words past the end count as zero. */
  constructor(readonly words: number[] = []) {}

  static of(list: readonly number[]): Rows {
    const rows = new Rows();
    for (const row of list) rows.add(row);
    return rows;
  }

  has(row: number): boolean {
    return ((this.words[row >> 5] ?? 0) & (1 << row)) !== 0;
  }

  add(row: number): void {
    while (this.words.length <= row >> 5) this.words.push(0);
    this.words[row >> 5] = (this.words[row >> 5] as number) | (1 << row);
  }

  delete(row: number): void {
    if (this.has(row)) this.words[row >> 5] = (this.words[row >> 5] as number) ^ (1 << row);
  }

  copy(): Rows {
    return new Rows(this.words.slice());
  }

  addAll({ words }: Rows): void {
    for (let at = 0; at < words.length; at++) this.words[at] = (this.words[at] ?? 0) | (words[at] as number);
  }

  list(): number[] {
    const rows: number[] = [];
    for (let at = 0; at < this.words.length; at++) {
      for (let bits = this.words[at] as number; bits; bits &= bits - 1) rows.push(lowestRow(at, bits));
    }
    return rows;
  }
}

/** The row of the lowest bit in the word at some position. */
export function lowestRow(at: number, bits: number): number {
  return at * 32 + 31 - Math.clz32(bits & -bits);
}
