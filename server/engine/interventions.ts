// What can be done to a job that runs. Each is recorded here, and carried out at the resource afterwards.
import { leavingSeconds } from '../model/checkpoint';
import { isPreemptible } from '../model/job';
import { type AttemptRecord, type JobRecord, type Stop, workOf } from '../store/records';
import type { Context } from './context';

export const isUnderWay = ({ phase, job }: AttemptRecord): boolean =>
  (phase === 'running' || phase === 'suspended') && !job.progress.stop;

/** Takes a job off its resource, after a checkpoint if it can make one. False for a job that must be left alone. */
export function evict({ attempts }: Context, attempt: AttemptRecord, next: Stop['next'], message: string): boolean {
  const { spec } = workOf(attempt.job);
  if (!isPreemptible(spec) || !isUnderWay(attempt)) return false;
  const until = spec.checkpoint && Date.now() + leavingSeconds(spec.checkpoint) * 1000;
  attempts.stop(attempt, { cause: 'preempted', message }, false, { next, until });
  return true;
}

/** A person's suspension replaces a rule's, and only a person lifts it. */
export function suspend({ attempts, queue }: Context, attempt: AttemptRecord, by: string, rule?: string): void {
  const { job } = attempt;
  if (!isUnderWay(attempt)) return;
  job.progress.suspension = { by, rule };
  job.reason = `Being suspended by ${by}.`;
  queue.save(job);
  attempts.emit('instructed', attempt);
}

export function resume({ attempts, queue }: Context, attempt: AttemptRecord, by: string): void {
  const { job } = attempt;
  if (!isUnderWay(attempt)) return;
  if (job.progress.suspension) {
    job.progress.suspension = { by, isLifted: true };
    job.reason = `Being resumed by ${by}.`;
    queue.save(job);
    attempts.emit('instructed', attempt);
  } else queue.save(job, job.state, `${by} cannot resume it, since ${attempt.launch.resource} suspended it.`);
}

function migrate(context: Context, attempt: AttemptRecord, by: string): void {
  const { job } = attempt;
  if (isPreemptible(workOf(job).spec)) evict(context, attempt, 'migrate', `Migrated by ${by}.`);
  else context.queue.save(job, job.state, `${by} cannot migrate it: it has no checkpoint, and no "rerun: true".`);
}

export function intervene(
  context: Context,
  kind: 'suspend' | 'resume' | 'migrate',
  jobs: JobRecord[],
  by: string,
): void {
  for (const { attempt } of jobs) if (attempt) ({ suspend, resume, migrate })[kind](context, attempt, by);
}
