// The order in which queued jobs are served. A user's priority falls with each job that is placed.
import TinyQueue from 'tinyqueue';
import type { Tally } from './tally';
import type { Contender, Holder } from './types';

/** Queued jobs that nothing tells apart. */
export interface Batch {
  first: Contender;
  /** Kept by the lines: its own, and the points that order it there. */
  line: Line<this> | undefined;
  points: number;
}

/** One user's batches in one queue and project, whose order among themselves changes seldom. */
export interface Line<B> {
  key: unknown;
  /** May still hold some that have left. */
  batches: B[];
  live: number;
  /** The order holds while the user's history stays at this version, and the same jobs are overdue. */
  version: number;
  newestOverdue: number;
  oldestInTime: number;
  isSorted: boolean;
  /** In a cycle: the batch whose turn it is, and what orders it among the other lines' batches. */
  at: number;
  top: number;
  total: number;
}

/** The step of a cycle that knows where jobs can go. */
export interface Server<B> {
  /** Cheap, since it is asked of every batch. */
  isHopeful(batch: B): boolean;
  /** Must place some of its jobs, at most `most`, or make the batch hopeless. False ends the cycle. */
  serve(batch: B, most: number): boolean;
}

const topOfAll = ({ top }: Contender): number => (top?.ofAll ? top.at + 1 : 0);
const inTurn = (a: Contender, b: Contender): number =>
  a.submission - b.submission || (a.task?.order ?? 0) - (b.task?.order ?? 0);

function withinLine({ first: a, points: pointsOfA }: Batch, { first: b, points: pointsOfB }: Batch): number {
  const { ordering } = a;
  return (
    topOfAll(b) - topOfAll(a) ||
    (b.top?.at ?? -1) - (a.top?.at ?? -1) ||
    (ordering === 'fifo' ? 0 : (b.spec.priority ?? 0) - (a.spec.priority ?? 0)) ||
    (ordering === 'fifo' || ordering === 'priority'
      ? 0
      : (a.spec.deadline ?? Number.MAX_VALUE) - (b.spec.deadline ?? Number.MAX_VALUE)) ||
    pointsOfB - pointsOfA ||
    inTurn(a, b)
  );
}

const turnOf = <B extends Batch>({ batches, at }: Line<B>): B => batches[at] as B;

function betweenLines(a: Line<Batch>, b: Line<Batch>): number {
  return b.top - a.top || b.total - a.total || inTurn(turnOf(a).first, turnOf(b).first);
}

export class Lines<B extends Batch> {
  private readonly lines = new Map<unknown, Line<B>>();

  constructor(private readonly tally: Pick<Tally<Holder>, 'balance' | 'priority'>) {}

  get isEmpty(): boolean {
    return !this.lines.size;
  }

  add(batch: B, key: unknown): void {
    let line = this.lines.get(key);
    if (!line) {
      const { version } = batch.first.kind.history;
      line = {
        key,
        batches: [],
        live: 0,
        version,
        newestOverdue: -Infinity,
        oldestInTime: Infinity,
        isSorted: true,
        at: 0,
        top: 0,
        total: 0,
      };
      this.lines.set(key, line);
    }
    batch.line = line;
    this.weigh(batch, line);
    if (line.live++ && withinLine(line.batches.at(-1) as B, batch) > 0) line.isSorted = false;
    line.batches.push(batch);
  }

  remove(batch: B): void {
    const line = batch.line as Line<B>;
    batch.line = undefined;
    if (!--line.live) this.lines.delete(line.key);
  }

  /** The first wanted batch of each line. */
  heads(isWanted: (batch: B) => boolean = () => true): B[] {
    return [...this.lines.values()].flatMap((line) => this.tidy(line).batches.find(isWanted) ?? []);
  }

  /** The first batches, as they would be served if none took anything. Never call it within a cycle. */
  inOrder(now: number, most: number): B[] {
    const served = new Set<B>();
    this.serveInOrder(
      { isHopeful: (batch) => !served.has(batch), serve: (batch) => served.add(batch).size < most },
      now,
    );
    return [...served];
  }

  /** Under `balanced`, these jobs go in this order before others that are not overdue. It replaces the last such order. */
  follow(jobs: string[]): void {
    this.tally.balance.turns = new Map(jobs.map((id, turn) => [id, turn]));
    for (const line of this.lines.values()) line.version = -1;
  }

  /** Offers the best batch that is still hopeful, again and again. */
  serveInOrder(server: Server<B>, now: number): void {
    const hopeful: Line<B>[] = [];
    for (const line of this.lines.values()) {
      this.tidy(line).at = 0;
      if (this.advance(line, server, now)) hopeful.push(line);
    }
    const heap = new TinyQueue(hopeful, betweenLines);
    for (let line = heap.pop(); line; line = heap.pop()) {
      if (!this.advance(line, server, now)) continue;
      const next = heap.peek();
      if (!next || betweenLines(line, next) <= 0) {
        const batch = turnOf(line);
        // Steps grow with what the user has, so that shares are kept to an eighth in few steps.
        const step = Math.ceil((batch.first.account.placedCpus + 1) / 8 / batch.first.spec.cpus);
        if (!server.serve(batch, next ? step : Infinity)) return;
      }
      heap.push(line);
    }
  }

  private advance(line: Line<B>, server: Server<B>, now: number): boolean {
    for (let { at } = line; at < line.batches.length; at++) {
      const batch = line.batches[at] as B;
      if (!batch.line || !server.isHopeful(batch)) continue;
      line.at = at;
      line.top = topOfAll(batch.first);
      line.total = this.tally.priority(batch.first, now).total;
      return true;
    }
    return false;
  }

  private weigh(batch: B, line: Line<B>): void {
    const { first } = batch;
    const { balance } = this.tally;
    if (first.ordering !== 'balanced') return;
    const isOverdue = balance.isOverdue(first);
    if (isOverdue) line.newestOverdue = Math.max(line.newestOverdue, first.queuedAt);
    else line.oldestInTime = Math.min(line.oldestInTime, first.queuedAt);
    // A workflow's plan orders its tasks.
    batch.points = isOverdue ? Number.MAX_VALUE : first.task ? 0 : balance.sizePoints(first);
  }

  private tidy(line: Line<B>): Line<B> {
    const { batches } = line;
    if (batches.length > line.live) {
      let kept = 0;
      for (const batch of batches) if (batch.line) batches[kept++] = batch;
      batches.length = kept;
    }
    const { ordering, kind } = (batches[0] as B).first;
    const { cutoff } = this.tally.balance;
    const isStale = line.version !== kind.history.version || cutoff <= line.newestOverdue || cutoff > line.oldestInTime;
    if (ordering === 'balanced' && isStale) {
      line.version = kind.history.version;
      line.newestOverdue = -Infinity;
      line.oldestInTime = Infinity;
      line.isSorted = false;
      for (const batch of batches) this.weigh(batch, line);
    }
    if (!line.isSorted && batches.length > 1) batches.sort(withinLine);
    line.isSorted = true;
    return line;
  }
}
