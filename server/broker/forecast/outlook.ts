// What a job faces at a resource, and when it would start if all went as predicted. Times are seconds.
import { sum } from '../../model/lists';
import { TYPICAL_SECONDS } from '../queueing/run-times';
import type { Tally } from '../queueing/tally';
import type { Contender, Holder } from '../queueing/types';

export interface Work {
  cpus: number;
  limitSeconds: number;
  /** From its owner's earlier jobs. Never its true run time. */
  predictedSeconds: number;
  /** For how long it has run, or waited. */
  ageSeconds: number;
  /** How long after its reserved start the limit of a job that goes first may end, if that is predicted to end before. */
  slackSeconds?: number;
}

export interface Outlook {
  cpus: number;
  running: Work[];
  /** Both in the order of service. */
  ahead: Work[];
  behind: Work[];
  job: Work;
  /** It lacks something other than cpus, such as memory, so some job must end first. */
  isBlocked?: boolean;
}

/** The part of the queue that is replayed, so that a forecast's cost does not grow with it. */
export const WINDOW = { ahead: 150, behind: 30, running: 150, lookedAt: 600 };

/** `now` is in the broker's milliseconds. */
export function workOf({ spec, kind, place, queuedAt }: Contender, now: number): Work {
  const ageSeconds = Math.max(0, now - (place?.startedAt ?? queuedAt)) / 1000;
  const predictedSeconds = Math.max(1, kind.predictedSeconds);
  // A job without a limit is taken to be at most half done.
  const limitSeconds =
    spec.timeSeconds ?? 2 * Math.max(predictedSeconds, place?.startedAt === undefined ? 0 : ageSeconds);
  return { cpus: spec.cpus, limitSeconds, predictedSeconds, ageSeconds };
}

interface Reservation {
  at: number;
  promisedAt: number;
  /** The cpus that are left over then. */
  spare: number;
}

interface Busy {
  cpus: number;
  end: number;
  limit: number;
}

/** The longer a job has run, the less its prediction says. Past it, half of what its limit leaves is expected. */
export function remainingSeconds({ limitSeconds, predictedSeconds, ageSeconds }: Work): number {
  const left = Math.max(1, limitSeconds - ageSeconds);
  if (ageSeconds >= predictedSeconds) return left / 2;
  return predictedSeconds - ageSeconds + ((limitSeconds - predictedSeconds) * ageSeconds) / limitSeconds / 2;
}

/** The job's wait under backfilling with one reserved start, if no other job arrives. */
export function replay({ cpus, running, ahead, behind, job, isBlocked }: Outlook): number {
  const busy = grouped(running, WINDOW.running);
  let free = busy.reduce((left, work) => left - work.cpus, cpus);
  let queue = [...ahead.slice(0, WINDOW.ahead), job, ...behind.slice(0, WINDOW.behind)];
  const beyondSeconds = sum(ahead.slice(WINDOW.ahead), (work) => work.cpus * work.predictedSeconds) / cpus;
  let now = 0;
  for (;;) {
    const left: Work[] = [];
    let reserved: Reservation | undefined;
    for (const work of queue) {
      const limit = now + work.limitSeconds;
      const end = now + work.predictedSeconds;
      const outlasts = reserved !== undefined && (limit > reserved.promisedAt || end > reserved.at);
      const isInWay = reserved && outlasts && work.cpus > reserved.spare;
      if (work.cpus > free || isInWay || (work === job && isBlocked && !now)) {
        left.push(work);
        if (free > 0) reserved ??= reservation(work, free, busy);
        continue;
      }
      if (work === job) return now && now + beyondSeconds;
      if (reserved && outlasts) reserved.spare -= work.cpus;
      free -= work.cpus;
      busy.push({ cpus: work.cpus, end, limit });
    }
    // With nodes down or a site stalled, there may be no room even when all else has ended.
    if (!busy.length) return now + TYPICAL_SECONDS;
    const next = busy.reduce((first, work) => (work.end < first.end ? work : first));
    busy.splice(busy.indexOf(next), 1);
    [now, free, queue] = [next.end, free + next.cpus, left];
  }
}

/** Jobs that end at about the same time stand as one, where there are too many. */
export function grouped(running: Work[], most: number): Busy[] {
  const all = running
    .map((work) => ({ cpus: work.cpus, end: remainingSeconds(work), limit: work.limitSeconds - work.ageSeconds }))
    .sort((a, b) => a.end - b.end);
  const size = Math.ceil(all.length / most);
  return Array.from({ length: all.length && Math.ceil(all.length / size) }, (_, at) =>
    all
      .slice(at * size, (at + 1) * size)
      .reduce((a, b) => ({ cpus: a.cpus + b.cpus, end: b.end, limit: Math.max(a.limit, b.limit) })),
  );
}

function reservation({ cpus, slackSeconds = 0 }: Work, free: number, busy: Busy[]): Reservation {
  let [at, spare] = [Infinity, free - cpus];
  for (const work of busy.sort((a, b) => a.limit - b.limit)) {
    if (work.limit > at) break;
    spare += work.cpus;
    if (spare >= 0) at = work.limit;
  }
  return { at, promisedAt: at + slackSeconds, spare };
}

/** Queued jobs that nothing tells apart. */
export interface Bunch {
  first: Contender;
  count: number;
}

/** The job's index in a queue that is in the order of service, or else where its priority would put it. */
export function turnIn(
  queue: Pick<Bunch, 'first'>[],
  job: Contender,
  tally: Pick<Tally<Holder>, 'priority'>,
  now: number,
): number {
  const own = queue.findIndex(({ first }) => first.id === job.id);
  const { total } = tally.priority(job, now);
  return own >= 0 ? own : queue.findLastIndex(({ first }) => tally.priority(first, now).total >= total) + 1;
}

/** Splits such a queue at the job. */
export function lineUp(
  job: Contender,
  queue: Bunch[],
  tally: Pick<Tally<Holder>, 'priority' | 'balance'>,
  now: number,
): Pick<Outlook, 'ahead' | 'behind' | 'job'> {
  const turn = turnIn(queue, job, tally, now);
  const queuedWork = (queued: Contender): Work => ({
    ...workOf(queued, now),
    slackSeconds: tally.balance.slackFor(queued) / 1000,
  });
  const spread = (bunches: Bunch[]): Work[] => {
    const works: Work[] = [];
    for (const { first, count } of bunches) {
      const work = queuedWork(first);
      const singles = Math.max(0, Math.min(count, WINDOW.ahead - works.length));
      works.push(...Array<Work>(singles).fill(work));
      const rest = count - singles;
      if (rest)
        works.push({ ...work, limitSeconds: work.limitSeconds * rest, predictedSeconds: work.predictedSeconds * rest });
    }
    return works;
  };
  return {
    ahead: spread(queue.slice(0, turn)),
    behind: spread(queue.slice(turn + Number(queue[turn]?.first.id === job.id))),
    job: queuedWork(job),
  };
}
