// The jobs that have not ended. Every change to one goes through here, to the store and to the broker.
import { EventEmitter } from 'node:events';
import type { Broker } from '../broker/broker';
import type { Demand, Job } from '../broker/types';
import type { Checkpoint } from '../model/checkpoint';
import { isPreemptible, withOverrides } from '../model/job';
import type { JobState, Outcome } from '../model/states';
import type { Journal } from '../store/journal';
import type { JobRecord, Progress, SubmissionRecord } from '../store/records';
import { taskIn, workOf } from '../store/records';

interface QueueEvents {
  changed: [];
  waiting: [SubmissionRecord];
  adopted: [JobRecord];
  ended: [JobRecord];
  /** A job that observes has changed. */
  observation: [JobRecord];
  /** Its job has succeeded. */
  checkpointSpent: [Checkpoint];
}

export function demandOf(job: JobRecord, progress: Progress): Demand {
  const spec = withOverrides(workOf(job).spec, progress.overrides);
  const { avoid = [], left } = progress;
  return { ownerId: job.submission.ownerId, spec, avoid: left ? [...avoid, left.resource] : avoid };
}

/** Whether it waits for other submissions. Of a workflow, only the first tasks do. */
export function isDependent(job: JobRecord): boolean {
  return job.submission.spec.after.length > 0 && !job.progress.unblocked && !taskIn(job)?.after.length;
}

export class Queue extends EventEmitter<QueueEvents> {
  readonly jobs: Map<string, JobRecord> = new Map();
  readonly submissions: Map<number, SubmissionRecord> = new Map();
  /** Those that wait for another resource than the one they left. */
  readonly migrating: Set<JobRecord> = new Set();

  constructor(
    private readonly journal: Journal,
    private readonly broker: Broker,
  ) {
    super();
  }

  /** Takes in a job as the store has it. */
  adopt(job: JobRecord): void {
    job.submission = this.submissions.get(job.submission.id) ?? job.submission;
    this.submissions.set(job.submission.id, job.submission);
    job.submission.jobs.add(job);
    this.jobs.set(job.id, job);
    this.emit('adopted', job);
    this.publish(job);
  }

  /** Records the job as it is now. A message makes an event. */
  save(job: JobRecord, state: JobState = job.state, message?: string): void {
    job.state = state;
    this.journal.job(job);
    if (message) this.journal.event(job.submission.id, job.id, state, message, Date.now());
    this.publish(job);
  }

  /** Puts a job that has no attempt where it waits for its next. */
  requeue(job: JobRecord, message?: string): void {
    const mustWait = isDependent(job) || (job.task !== undefined && !taskIn(job)?.isReady);
    Object.assign(job, { reason: undefined, startedAt: undefined, queuedAt: Date.now() });
    this.save(job, job.progress.hold ? 'held' : mustWait ? 'waiting' : 'queued', message);
  }

  end(job: JobRecord, { cause, message, exitCode }: Outcome, at: number = Date.now()): void {
    const isCancelled = cause === 'cancelled' || cause === 'predecessor';
    Object.assign(job, { cause, exitCode, reason: message, endedAt: at });
    // A retry goes on from the checkpoint, or from the frames that were taken.
    const { overrides, checkpoint, frames, since } = job.progress;
    job.progress = cause === 'success' ? { overrides } : { overrides, checkpoint, frames, since };
    this.save(job, cause === 'success' ? 'succeeded' : isCancelled ? 'cancelled' : 'failed', message);
    this.jobs.delete(job.id);
    job.submission.jobs.delete(job);
    if (!job.submission.jobs.size) {
      this.submissions.delete(job.submission.id);
      this.journal.ended(job.submission.id);
      this.broker.apply({ kind: 'forget', submission: job.submission.id });
    }
    if (checkpoint && cause === 'success') this.emit('checkpointSpent', checkpoint);
    this.emit('ended', job);
  }

  /** The job as the broker sees it. */
  describe(job: JobRecord): Job {
    const { id, submission, progress, attempt, state } = job;
    const task = taskIn(job);
    // A job that was pending before the restart has held its place since it was sent.
    const acceptedAt = attempt?.phase === 'submitting' ? undefined : (attempt?.acceptedAt ?? attempt?.createdAt);
    // Spreading it would take longer than all that the broker does with the job.
    const { ownerId, spec, avoid } = demandOf(job, progress);
    return {
      id,
      ownerId,
      spec,
      avoid,
      submission: submission.id,
      queuedAt: attempt?.createdAt ?? job.queuedAt ?? Date.now(),
      top: progress.top,
      moves: progress.moves ?? 0,
      preemptible: isPreemptible(workOf(job).spec),
      task: task && {
        name: task.name,
        order: task.planned?.order ?? task.position,
        resource: task.planned?.resource,
        cap: submission.workflow?.settings.maxRunning,
      },
      place: attempt && {
        login: attempt.launch.loginId,
        partition: attempt.launch.partition,
        acceptedAt,
        startedAt: attempt.startedAt,
        node: attempt.node,
        timeSeconds: attempt.launch.spec.timeSeconds,
        held: state === 'held',
        leaving: progress.stop !== undefined,
      },
    };
  }

  /** Tells the broker of the job as it is now. */
  publish(job: JobRecord): void {
    if (job.progress.left && !job.attempt) this.migrating.add(job);
    else this.migrating.delete(job);
    const isInBroker = job.attempt ? job.attempt.phase !== 'collecting' : job.state === 'queued';
    const isObservation = workOf(job).spec.observe !== undefined;
    if (isObservation) this.emit('observation', job);
    this.broker.apply(
      isInBroker && !isObservation
        ? { kind: 'job', job: this.describe(job) }
        : { kind: 'left', id: job.id, at: Date.now() },
    );
    if (job.state === 'waiting' && isDependent(job)) this.emit('waiting', job.submission);
    this.emit('changed');
  }
}
