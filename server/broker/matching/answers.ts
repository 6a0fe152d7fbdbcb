import { type Ad, Allowance, type Expression, evaluate, type Value } from '../../classad';
import type { Partition } from './partition';
import { Policy } from './policies';
import { lowestRow, type Rows } from './rows';

/** What all answers about one pool have in common. */
export interface Shared {
  /** By row. */
  machines: readonly Ad[];
  /** The rows whose machines have changed, in order. */
  changes: number[];
  /** Roughly, of all that is remembered. */
  bytes: number;
}

/** The machines as they look through one lens. */
export interface Column {
  partition: Partition;
  /** By row, the machine's class plus one. Zero until it is needed. */
  classes: Int32Array;
}

/** A job's expression, or a policy of the machines. */
export type Subject = Expression | Policy;

/** What one subject gives for one group of jobs. It is evaluated when needed, once for each class of machines. */
export class Answers {
  /** How many changes of machines have been taken into account. */
  private seen: number;
  /** By class; NaN until it is needed. */
  private values: Float64Array;
  /** Bits by row: whether the subject has been tested, and whether it failed. */
  private readonly tested: Int32Array;
  private readonly failed: Int32Array;
  private readonly options: { now: number; allowance: Allowance };
  private readonly policy: Policy | undefined;

  constructor(
    private readonly subject: Subject,
    private readonly measure: (value: Value) => number,
    private readonly job: Ad,
    private readonly column: Column,
    private readonly shared: Shared,
    readonly now: number,
  ) {
    this.seen = shared.changes.length;
    this.values = unknowns(column.partition.size + 1);
    this.tested = new Int32Array(column.classes.length >> 5);
    this.failed = new Int32Array(this.tested.length);
    this.options = { now, allowance: new Allowance() };
    this.policy = subject instanceof Policy ? subject : undefined;
    shared.bytes += 800 + this.values.byteLength + 2 * this.tested.byteLength;
  }

  /** Takes out the machines for which the subject is zero. Returns whether any are left. */
  filter({ words }: Rows): boolean {
    this.forgetChanged();
    const concerned = this.policy?.rows.words ?? words;
    const { tested, failed } = this;
    let left = 0;
    for (let at = 0; at < words.length; at++) {
      let word = words[at] as number;
      if (word && at < concerned.length) {
        const untested = word & (concerned[at] as number) & ~(tested[at] as number);
        if (untested) this.test(at, untested);
        word &= ~(failed[at] as number);
        words[at] = word;
      }
      left |= word;
    }
    return left !== 0;
  }

  /** Zero for a machine that the policy does not concern. */
  valueAt(row: number): number {
    const value = this.values[this.column.classes[row] as number] ?? Number.NaN;
    return Number.isNaN(value) ? this.compute(row) : value;
  }

  private test(at: number, untested: number): void {
    let failed = this.failed[at] as number;
    for (let bits = untested; bits; bits &= bits - 1) {
      if (!this.valueAt(lowestRow(at, bits))) failed |= bits & -bits;
    }
    this.failed[at] = failed;
    this.tested[at] = (this.tested[at] as number) | untested;
  }

  private forgetChanged(): void {
    for (; this.seen < this.shared.changes.length; this.seen++) {
      const row = this.shared.changes[this.seen] as number;
      this.tested[row >> 5] = (this.tested[row >> 5] as number) & ~(1 << row);
      this.failed[row >> 5] = (this.failed[row >> 5] as number) & ~(1 << row);
    }
  }

  private compute(row: number): number {
    const { policy, job, options } = this;
    if (policy && !policy.rows.has(row)) return 0;
    const { partition, classes } = this.column;
    const machine = this.shared.machines[row] as Ad;
    const own = policy?.expressions.get(row);
    classes[row] ||= partition.classOf(machine, own) + 1;
    const index = classes[row] as number;
    if (index >= this.values.length) this.grow(2 * index);
    if (Number.isNaN(this.values[index])) {
      this.values[index] = this.measure(
        own ? evaluate(own, machine, job, options) : evaluate(this.subject as Expression, job, machine, options),
      );
    }
    return this.values[index] as number;
  }

  private grow(length: number): void {
    const values = unknowns(length);
    values.set(this.values);
    this.shared.bytes += values.byteLength - this.values.byteLength;
    this.values = values;
  }
}

const unknowns = (length: number): Float64Array => new Float64Array(length).fill(Number.NaN);
