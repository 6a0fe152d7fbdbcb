// The order in which queued jobs are served. A user's priority falls with each job that is placed.
import TinyQueue from 'tinyqueue';
import type { Grid } from './grid';
import type { Batch, Entry, Line } from './ledger';

interface Cursor {
  line: Line;
  at: number;
  job: Entry;
  total: number;
}

const topOfAll = ({ top }: Entry): number => (top?.ofAll ? top.at + 1 : 0);
const inTurn = (a: Entry, b: Entry): number =>
  a.submission - b.submission || (a.task?.order ?? 0) - (b.task?.order ?? 0);

/** Within a line all that differs between jobs is their own. */
function withinLine({ first: a }: Batch, { first: b }: Batch): number {
  const ordering = a.shape.queue?.ordering ?? 'tickets';
  return (
    topOfAll(b) - topOfAll(a) ||
    (b.top?.at ?? -1) - (a.top?.at ?? -1) ||
    (ordering === 'fifo' ? 0 : (b.spec.priority ?? 0) - (a.spec.priority ?? 0)) ||
    (ordering === 'tickets' ? (a.spec.deadline ?? Infinity) - (b.spec.deadline ?? Infinity) : 0) ||
    inTurn(a, b)
  );
}

const betweenLines = (a: Cursor, b: Cursor): number =>
  topOfAll(b.job) - topOfAll(a.job) || b.total - a.total || inTurn(a.job, b.job);

function tidy(line: Line): Line {
  if (line.batches.length > line.live) line.batches = line.batches.filter(({ jobs }) => jobs.size);
  if (!line.isSorted) line.batches.sort(withinLine);
  line.isSorted = true;
  return line;
}

/** The first wanted batch of each line. */
export function heads(grid: Grid, isWanted: (job: Entry) => boolean = () => true): Batch[] {
  return [...grid.ledger.lines.values()].flatMap(
    (line) => tidy(line).batches.find(({ first }) => isWanted(first)) ?? [],
  );
}

/**
 * Yields the best batch that is still hopeful, again and again, with the number of its jobs that may go before the
 * order is looked at anew. The caller must place some of them, or make the batch hopeless.
 */
export function* inOrder(grid: Grid, isHopeful: (batch: Batch) => boolean): Generator<[Batch, number]> {
  const { ledger, now } = grid;
  const advance = (line: Line, from: number): Cursor | undefined => {
    for (let at = from; at < line.batches.length; at++) {
      const batch = line.batches[at] as Batch;
      if (isHopeful(batch))
        return { line, at, job: batch.first, total: ledger.shares.priority(batch.first, now).total };
    }
    return undefined;
  };
  const heap = new TinyQueue(
    [...ledger.lines.values()].flatMap((line) => advance(tidy(line), 0) ?? []),
    betweenLines,
  );

  for (let stale = heap.pop(); stale; stale = heap.pop()) {
    const cursor = advance(stale.line, stale.at);
    if (!cursor) continue;
    const next = heap.peek();
    if (!next || betweenLines(cursor, next) <= 0) {
      // Steps grow with what the user has, so that shares are kept to an eighth in few steps.
      const step = Math.ceil((cursor.job.account.placedCpus + 1) / 8 / cursor.job.spec.cpus);
      yield [cursor.line.batches[cursor.at] as Batch, next ? step : Infinity];
    }
    heap.push(cursor);
  }
}
