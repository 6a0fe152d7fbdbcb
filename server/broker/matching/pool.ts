import type { Ad } from '../../classad';
import type { Verdicts } from './answers';
import { bestPassing, scoreOf } from './best';
import { clausesOf } from './clauses';
import { Definitions } from './definitions';
import type { JobGroup, Lens } from './lens';
import { Memo, type Question } from './memo';
import { obtain } from './obtain';
import { Policies } from './policies';
import { Rows } from './rows';

export interface Offer<Id> {
  id: Id;
  /** The job's Rank of the machine. */
  rank: number;
  /** The machine's Rank of the job. */
  machineRank: number;
}

export interface Search<Id> {
  /** Only the best so many. */
  limit?: number;
  /** Only these machines. */
  among?: Iterable<Id>;
  /** Also the machines that are kept for this user. */
  user?: string;
}

/** Past this novelty, a clause is put only to the best machines, since other jobs gain little from its answers. */
const NOVEL = 0.25;
const MATCHING_KEYS = ['requirements', 'constraint', 'rank', 'jobprio'];

/** Machine ads, indexed to answer which of them match a job. Each machine has a row in the index. */
export class Pool<Id> {
  /** Changes when machines begin to look at more of a job, which may divide the groups. */
  version = 0;
  private readonly rows = new Map<Id, number>();
  private readonly ids: Id[] = [];
  private readonly ads: Ad[] = [];
  private readonly vacant: number[] = [];
  /** By row. */
  private readonly keepers: (string | undefined)[] = [];
  private readonly byKeeper = new Map<string | undefined, Rows>();
  private readonly definitions = new Definitions();
  private readonly requirements = new Policies();
  private readonly ranks = new Policies();
  private cached: { memo: Memo; lens: Lens } | undefined;

  /** Past `memoBytes`, what has been remembered is dropped, and worked out again when it is needed. */
  constructor(private readonly memoBytes: number = 128 * 2 ** 20) {}

  get size(): number {
    return this.rows.size;
  }

  keys(): Iterable<Id> {
    return this.rows.keys();
  }

  has(id: Id): boolean {
    return this.rows.has(id);
  }

  /** Adds a machine, or replaces its ad. With a `keeper`, it is there only for that user's searches. */
  set(id: Id, ad: Ad, keeper?: string): void {
    this.delete(id);
    const row = this.takeRow();
    this.rows.set(id, row);
    this.ids[row] = id;
    this.ads[row] = ad;
    this.keepers[row] = keeper;
    this.keptFor(keeper).add(row);
    for (const clause of clausesOf(ad)) this.requirements.add(row, clause);
    const rank = ad.get('rank');
    if (rank) this.ranks.add(row, rank);
    const readsMore = this.definitions.learn(ad);
    if (readsMore) this.version++;
    const memo = this.cached?.memo;
    if (memo && !readsMore && row < memo.capacity && memo.bytes <= this.memoBytes) memo.forget(row);
    else this.cached = undefined;
  }

  delete(id: Id): void {
    const row = this.rows.get(id);
    if (row === undefined) return;
    this.rows.delete(id);
    this.vacant.push(row);
    this.keptFor(this.keepers[row]).delete(row);
  }

  /** Jobs that get the same group have the same matches, ranks and priority, until `version` changes. */
  groupOf(job: Ad): JobGroup {
    return this.index().lens.groupOf(job);
  }

  /** The machines that accept the job and that it accepts: by the job's Rank, and then by the machine's. */
  matches(job: Ad, now: number, { limit = this.size, among, user }: Search<Id> = {}): Offer<Id>[] {
    const { memo } = this.index();
    const answers = <Answers>(question: Question<Answers>): Answers => memo.answers(question, job, now);
    const rows = among ? this.rowsOf(among, user) : this.rowsFor(user);
    const novel: Question<Verdicts>[] = [];
    for (const clause of memo.clauses([...clausesOf(job), ...this.requirements.all()])) {
      if (clause.novelty > NOVEL) novel.push(clause);
      else if (!answers(clause).filter(rows)) return [];
    }
    const rank = job.get('rank');
    const byJob = memo.ranks(rank ? [rank] : []).map(answers);
    const byMachine = memo.ranks(this.ranks.all()).map(answers);
    return bestPassing(limit, rows, [byJob, byMachine], (some) => novel.every((clause) => answers(clause).filter(some)))
      .map((row) => ({ id: this.ids[row] as Id, rank: scoreOf(byJob, row), machineRank: scoreOf(byMachine, row) }))
      .sort((a, b) => b.rank - a.rank || b.machineRank - a.machineRank);
  }

  private index(): { memo: Memo; lens: Lens } {
    if (!this.cached || this.cached.memo.bytes > this.memoBytes) {
      // A little room to grow, so that machines that join one by one do not each empty the memo.
      const memo = new Memo(this.ads, 32 * Math.ceil(1 + (1.1 * this.ads.length) / 32), this.definitions);
      this.cached = { memo, lens: memo.lenses.on(MATCHING_KEYS) };
    }
    return this.cached;
  }

  private takeRow(): number {
    const row = this.vacant.pop();
    if (row === undefined) return this.ads.length;
    this.requirements.remove(row);
    this.ranks.remove(row);
    return row;
  }

  private keptFor(keeper: string | undefined): Rows {
    return obtain(this.byKeeper, keeper, () => new Rows());
  }

  private rowsFor(user: string | undefined): Rows {
    const rows = this.keptFor(undefined).copy();
    if (user) rows.addAll(this.keptFor(user));
    return rows;
  }

  private rowsOf(ids: Iterable<Id>, user: string | undefined): Rows {
    const rows = new Rows();
    for (const id of ids) {
      const row = this.rows.get(id);
      if (row !== undefined && (this.keepers[row] ?? user) === user) rows.add(row);
    }
    return rows;
  }
}
