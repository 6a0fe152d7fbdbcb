// Holds the jobs to the owner's policy and to the lease, once a second.
import { messageOf } from '../model/errors';
import type { Attributes } from '../model/survey';
import { type Job, tasksOf } from './job';
import type { Policy } from './policy';
import type { Parts, Work } from './work';

/** A job that is only just starting may have no process to freeze yet. */
const STARTING_MILLISECONDS = 5000;

export function applyPolicy(work: Work, policy: Policy, machine: Attributes): void {
  const now = Date.now();
  const secondsSince = (at: number): number => Math.floor((now - at) / 1000);
  const evicted: Job[] = [];
  for (const job of work.running) {
    if (job.isStopping) continue;
    const { startedAt = now, suspendedAt } = job;
    const ruling = policy.rule(
      machine,
      job.batch.ad,
      secondsSince(startedAt),
      suspendedAt && secondsSince(suspendedAt),
    );
    if (ruling === 'evict') evicted.push(job);
    else job.suspendedAt = ruling === 'suspend' ? (suspendedAt ?? now) : undefined;
    if (job.suspendedAt !== suspendedAt) work.emit('news');
  }
  work.stop(evicted, "Evicted by the policy of the machine's owner.");
  const closed = policy.closed(machine);
  if (closed) work.giveBack(work.jobs.values(), `The machine gave it back. ${closed}`);
}

/** Freezes and thaws processes until they are as wanted. What fails is tried again at the next call. */
export async function applyFreezes({ running }: Work, { lease, workplace, say }: Parts): Promise<void> {
  const { hasLapsed } = lease;
  const jobs = [...running].filter(({ isForgotten }) => !isForgotten);
  const mustFreeze = ({ isStopping, suspendedAt, isPausedByUser }: Job): boolean =>
    hasLapsed || (!isStopping && Boolean(suspendedAt || isPausedByUser));
  const isStarting = ({ startedAt = 0 }: Job): boolean => Date.now() - startedAt < STARTING_MILLISECONDS;
  const freezing = jobs.filter((job) => mustFreeze(job) && (!job.isFrozen || isStarting(job)));
  const thawing = jobs.filter((job) => !mustFreeze(job) && job.isFrozen);
  try {
    await workplace.signal(tasksOf(freezing), 'freeze');
    for (const job of freezing) job.isFrozen = true;
    await workplace.signal(tasksOf(thawing), 'thaw');
    for (const job of thawing) job.isFrozen = false;
    if (hasLapsed && lease.hasLapsed) lease.keepFrozen();
  } catch (error) {
    say(`Cannot suspend or resume a job: ${messageOf(error)}`);
  }
}
