// Why a job that is listed as waiting must be taken away from its scheduler.
import type { NativeStatus } from '../model/native';
import type { Outcome } from '../model/states';
import type { AttemptRecord } from '../store/records';

export type Waiting = Extract<NativeStatus, { state: 'pending' | 'held' | 'stuck' }>;

/** What showed, before a query began, that a job had started. Anything learnt since may be newer than the answer. */
export type Start = 'marked' | 'listed' | undefined;

export type Trouble = 'stuck' | 'heldBySite' | 'heldLate' | 'notStarted' | 'requeued';

export function troubleOf(
  { state }: NativeStatus,
  { id, held, job }: AttemptRecord,
  start: Start,
): Trouble | undefined {
  if (state !== 'pending' && state !== 'held') return state === 'stuck' ? state : undefined;
  const isHeldUnasked = state === 'held' && !held;
  // Our own hold may arrive after its release, and then the site is not to blame.
  if (isHeldUnasked && job.progress.heldAttempt !== id) return 'heldBySite';
  // A scheduler calls a job running while it is still trying to start it.
  if (start) return start === 'marked' ? 'requeued' : 'notStarted';
  return isHeldUnasked ? 'heldLate' : undefined;
}

export function remedyFor(
  trouble: Trouble,
  { launch: { resource }, startedAt }: AttemptRecord,
  { reason = 'no reason given' }: Waiting,
): [outcome: Outcome, unlessStarted: boolean] {
  switch (trouble) {
    case 'stuck':
      return [{ cause: 'siteError', message: `${resource} cannot start it: ${reason}` }, startedAt === undefined];
    case 'heldBySite':
      return [{ cause: 'siteError', message: `${resource} held it: ${reason}` }, startedAt === undefined];
    case 'heldLate':
      return [{ cause: 'withdrawn', message: `${resource} still held it after its release.` }, true];
    case 'notStarted':
      return [{ cause: 'withdrawn', message: `${resource} tried to start it, and could not.` }, true];
    case 'requeued':
      return [{ cause: 'preempted', message: `${resource} stopped it and put it back in its queue.` }, false];
  }
}
