// What a job faces at a resource, and when it would start if all went as predicted. Times are seconds.

export interface Work {
  cpus: number;
  limitSeconds: number;
  /** From its owner's earlier jobs. Never its true run time. */
  predictedSeconds: number;
  /** For how long it has run, or waited. */
  ageSeconds: number;
}

export interface Outlook {
  cpus: number;
  running: Work[];
  /** Both in the order of service. */
  ahead: Work[];
  behind: Work[];
  job: Work;
}

/** The part of the queue that is replayed, so that a forecast's cost does not grow with it. */
export const WINDOW = { ahead: 150, behind: 30 };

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
export function replay({ cpus, running, ahead, behind, job }: Outlook): number {
  const busy = running.map(
    (work): Busy => ({ cpus: work.cpus, end: remainingSeconds(work), limit: work.limitSeconds - work.ageSeconds }),
  );
  let free = busy.reduce((left, work) => left - work.cpus, cpus);
  let queue = [...ahead.slice(0, WINDOW.ahead), job, ...behind.slice(0, WINDOW.behind)];
  let now = 0;
  for (;;) {
    const left: Work[] = [];
    let reserved: { at: number; spare: number } | undefined;
    for (const work of queue) {
      const limit = now + work.limitSeconds;
      const outlasts = reserved !== undefined && limit > reserved.at;
      if (work.cpus > free || (reserved && outlasts && work.cpus > reserved.spare)) {
        left.push(work);
        if (free > 0) reserved ??= reservation(work, free, busy);
        continue;
      }
      if (work === job) return now;
      if (reserved && outlasts) reserved.spare -= work.cpus;
      free -= work.cpus;
      busy.push({ cpus: work.cpus, end: now + work.predictedSeconds, limit });
    }
    // With nodes down, there may be no room even when all else has ended.
    if (!busy.length) return now;
    const next = busy.reduce((first, work) => (work.end < first.end ? work : first));
    busy.splice(busy.indexOf(next), 1);
    [now, free, queue] = [next.end, free + next.cpus, left];
  }
}

function reservation({ cpus }: Work, free: number, busy: Busy[]): { at: number; spare: number } {
  let [at, spare] = [Infinity, free - cpus];
  for (const work of busy.sort((a, b) => a.limit - b.limit)) {
    if (work.limit > at) break;
    spare += work.cpus;
    if (spare >= 0) at = work.limit;
  }
  return { at, spare };
}
