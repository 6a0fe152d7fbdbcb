import { type Ad, keysRead, printExpression } from '../../classad';
import { type Column, Examiner, Scores, type Shared, type Subject, Verdicts } from './answers';
import type { Definitions } from './definitions';
import { type JobGroup, type Lens, Lenses } from './lens';
import { obtain } from './obtain';
import { Partition } from './partition';
import { Policy } from './policies';

/** One subject, as it has been asked for all jobs so far. */
export interface Question<Answers> {
  subject: Subject;
  kind: new (examiner: Examiner) => Answers;
  lens: Lens;
  /** The expressions of jobs share their columns. A policy has its own, since its wording differs between machines. */
  columns: Map<JobGroup['keys'], Column>;
  answers: Map<JobGroup, { answers: Answers; askedAt: number }>;
  timesAsked: number;
  /** About the share of times that its answers were new. */
  novelty: number;
}

/** Roughly, of a remembered definition or node of a syntax tree. */
const ENTRY_BYTES = 100;

const isSameSecond = (a: number, b: number): boolean => Math.floor(a / 1000) === Math.floor(b / 1000);

/** All that has been worked out about a pool. It can be dropped at any time. */
export class Memo {
  readonly lenses: Lenses;
  private readonly asClause = new Map<string | Policy, Question<Verdicts>>();
  private readonly asRank = new Map<string | Policy, Question<Scores>>();
  private readonly sharedColumns = new Map<JobGroup['keys'], Column>();
  private readonly columns: Column[] = [];
  private readonly shared: Shared;

  constructor(
    machines: readonly Ad[],
    /** Rows that there is room for: a multiple of 32. */
    readonly capacity: number,
    definitions: Definitions,
  ) {
    this.lenses = new Lenses(definitions);
    this.shared = { machines, changes: [], bytes: 0 };
  }

  get bytes(): number {
    return this.shared.bytes + this.lenses.entries * ENTRY_BYTES;
  }

  /** After the machine in a row has changed. */
  forget(row: number): void {
    for (const column of this.columns) column.classes[row] = 0;
    this.shared.changes.push(row);
    this.shared.bytes += ENTRY_BYTES * (1 + this.columns.length);
  }

  /** Those whose answers most jobs share come first. */
  clauses(clauses: Subject[]): Question<Verdicts>[] {
    return clauses
      .map((clause) => this.question(this.asClause, clause, Verdicts))
      .sort((a, b) => a.novelty - b.novelty);
  }

  ranks(ranks: Subject[]): Question<Scores>[] {
    return ranks.map((rank) => this.question(this.asRank, rank, Scores));
  }

  private question<Answers>(
    asked: Map<string | Policy, Question<Answers>>,
    subject: Subject,
    kind: Question<Answers>['kind'],
  ): Question<Answers> {
    const isPolicy = subject instanceof Policy;
    return obtain(asked, isPolicy ? subject : printExpression(subject), () => {
      this.shared.bytes += ENTRY_BYTES * (isPolicy ? subject.keys.length : subject.size);
      const lens = this.lenses.on(isPolicy ? subject.keys : keysRead(subject));
      const columns = isPolicy ? new Map() : this.sharedColumns;
      return { subject, kind, lens, columns, answers: new Map(), timesAsked: 0, novelty: 1.5 };
    });
  }

  /** For the group of this job. */
  answers<Answers>(question: Question<Answers>, job: Ad, now: number): Answers {
    question.novelty = (question.answers.size + 0.5) / ++question.timesAsked;
    const group = question.lens.groupOf(job);
    const known = question.answers.get(group);
    if (known && (!group.readsClock || isSameSecond(known.askedAt, now))) return known.answers;
    const column = obtain(question.columns, group.keys, this.newColumn);
    const answers = new question.kind(new Examiner(question.subject, job, column, this.shared, now));
    question.answers.set(group, { answers, askedAt: now });
    return answers;
  }

  private readonly newColumn = (keys: readonly string[]): Column => {
    const column = { partition: new Partition(keys), classes: new Int32Array(this.capacity) };
    this.columns.push(column);
    this.shared.bytes += ENTRY_BYTES * this.shared.machines.length;
    return column;
  };
}
