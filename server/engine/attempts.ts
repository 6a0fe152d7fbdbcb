// The life of an attempt, from its record to its end. Nothing here touches a resource.
import { randomBytes } from 'node:crypto';
import { EventEmitter } from 'node:events';
import type { Broker } from '../broker/broker';
import { QUICK_MILLISECONDS } from '../broker/grid';
import type { Dispatch } from '../broker/types';
import { targetName } from '../model/explanation';
import { attemptId } from '../model/ids';
import { type Task, withCheckpoints } from '../model/launch';
import type { Outcome } from '../model/states';
import { translatorFor } from '../sites/kinds';
import type { Journal } from '../store/journal';
import type { AttemptRecord, JobRecord, LaunchRecord, Progress, Stop, SubmissionRecord } from '../store/records';
import { inputsOf, workOf } from '../store/records';
import { clamp } from './loop';
import { demandOf, type Queue } from './queue';
import { type Ending, sequelOf } from './sequel';

interface AttemptEvents {
  /** Something is to be done about it at its resource. */
  instructed: [AttemptRecord];
  collecting: [AttemptRecord];
  closed: [AttemptRecord];
}

export function taskOf({ id, launch: { token, workdir }, slot, nativeId }: AttemptRecord): Task {
  return { id, token, slot, workdir, nativeId };
}

export function launchOf(
  { login, partition, spec }: Omit<Dispatch, 'jobs'>,
  { id, inputs }: Pick<SubmissionRecord, 'id' | 'inputs'>,
  jobs: LaunchRecord['jobs'],
): LaunchRecord {
  const limit = login.survey?.partitions.find(({ name }) => name === partition)?.maxTimeSeconds;
  return {
    token: randomBytes(8).toString('hex'),
    loginId: login.id,
    resource: login.resource.name,
    workdir: login.survey?.workdir ?? '',
    submission: id,
    // A job with a checkpoint leaves before its time is up, so it must know when that is.
    spec: spec.checkpoint ? { ...spec, timeSeconds: spec.timeSeconds ?? limit } : spec,
    inputs: withCheckpoints(inputs, jobs),
    jobs: jobs.map(({ id, index, checkpoint }) => ({ id, index, checkpoint })),
    partition,
    account: spec.account ?? login.config.account,
    settings: login.settings,
  };
}

function slotOf({ id, index, progress: { checkpoint } }: JobRecord): LaunchRecord['jobs'][number] {
  return { id, index, checkpoint: checkpoint && { hash: checkpoint.hash, size: checkpoint.size } };
}

export class Attempts extends EventEmitter<AttemptEvents> {
  readonly byId: Map<string, AttemptRecord> = new Map();

  constructor(
    private readonly queue: Queue,
    private readonly journal: Journal,
    private readonly broker: Broker,
  ) {
    super();
  }

  at(loginId: number): AttemptRecord[] {
    return [...this.byId.values()].filter(({ launch }) => launch.loginId === loginId);
  }

  /** False once it has ended, as it may while a call about it is under way. */
  isAtResource(attempt: AttemptRecord): boolean {
    return this.byId.has(attempt.id) && attempt.phase !== 'collecting';
  }

  /** Records a launch. Its jobs stay queued until the scheduler has them. */
  begin(dispatch: Dispatch): AttemptRecord[] {
    const jobs = dispatch.jobs.map((id) => this.queue.jobs.get(id) as JobRecord);
    const first = jobs[0] as JobRecord;
    const launch = launchOf(dispatch, { id: first.submission.id, inputs: inputsOf(first) }, jobs.map(slotOf));
    return this.record(launch, translatorFor(dispatch.login.resource.kind).files(launch), jobs);
  }

  /** `files` are what its resource is to be sent. */
  record(launch: LaunchRecord, files: Record<string, string>, jobs: JobRecord[]): AttemptRecord[] {
    this.journal.launch(launch, files);
    return jobs.map((job, at) => {
      const [slot, number, createdAt] = [at + 1, ++job.attemptCount, Date.now()];
      const id = attemptId(launch.token, slot);
      const attempt: AttemptRecord = { id, job, launch, slot, number, phase: 'submitting', held: false, createdAt };
      Object.assign(job, { attempt, resource: launch.resource, reason: `Being sent to ${launch.resource}.` });
      this.byId.set(id, attempt);
      this.save(attempt);
      return attempt;
    });
  }

  /** Takes back a whole launch that the scheduler certainly does not have, as if it had never been. */
  undo(attempts: AttemptRecord[]): void {
    if (!attempts.every((attempt) => this.isAtResource(attempt))) return;
    for (const token of new Set(attempts.map(({ launch }) => launch.token))) this.journal.erase(token);
    for (const attempt of attempts) {
      const { job } = attempt;
      this.detach(attempt);
      Object.assign(job, { attemptCount: job.attemptCount - 1, resource: undefined });
      const { stop } = job.progress;
      job.progress.stop = undefined;
      if (stop && stop.outcome.cause !== 'withdrawn') this.queue.end(job, stop.outcome);
      else this.queue.requeue(job);
    }
  }

  accept(attempt: AttemptRecord, nativeId: string, held: boolean): void {
    const { job, launch } = attempt;
    Object.assign(attempt, { nativeId, held, acceptedAt: Date.now() });
    if (attempt.phase === 'submitting') attempt.phase = 'pending';
    if (job.state === 'queued') job.state = 'pending';
    if (!job.progress.stop) job.reason = undefined;
    this.save(attempt, `Submitted to ${targetName(launch.resource, launch.partition)} as ${nativeId}.`);
  }

  /** `at` is from the node's clock, which may be wrong. */
  run(attempt: AttemptRecord, phase: 'running' | 'suspended', node?: string, at: number = Date.now()): void {
    const { job, launch } = attempt;
    const before = attempt.phase;
    const isTooLateToWithdraw = job.progress.stop?.unlessStarted;
    if (before === phase && (attempt.node || !node) && !isTooLateToWithdraw) return;
    attempt.node ??= node;
    attempt.phase = job.state = phase;
    job.startedAt = attempt.startedAt ??= clamp(at, attempt.createdAt, Date.now());
    if (isTooLateToWithdraw) job.progress.stop = undefined;
    if (!job.progress.stop) job.reason = undefined;
    const resumed = launch.jobs[attempt.slot - 1]?.checkpoint ? ' from its checkpoint' : '';
    const started = `Started on ${attempt.node ?? launch.resource}${resumed}${job.progress.hold ? ' before the hold took effect' : ''}.`;
    job.progress.hold = undefined;
    const { suspension } = job.progress;
    const suspended = `Suspended by ${suspension && !suspension.isLifted ? suspension.by : 'the resource'}.`;
    if (phase === 'suspended' && !job.progress.stop) job.reason = suspended;
    const message = phase === 'suspended' ? suspended : before === 'suspended' ? 'Resumed.' : started;
    this.save(attempt, before === phase ? undefined : message);
  }

  /** Says why a job waits, unless it is being stopped. */
  note(attempt: AttemptRecord, reason: string | undefined): void {
    const { job } = attempt;
    if (job.reason === reason || job.progress.stop) return;
    job.reason = reason;
    this.journal.job(job);
  }

  /** A user's cancellation replaces any other stop, and none replaces it. */
  stop(
    attempt: AttemptRecord,
    outcome: Outcome,
    unlessStarted: boolean,
    eviction?: Pick<Stop, 'next' | 'until'>,
  ): void {
    const { job } = attempt;
    const earlier = job.progress.stop;
    if (earlier && (earlier.outcome.cause === 'cancelled' || outcome.cause !== 'cancelled')) return;
    job.progress.stop = { outcome, unlessStarted, at: Date.now(), ...eviction } satisfies Stop;
    const awaited = eviction?.until ? 'its checkpoint' : `${attempt.launch.resource} to confirm`;
    job.reason = `${outcome.message} Waiting for ${awaited}.`;
    this.queue.save(job);
    this.emit('instructed', attempt);
  }

  /** The outcome is known. The job ends once its logs and outputs are stored. */
  finish(attempt: AttemptRecord, outcome: Outcome, at: number = Date.now()): void {
    this.settle(attempt, outcome, at);
    attempt.phase = 'collecting';
    attempt.job.reason = 'Bringing the results back.';
    this.save(attempt);
    this.emit('collecting', attempt);
  }

  /** Ends an attempt that has left nothing to collect. */
  drop(attempt: AttemptRecord, outcome: Outcome, judge?: Ending['couldRun']): void {
    const { stop } = attempt.job.progress;
    this.settle(attempt, stop?.outcome.cause === 'cancelled' ? stop.outcome : outcome, Date.now());
    this.close(attempt, judge);
  }

  /** Gives up on an attempt without a word from its resource. It may be running, so it counts as started. */
  abandon(attempt: AttemptRecord, message: string): void {
    attempt.startedAt ??= Date.now();
    this.drop(attempt, { cause: 'lost', message });
  }

  /** Ends the attempt, and ends its job or queues it again. `judge` answers for a job that the broker does not place. */
  close(attempt: AttemptRecord, judge?: Ending['couldRun']): void {
    const { job, launch } = attempt;
    const outcome = attempt.outcome as Outcome;
    this.detach(attempt);
    this.journal.attempt(attempt);
    const couldRun = (progress: Progress): boolean =>
      this.broker.couldRun({ ...this.queue.describe(job), ...demandOf(job, progress) }, Date.now());
    const { again, note } = sequelOf({
      outcome,
      spec: workOf(job).spec,
      progress: job.progress,
      resource: launch.resource,
      partition: launch.partition,
      hasStarted: attempt.startedAt !== undefined,
      couldRun: judge ?? couldRun,
    });
    const message = note ? `${outcome.message} ${note}` : outcome.message;
    const { stop } = job.progress;
    const wouldRepeat = ['withdrawn', 'preempted', 'checkpointed', 'nodeFailure', 'lost'].includes(outcome.cause);
    if (again) {
      job.progress = again;
      this.queue.requeue(job, message);
    } else if (stop?.outcome.cause === 'cancelled' && wouldRepeat) this.queue.end(job, stop.outcome);
    else this.queue.end(job, { ...outcome, message }, attempt.endedAt);
  }

  save(attempt: AttemptRecord, message?: string): void {
    this.journal.attempt(attempt);
    this.queue.save(attempt.job, attempt.job.state, message);
  }

  private settle(attempt: AttemptRecord, outcome: Outcome, at: number): void {
    const now = Date.now();
    const endedAt = clamp(at, attempt.startedAt ?? attempt.createdAt, now);
    const wallSeconds = attempt.startedAt && (endedAt - attempt.startedAt) / 1000;
    attempt.endedAt = endedAt;
    attempt.outcome = {
      ...outcome,
      usage: wallSeconds === undefined ? outcome.usage : { ...outcome.usage, wallSeconds },
    };
    const isQuick =
      ['exit', 'signal', 'siteError'].includes(outcome.cause) && (wallSeconds ?? 0) * 1000 < QUICK_MILLISECONDS;
    const result = outcome.cause === 'success' ? 'success' : isQuick ? 'quickFailure' : undefined;
    this.broker.apply({ kind: 'left', id: attempt.job.id, at: now, result });
  }

  private detach(attempt: AttemptRecord): void {
    attempt.phase = 'ended';
    attempt.job.attempt = undefined;
    this.byId.delete(attempt.id);
    this.emit('closed', attempt);
  }
}
