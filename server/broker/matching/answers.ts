import { type Ad, Allowance, type Expression, evaluate, isTrue, rankOf, type Value } from '../../classad';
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

/** Puts one subject to the machines, for one group of jobs. */
export class Examiner {
  private readonly options: { now: number; allowance: Allowance };
  readonly policy: Policy | undefined;

  constructor(
    private readonly subject: Subject,
    private readonly job: Ad,
    readonly column: Column,
    readonly shared: Shared,
    now: number,
  ) {
    this.options = { now, allowance: new Allowance() };
    this.policy = subject instanceof Policy ? subject : undefined;
    shared.bytes += 1000;
  }

  /** From 1. The subject has one value for all machines of a class. */
  classOf(row: number): number {
    const { partition, classes } = this.column;
    classes[row] ||= partition.classOf(this.shared.machines[row] as Ad, this.policy?.expressions.get(row)) + 1;
    return classes[row] as number;
  }

  valueAt(row: number): Value {
    const { policy, job, options } = this;
    const machine = this.shared.machines[row] as Ad;
    if (policy) return evaluate(policy.expressions.get(row) as Expression, machine, job, options);
    return evaluate(this.subject as Expression, job, machine, options);
  }

  /** A table by class with the same entries, and room for all classes so far and then some. */
  enlarged<Table extends Uint8Array | Float64Array>(table: Table, make: (length: number) => Table): Table {
    const larger = make(Math.max(this.column.partition.size + 1, 2 * table.length));
    larger.set(table);
    this.shared.bytes += larger.byteLength - table.byteLength;
    return larger;
  }
}

const [UNKNOWN, HOLDS, FAILS] = [0, 1, 2];
const noVerdicts = (length: number): Uint8Array => new Uint8Array(length);
const noScores = (length: number): Float64Array => new Float64Array(length).fill(Number.NaN);
const [NO_VERDICTS, NO_SCORES] = [noVerdicts(1), noScores(1)];

/** For which machines a clause holds. It is evaluated when needed, once for each class. */
export class Verdicts {
  /** How many changes of machines have been taken into account. */
  private seen: number;
  private byClass = NO_VERDICTS;
  /** Two words for each 32 rows: those that have been tested, and those that failed. */
  private readonly bits: Int32Array;

  constructor(private readonly examiner: Examiner) {
    this.seen = examiner.shared.changes.length;
    this.bits = new Int32Array(examiner.column.classes.length >> 4);
    examiner.shared.bytes += this.bits.byteLength;
  }

  /** Takes out the machines for which the clause does not hold. Returns whether any are left. */
  filter({ words }: Rows): boolean {
    this.forgetChanged();
    const concerned = this.examiner.policy?.rows.words ?? words;
    const { bits } = this;
    let left = 0;
    for (let at = 0; at < words.length; at++) {
      let word = words[at] as number;
      if (word && at < concerned.length) {
        const untested = word & (concerned[at] as number) & ~(bits[2 * at] as number);
        if (untested) this.test(at, untested);
        word &= ~(bits[2 * at + 1] as number);
        words[at] = word;
      }
      left |= word;
    }
    return left !== 0;
  }

  private test(at: number, untested: number): void {
    const { examiner, bits } = this;
    let failed = 0;
    for (let rest = untested; rest; rest &= rest - 1) {
      const row = lowestRow(at, rest);
      const index = examiner.classOf(row);
      if (index >= this.byClass.length) this.byClass = examiner.enlarged(this.byClass, noVerdicts);
      if (this.byClass[index] === UNKNOWN) this.byClass[index] = isTrue(examiner.valueAt(row)) ? HOLDS : FAILS;
      if (this.byClass[index] === FAILS) failed |= rest & -rest;
    }
    bits[2 * at] = (bits[2 * at] as number) | untested;
    bits[2 * at + 1] = (bits[2 * at + 1] as number) | failed;
  }

  private forgetChanged(): void {
    const { bits } = this;
    for (const { changes } = this.examiner.shared; this.seen < changes.length; this.seen++) {
      const row = changes[this.seen] as number;
      const at = 2 * (row >> 5);
      bits[at] = (bits[at] as number) & ~(1 << row);
      bits[at + 1] = (bits[at + 1] as number) & ~(1 << row);
    }
  }
}

/** What a rank gives each machine. It is evaluated when needed, once for each class. */
export class Scores {
  private readonly classes: Int32Array;
  /** NaN until it is needed. */
  private byClass = NO_SCORES;

  constructor(private readonly examiner: Examiner) {
    this.classes = examiner.column.classes;
  }

  /** Zero for a machine that the policy does not concern. */
  at(row: number): number {
    const index = this.classes[row] as number;
    const score = index < this.byClass.length ? (this.byClass[index] as number) : Number.NaN;
    return Number.isNaN(score) ? this.compute(row) : score;
  }

  private compute(row: number): number {
    const { examiner } = this;
    if (examiner.policy && !examiner.policy.rows.has(row)) return 0;
    const index = examiner.classOf(row);
    if (index >= this.byClass.length) this.byClass = examiner.enlarged(this.byClass, noScores);
    if (Number.isNaN(this.byClass[index])) this.byClass[index] = rankOf(examiner.valueAt(row));
    return this.byClass[index] as number;
  }
}
