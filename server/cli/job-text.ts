import { CAUSE_LABELS, JOB_STATES } from '../model/states';
import type { JobRow } from '../model/views';
import { facts, localTime } from './output';

/** "running", or for an array "running (3 queued, 2 running)". */
export function stateText({ state, isArray, counts }: JobRow): string {
  const each = JOB_STATES.filter((one) => counts[one]).map((one) => `${counts[one]} ${one}`);
  return isArray ? `${state} (${each.join(', ')})` : state;
}

export function describeJob(job: JobRow): string {
  return facts({
    Job: job.id,
    Name: job.name,
    Owner: job.owner.name,
    State: stateText(job),
    Reason: job.reason ?? (job.cause && CAUSE_LABELS[job.cause]),
    'Exit code': job.exitCode,
    Resource: job.resource,
    Attempts: job.attemptCount > 1 ? job.attemptCount : undefined,
    Submitted: localTime(job.submittedAt),
    Started: localTime(job.startedAt),
    Ended: localTime(job.endedAt),
  });
}
