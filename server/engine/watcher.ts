// Follows one login's attempts: one status query an interval at most, and a cheap look at the marks between.

import { CLAIM_TAKEN, type Marks, type NativeStatus, type Vitals } from '../model/native';
import type { Cause, Outcome } from '../model/states';
import { translatorFor } from '../sites/kinds';
import type { AttemptRecord } from '../store/records';
import { taskOf } from './attempts';
import { noteVitals } from './checkpoints';
import type { Connection } from './connection';
import type { Context } from './context';
import { Courier } from './courier';
import type { Launcher } from './launcher';
import { backOff, clamp, Loop } from './loop';
import { onOurClock } from './node-clock';
import { Steering, submittedTask } from './steering';
import { remedyFor, type Start, type Trouble, troubleOf, type Waiting } from './troubles';
import { judge } from './verdict';

/** Both kinds of look grow rarer while nothing happens. */
const MARKS_MILLISECONDS = { least: 20, most: 5000 };
const QUIET_STATUS_MILLISECONDS = 30_000;

const ENDS_OF_A_RUN: Cause[] = ['preempted', 'nodeFailure', 'memory', 'walltime', 'signal'];

interface Sighting {
  marks: Marks;
  /** The first good query that showed it out of the queue. */
  absentSince?: number;
  /** What was amiss in the last query's answer. */
  trouble?: Trouble;
  /** Whether we have looked whose claim it found taken. */
  isClaimChecked?: boolean;
}

export class Watcher {
  private readonly loop = new Loop(() => this.step());
  private readonly steering: Steering;
  private readonly courier: Courier;
  private readonly sightings = new WeakMap<AttemptRecord, Sighting>();
  private activeAt = Date.now();
  private queriedAt = 0;
  /** A routine query waits an interval from here, which leaves the first one for a short job's end. */
  private watchingSince = 0;
  private failures = 0;

  constructor(
    private readonly connection: Connection,
    private readonly launcher: Launcher,
    private readonly context: Context,
  ) {
    this.steering = new Steering(connection, context);
    this.courier = new Courier(connection, context);
  }

  /** Something has been submitted or asked for, or the login is back. */
  wake(): void {
    this.activeAt = Date.now();
    this.loop.wakeAt(this.activeAt + MARKS_MILLISECONDS.least);
  }

  async stop(): Promise<void> {
    await Promise.all([this.loop.stop(), this.courier.stop()]);
  }

  private watched(): AttemptRecord[] {
    const { attempts } = this.context;
    return attempts
      .at(this.connection.login.id)
      .filter((attempt) => attempts.isAtResource(attempt) && !this.launcher.isSending(attempt));
  }

  private async step(): Promise<number | undefined> {
    if (this.connection.isBlocked) return undefined;
    await this.steering.steer(this.watched());
    const watched = this.watched();
    if (!watched.length) {
      this.connection.answered('status');
      this.watchingSince = Infinity;
      return undefined;
    }
    this.watchingSince = Math.min(this.watchingSince, Date.now());

    const starts = new Map(watched.map((attempt) => [attempt, this.startOf(attempt)]));
    const statuses = Date.now() >= this.queryDueAt(watched) ? await this.query(watched) : undefined;
    const lookedAt = Date.now();
    const hasMarks = await this.readMarks(watched);
    if (statuses && hasMarks) {
      this.failures = 0;
      this.connection.answered('status');
      for (const attempt of watched) {
        const status = statuses.get(attempt.id);
        if (status && this.context.attempts.isAtResource(attempt)) this.observe(attempt, status, starts.get(attempt));
      }
    } else if (statuses) this.failures++;

    const now = Date.now();
    const rest = this.watched();
    // Reading the marks takes a small share of the time, however many jobs there are.
    const pause = Math.max((now - this.activeAt) / 4, 5 * (now - lookedAt), hasMarks ? 0 : Infinity);
    const marksAt = now + clamp(pause, MARKS_MILLISECONDS.least, MARKS_MILLISECONDS.most);
    return rest.reduce(
      (at, attempt) => Math.min(at, this.steering.dueAt(attempt)),
      Math.min(marksAt, this.queryDueAt(rest)),
    );
  }

  private queryDueAt(watched: AttemptRecord[]): number {
    const interval = this.connection.login.intervalMilliseconds;
    const isEnding = (attempt: AttemptRecord): boolean =>
      Boolean(!attempt.nativeId || attempt.job.progress.stop || this.sighting(attempt).marks.exit);
    if (this.failures) return this.queriedAt + clamp(backOff(this.failures), interval, QUIET_STATUS_MILLISECONDS);
    const quiet = (Date.now() - this.activeAt) / 5;
    if (watched.some(isEnding)) return this.queriedAt + clamp(quiet, interval, MARKS_MILLISECONDS.most);
    return (
      Math.max(this.queriedAt, this.watchingSince) + clamp(quiet, Math.max(interval, 1000), QUIET_STATUS_MILLISECONDS)
    );
  }

  /** Undefined for silence, which changes no job. */
  private async query(watched: AttemptRecord[]): Promise<Map<string, NativeStatus> | undefined> {
    this.queriedAt = Date.now();
    try {
      const tasks = watched.filter(({ nativeId }) => nativeId).map(submittedTask);
      const unlisted = await this.launcher.recover(watched.filter(({ nativeId }) => !nativeId));
      const { settings } = this.connection.login;
      await this.askForVitals(watched);
      const statuses = tasks.length ? await this.connection.call((site) => site.status(tasks, settings), 'status') : [];
      return new Map([...statuses, ...unlisted.map(({ id }): [string, NativeStatus] => [id, { state: 'gone' }])]);
    } catch {
      this.failures++;
      return undefined;
    }
  }

  /** Without a queue, wrappers do not wake by themselves. */
  private async askForVitals(watched: AttemptRecord[]): Promise<void> {
    const { hasQueue, settings } = this.connection.login;
    const tasks = watched.filter(({ startedAt = Infinity }) => startedAt < Date.now() - 1000).map(submittedTask);
    if (!hasQueue && tasks.length)
      await this.connection.call((site) => site.instruct(tasks, 'report', settings), 'status');
  }

  private noteVitals(attempt: AttemptRecord, vitals: Vitals): void {
    const hasTurned = vitals.isSuspended !== (attempt.vitals?.isSuspended ?? false);
    noteVitals(this.context, attempt, vitals);
    if (hasTurned) this.context.attempts.run(attempt, vitals.isSuspended ? 'suspended' : 'running');
    if (!this.sighting(attempt).marks.exit) this.courier.notice(attempt);
  }

  private async readMarks(watched: AttemptRecord[]): Promise<boolean> {
    const { attempts } = this.context;
    const open = watched.filter((attempt) => attempts.isAtResource(attempt) && !this.sighting(attempt).marks.exit);
    if (!open.length) return true;
    const all = await this.connection.call((site) => site.marks(open.map(taskOf)), 'status').catch(() => undefined);
    for (const attempt of open) {
      const written = all?.get(attempt.id);
      if (!written || !attempts.isAtResource(attempt)) continue;
      const marks = onOurClock(written, attempt.createdAt, Date.now());
      this.sighting(attempt).marks = marks;
      const isNew = marks.started && attempt.startedAt === undefined;
      if (isNew) attempts.run(attempt, 'running', marks.started?.node, marks.started?.at);
      if (marks.vitals) this.noteVitals(attempt, marks.vitals);
      if (isNew || marks.exit) this.activeAt = Date.now();
    }
    return all !== undefined;
  }

  private sighting(attempt: AttemptRecord): Sighting {
    const sighting = this.sightings.get(attempt) ?? { marks: {} };
    this.sightings.set(attempt, sighting);
    return sighting;
  }

  private startOf(attempt: AttemptRecord): Start {
    if (attempt.startedAt === undefined) return undefined;
    return this.sighting(attempt).marks.started ? 'marked' : 'listed';
  }

  private observe(attempt: AttemptRecord, status: NativeStatus, start: Start): void {
    // Only the withdrawal itself can tell whether the job has started.
    if (attempt.job.progress.stop?.unlessStarted) return;
    const sighting = this.sighting(attempt);
    const [before, trouble] = [sighting.trouble, troubleOf(status, attempt, start)];
    sighting.trouble = trouble;
    if (status.state === 'ended' || status.state === 'gone') {
      this.conclude(attempt, status);
      return;
    }
    sighting.absentSince = undefined;
    // A site may answer from a cache, and no job is stopped on the word of one old listing.
    if (trouble && trouble !== before && trouble !== 'stuck') return;
    if (status.state === 'pending' || status.state === 'held' || status.state === 'stuck')
      this.observeWait(attempt, status, trouble);
    else this.observeRun(attempt, status);
  }

  /** The scheduler knows nothing of a suspension by the wrapper. */
  private observeRun(
    attempt: AttemptRecord,
    { state, node, usage }: Extract<NativeStatus, { state: 'running' | 'suspended' }>,
  ): void {
    if (usage && !this.sighting(attempt).marks.vitals) {
      const { cpuSeconds = 0, maxMemoryBytes: memoryBytes = 0 } = usage;
      attempt.vitals = { cpuSeconds, memoryBytes, isSuspended: false, saved: 0 };
    }
    this.context.attempts.run(attempt, attempt.vitals?.isSuspended ? 'suspended' : state, node);
  }

  private observeWait(attempt: AttemptRecord, status: Waiting, trouble: Trouble | undefined): void {
    const { attempts } = this.context;
    if (trouble) attempts.stop(attempt, ...remedyFor(trouble, attempt, status));
    else if (attempt.job.state === 'pending' && status.state === 'pending')
      attempts.note(attempt, status.reason && `${attempt.launch.resource} says: ${status.reason}`);
  }

  private conclude(attempt: AttemptRecord, status: Extract<NativeStatus, { state: 'ended' | 'gone' }>): void {
    const { attempts } = this.context;
    const sighting = this.sighting(attempt);
    const { stop } = attempt.job.progress;
    const lingers = status.state === 'ended' && status.lingers;
    const absentSince = sighting.absentSince ?? this.queriedAt;
    sighting.absentSince = lingers ? undefined : absentSince;
    if (stop && lingers) return;
    // Where ended jobs stay on record, one listing that misses a job would hide the scheduler's verdict.
    const { listsEndedJobs } = translatorFor(this.connection.login.resource.kind);
    if (status.state === 'gone' && listsEndedJobs && absentSince === this.queriedAt) return;
    const hasStarted = attempt.startedAt !== undefined;
    // The claim may be ours, from a withdrawal whose answer was lost. Taking it again tells.
    const foundClaimTaken = status.state === 'ended' && status.exitCode === CLAIM_TAKEN;
    if (!stop && foundClaimTaken && !sighting.marks.started && !sighting.isClaimChecked) {
      sighting.isClaimChecked = true;
      attempts.stop(
        attempt,
        { cause: 'withdrawn', message: 'It reached the scheduler after it had been withdrawn.' },
        true,
      );
      return;
    }
    const outcome: Outcome | undefined = judge({
      spec: attempt.launch.spec,
      status,
      marks: sighting.marks,
      hasStarted,
      absentMilliseconds: this.queriedAt - absentSince,
      stop,
    });
    if (!outcome) return;
    this.activeAt = Date.now();
    if (status.state === 'ended') attempt.node ??= status.node;
    const { started, exit } = sighting.marks;
    if (started && exit) attempt.job.startedAt = attempt.startedAt = started.at;
    // It may have started and ended between two looks, and left no mark.
    else if (!stop && ENDS_OF_A_RUN.includes(outcome.cause))
      attempt.startedAt ??= Math.max(attempt.createdAt, Date.now() - (outcome.usage?.wallSeconds ?? 0) * 1000);
    this.context.journal.attempt(attempt);
    // Before a lost job runs elsewhere, make sure that it cannot still start or go on here.
    const isLost = outcome.cause === 'lost' && attempt.nativeId;
    if (!stop && (lingers || isLost)) attempts.stop(attempt, outcome, !lingers && !hasStarted);
    else attempts.finish(attempt, outcome, exit?.at);
  }
}
