// A thread of the leader, so that a long computation does not cost it the lease. An error here ends the process.
import { setTimeout as sleep } from 'node:timers/promises';
import { parentPort, workerData } from 'node:worker_threads';
import { BEAT_MILLISECONDS, openHeartbeat } from '../store/heartbeat';

/** An engine that has not been heard of for this many beats is stuck, and is left to be replaced. */
const MOST_UNBACKED_BEATS = 120;

const beat = await openHeartbeat(workerData.url, workerData.epoch);
let unbacked = 0;
parentPort?.on('message', () => (unbacked = 0));
for (;;) {
  if (unbacked++ < MOST_UNBACKED_BEATS) await beat();
  await sleep(BEAT_MILLISECONDS);
}
