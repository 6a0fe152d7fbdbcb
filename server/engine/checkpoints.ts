// Keeps each job's last good checkpoint, and what the wrappers say of running jobs.
import { type Archive, TROUBLES } from '../model/checkpoint';
import type { Vitals } from '../model/native';
import { formatSize } from '../model/units';
import { removeCheckpoint } from '../store/checkpoints';
import type { AttemptRecord } from '../store/records';
import type { Context } from './context';

export function noteVitals({ queue }: Context, attempt: AttemptRecord, vitals: Vitals): void {
  const { trouble } = vitals;
  const isNews = trouble && trouble.count !== attempt.vitals?.trouble?.count;
  attempt.vitals = vitals;
  if (!isNews) return;
  const fallback = attempt.job.progress.checkpoint || vitals.saved ? ' The last good one is kept.' : '';
  queue.save(attempt.job, attempt.job.state, `No checkpoint was taken: ${TROUBLES[trouble.cause]}.${fallback}`);
}

/** Whether the resource has a later checkpoint than the store. */
export function hasNewCheckpoint({ job, number, vitals }: AttemptRecord, saved: number = vitals?.saved ?? 0): boolean {
  const kept = job.progress.checkpoint;
  return saved > (kept?.attempt === number ? kept.number : 0);
}

/** For an archive that is whole and in the file store. `number` is the wrapper's count from before it was read. */
export function keepCheckpoint(
  context: Context,
  attempt: AttemptRecord,
  { hash, size }: Archive,
  number: number = attempt.vitals?.saved ?? 1,
): void {
  const { job, launch } = attempt;
  const before = job.progress.checkpoint;
  const isNew = before?.hash !== hash;
  const at = isNew ? Date.now() : before.at;
  job.progress.checkpoint = { hash, size, at, attempt: attempt.number, number, resource: launch.resource };
  context.queue.save(job, job.state, isNew ? `Stored a checkpoint of ${formatSize(size)}.` : undefined);
  if (before && isNew) void forgetCheckpoint(context, before);
}

/** Frees the file, once no stored job names it. */
export async function forgetCheckpoint({ db, files, journal, log }: Context, { hash }: Archive): Promise<void> {
  await journal.flush();
  await removeCheckpoint(db, files, hash).catch((error: unknown) => log.warn(error, 'cannot remove a checkpoint'));
}
