import type { Ad, Expression } from '../../classad';
import { clausesOf } from './clauses';
import { highest } from './highest';
import { Definitions, type JobGroup, type Lens } from './lens';
import { Memo, RANK, TRUTH } from './memo';
import { Policies, type Policy } from './policies';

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
}

/** Past this, what has been remembered is dropped and worked out again when needed. */
const MEMO_BYTES = 128 * 2 ** 20;
const MATCHING_KEYS = ['requirements', 'constraint', 'rank', 'jobprio'];

/** Machine ads, indexed to answer which of them match a job. Each machine has a row in the index. */
export class Pool<Id> {
  /** Changes when machines begin to look at more of a job, which may divide the groups. */
  version = 0;
  private readonly rows = new Map<Id, number>();
  private readonly ids: Id[] = [];
  private readonly ads: Ad[] = [];
  private readonly vacant: number[] = [];
  /** 1 for each row that is in use. */
  private occupied = new Uint8Array(64);
  private readonly definitions = new Definitions();
  private readonly requirements = new Policies();
  private readonly ranks = new Policies();
  private cached: { memo: Memo; lens: Lens } | undefined;

  get size(): number {
    return this.rows.size;
  }

  /** Adds a machine, or replaces its ad. */
  set(id: Id, ad: Ad): void {
    this.delete(id);
    const row = this.vacant.pop() ?? this.newRow();
    this.rows.set(id, row);
    this.ids[row] = id;
    this.ads[row] = ad;
    this.occupied[row] = 1;
    for (const clause of clausesOf(ad)) this.requirements.add(row, clause);
    const rank = ad.get('rank');
    if (rank) this.ranks.add(row, rank);
    if (this.definitions.learn(ad)) {
      this.version++;
      this.cached = undefined;
    }
    this.cached?.memo.forget(row);
  }

  delete(id: Id): void {
    const row = this.rows.get(id);
    if (row === undefined) return;
    this.rows.delete(id);
    this.vacant.push(row);
    this.occupied[row] = 0;
    this.requirements.remove(row);
    this.ranks.remove(row);
  }

  /** Jobs that get the same group have the same matches, ranks and priority, until `version` changes. */
  groupOf(job: Ad): JobGroup {
    return this.index().lens.groupOf(job);
  }

  /** The machines that accept the job and that it accepts: by the job's Rank, and then by the machine's. */
  matches(job: Ad, now: number, { limit = this.size, among }: Search<Id> = {}): Offer<Id>[] {
    const { memo } = this.index();
    const score = (subjects: Iterable<Expression | Policy>, rows: Int32Array): Float64Array => {
      const sums = new Float64Array(rows.length);
      for (const subject of subjects) memo.probe(subject, RANK, job, now).addTo(sums, rows);
      return sums;
    };
    const rows = among ? this.rowsOf(among) : this.allRows();
    let count = rows.length;
    for (const subject of [...clausesOf(job), ...this.requirements.all()]) {
      count = memo.probe(subject, TRUTH, job, now).filter(rows, count);
      if (!count) return [];
    }
    const rank = job.get('rank');
    const [finalists, ranks] = leading(
      limit,
      rows.subarray(0, count),
      score(rank ? [rank] : [], rows.subarray(0, count)),
    );
    const machineRanks = score(this.ranks.all(), finalists);
    return highest(limit, ranks, machineRanks).map((at) => ({
      id: this.ids[finalists[at] as number] as Id,
      rank: ranks[at] as number,
      machineRank: machineRanks[at] as number,
    }));
  }

  private index(): { memo: Memo; lens: Lens } {
    if (!this.cached || this.cached.memo.bytes > MEMO_BYTES) {
      const memo = new Memo(this.ads, this.occupied.length, this.definitions);
      this.cached = { memo, lens: memo.lenses.on(MATCHING_KEYS) };
    }
    return this.cached;
  }

  private newRow(): number {
    if (this.ads.length === this.occupied.length) {
      const larger = new Uint8Array(2 * this.occupied.length);
      larger.set(this.occupied);
      this.occupied = larger;
      this.cached = undefined;
    }
    return this.ads.length;
  }

  private allRows(): Int32Array {
    const rows = new Int32Array(this.size);
    for (let row = 0, count = 0; count < rows.length; row++) {
      rows[count] = row;
      count += this.occupied[row] as number;
    }
    return rows;
  }

  private rowsOf(ids: Iterable<Id>): Int32Array {
    return Int32Array.from([...ids].flatMap((id) => this.rows.get(id) ?? []));
  }
}

/** The rows that may be among the best `count` once ties are broken, and their ranks. Reuses both arrays. */
function leading(count: number, rows: Int32Array, ranks: Float64Array): [Int32Array, Float64Array] {
  const least = ranks[highest(count, ranks).at(-1) ?? 0] as number;
  let kept = 0;
  for (let at = 0; at < rows.length; at++) {
    if ((ranks[at] as number) < least) continue;
    rows[kept] = rows[at] as number;
    ranks[kept++] = ranks[at] as number;
  }
  return [rows.subarray(0, kept), ranks.subarray(0, kept)];
}
