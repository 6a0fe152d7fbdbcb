// Evaluates an expression once for each pair of a group of jobs and a class of machines that it cannot tell apart.
import {
  type Ad,
  Allowance,
  type Expression,
  evaluate,
  isTrue,
  keysRead,
  printExpression,
  rankOf,
  type Value,
} from '../../classad';
import { type Definitions, type JobGroup, type Lens, Lenses } from './lens';
import { Partition } from './partition';
import { Policy } from './policies';

/** How a value counts. */
export interface Measure {
  of(value: Value): number;
  /** For a machine that has no such expression. */
  absent: number;
}

export const TRUTH: Measure = { of: (value) => Number(isTrue(value)), absent: 1 };
export const RANK: Measure = { of: rankOf, absent: 0 };

/** Rough sizes in memory. */
const BYTES = { entry: 300, result: 8, row: 4 };
const UNKNOWN = Number.NaN;

/** The class of each machine through one lens; 0 until it is needed. */
interface Column {
  partition: Partition;
  classes: Int32Array;
}

/** What one expression gives for one group of jobs. */
interface Results {
  column: Column;
  /** By class of machines. */
  values: Float64Array;
  allowance: Allowance;
  second: number;
}

interface Question {
  lens: Lens;
  /** The expressions of a job share their columns; a policy has its own, since its wording differs between machines. */
  columns: Map<Lens, Column>;
  results: Map<JobGroup, Results>;
}

/** One job's expression, or one policy of the machines, ready to be put to any machine. */
export class Probe {
  constructor(
    private readonly results: Results,
    private readonly compute: (row: number) => number,
  ) {}

  /** Moves the rows for which it holds to the front, and returns their number. */
  filter(rows: Int32Array, count: number): number {
    let kept = 0;
    for (let at = 0; at < count; at++) {
      const row = rows[at] as number;
      rows[kept] = row;
      kept += this.valueAt(row) | 0;
    }
    return kept;
  }

  addTo(sums: Float64Array, rows: Int32Array): void {
    for (let at = 0; at < rows.length; at++) sums[at] = (sums[at] as number) + this.valueAt(rows[at] as number);
  }

  private valueAt(row: number): number {
    const { column, values } = this.results;
    const value = values[column.classes[row] as number] as number;
    return Number.isNaN(value) ? this.compute(row) : value;
  }
}

export class Memo {
  readonly lenses: Lenses;
  private readonly questions = new Map<Measure, Map<string | Policy, Question>>();
  private readonly sharedColumns = new Map<Lens, Column>();
  private readonly columns: Column[] = [];
  private used = 0;

  constructor(
    private readonly machines: readonly Ad[],
    /** Rows that there is room for. */
    readonly capacity: number,
    definitions: Definitions,
  ) {
    this.lenses = new Lenses(definitions);
  }

  get bytes(): number {
    return this.used + this.lenses.size * BYTES.entry;
  }

  /** After the machine in a row has changed. */
  forget(row: number): void {
    for (const column of this.columns) column.classes[row] = 0;
  }

  probe(subject: Expression | Policy, measure: Measure, job: Ad, now: number): Probe {
    const results = this.resultsFor(this.question(subject, measure), job, Math.floor(now / 1000));
    const options = { now, allowance: results.allowance };
    return new Probe(results, (row) => {
      const machine = this.machines[row] as Ad;
      const own = subject instanceof Policy ? subject.expressions.get(row) : undefined;
      const index = this.classify(results, row, own);
      if (Number.isNaN(results.values[index])) {
        if (subject instanceof Policy) {
          results.values[index] = own ? measure.of(evaluate(own, machine, job, options)) : measure.absent;
        } else results.values[index] = measure.of(evaluate(subject, job, machine, options));
      }
      return results.values[index] as number;
    });
  }

  private question(subject: Expression | Policy, measure: Measure): Question {
    const questions = obtain(this.questions, measure, () => new Map());
    const isPolicy = subject instanceof Policy;
    return obtain(questions, isPolicy ? subject : printExpression(subject), () => {
      this.used += BYTES.entry * (isPolicy ? 1 : subject.size);
      const lens = this.lenses.on(isPolicy ? subject.keys : keysRead(subject));
      return { lens, columns: isPolicy ? new Map() : this.sharedColumns, results: new Map() };
    });
  }

  private resultsFor(question: Question, job: Ad, second: number): Results {
    const group = question.lens.groupOf(job);
    let results = question.results.get(group);
    if (!results || (group.readsClock && results.second !== second)) {
      const column = obtain(question.columns, group.lens, () => this.newColumn(group.lens));
      results = { column, values: new Float64Array(0), allowance: new Allowance(), second };
      question.results.set(group, results);
      this.used += BYTES.entry;
    }
    this.makeRoom(results);
    return results;
  }

  private newColumn(lens: Lens): Column {
    const column = { partition: new Partition(lens.keys), classes: new Int32Array(this.capacity) };
    this.columns.push(column);
    this.used += BYTES.row * this.capacity;
    return column;
  }

  private classify(results: Results, row: number, own: Expression | undefined): number {
    const { partition, classes } = results.column;
    if (!classes[row]) {
      const before = partition.size;
      classes[row] = partition.classOf(this.machines[row] as Ad, own);
      this.used += BYTES.entry * (partition.size - before);
      this.makeRoom(results);
    }
    return classes[row] as number;
  }

  private makeRoom(results: Results): void {
    const needed = results.column.partition.size + 1;
    if (results.values.length >= needed) return;
    const values = new Float64Array(Math.max(needed, 2 * results.values.length)).fill(UNKNOWN);
    values.set(results.values);
    this.used += BYTES.result * (values.length - results.values.length);
    results.values = values;
  }
}

function obtain<K, V>(map: Map<K, V>, key: K, make: () => V): V {
  let value = map.get(key);
  if (value === undefined) {
    value = make();
    map.set(key, value);
  }
  return value;
}
