// Chooses the leader among engines that share a PostgreSQL database. No two machines' clocks are ever compared.
import { setTimeout as sleep } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import type { Database } from '../store/database';
import { BEAT_MILLISECONDS } from '../store/heartbeat';
import { currentLease, type Holder, hasAttemptsOn, type LeaseView, succeed } from '../store/lease';

const TAKE_OVER_MILLISECONDS = 5000;

/** Resolves with the epoch once this engine leads. `onLeader` is called at each sign of life from another. */
export async function standBy(
  db: Database,
  self: Required<Holder>,
  onLeader: (lease: LeaseView) => void,
): Promise<number> {
  let last: LeaseView | undefined;
  let changedAt = 0;
  for (;;) {
    const lease = await currentLease(db);
    const hasChanged = lease?.epoch !== last?.epoch || lease?.beats !== last?.beats;
    if (hasChanged) changedAt = performance.now();
    const isVacant =
      !lease?.url || lease.server === self.server || performance.now() - changedAt > TAKE_OVER_MILLISECONDS;
    if (!isVacant && hasChanged && last) onLeader(lease);
    if (isVacant || (hasChanged && (await isNeededHere(db, self.host, lease.host)))) {
      const epoch = await succeed(db, lease?.epoch ?? 0, self);
      if (epoch) return epoch;
    }
    last = lease;
    await sleep(BEAT_MILLISECONDS);
  }
}

/** Jobs on a server's own machine can be followed only from there, so the lead goes back to them. */
async function isNeededHere(db: Database, host: string, leadingHost: string): Promise<boolean> {
  return host !== leadingHost && (await hasAttemptsOn(db, host)) && !(await hasAttemptsOn(db, leadingHost));
}

/** Keeps the standbys waiting. Losing the lease or the database is an uncaught error. */
export function startHeartbeat(url: string, epoch: number): Worker {
  const thread = new Worker(new URL('./heartbeat.js', import.meta.url), { workerData: { url, epoch } });
  setInterval(() => thread.postMessage('alive'), 10 * BEAT_MILLISECONDS).unref();
  return thread;
}
