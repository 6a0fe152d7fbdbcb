// Carries out recorded withdrawals, cancellations, holds and releases at one login, until they are confirmed.
import type { Site } from '../sites/site';
import type { AttemptRecord } from '../store/records';
import type { SubmittedTask } from '../translators/translator';
import { taskOf } from './attempts';
import type { Connection } from './connection';
import type { Context } from './context';

const REPEAT_MILLISECONDS = 5000;

const ACTIONS = ['withdraw', 'cancel', 'hold', 'release', 'leave', 'suspend', 'resume'] as const;
type Action = (typeof ACTIONS)[number];

export const submittedTask = (attempt: AttemptRecord): SubmittedTask => taskOf(attempt) as SubmittedTask;

export class Steering {
  private readonly tried = new WeakMap<AttemptRecord, { action: Action; at: number }>();
  private readonly confirmedHolds = new WeakSet<AttemptRecord>();

  constructor(
    private readonly connection: Connection,
    private readonly context: Context,
  ) {}

  /** When something is next to be done for this attempt. */
  dueAt(attempt: AttemptRecord): number {
    const action = this.actionFor(attempt);
    const last = this.tried.get(attempt);
    return action ? (last?.action === action ? last.at + REPEAT_MILLISECONDS : 0) : Infinity;
  }

  /** For attempts that have a native id. What fails is tried again later. */
  async steer(submitted: AttemptRecord[]): Promise<void> {
    for (const action of ACTIONS) {
      const now = Date.now();
      const due = submitted.filter((attempt) => this.actionFor(attempt) === action && this.dueAt(attempt) <= now);
      if (!due.length) continue;
      for (const attempt of due) {
        this.tried.set(attempt, { action, at: now });
        if (action === 'hold') this.recordHold(attempt);
      }
      await this.context.journal.flush();
      await this.connection.call((site) => this[action](site, due)).catch(() => this.giveWay(action, due));
    }
  }

  /** PBS cannot hold or release part of an array. Back in the broker, any job can be. */
  private giveWay(action: Action, group: AttemptRecord[]): void {
    const { attempts } = this.context;
    if ((action !== 'hold' && action !== 'release') || this.connection.isBlocked) return;
    for (const attempt of group.filter((attempt) => attempts.isAtResource(attempt) && !attempt.startedAt)) {
      const message = `Withdrawn from ${attempt.launch.resource}, which could not ${action} it.`;
      attempts.stop(attempt, { cause: 'withdrawn', message }, true);
    }
  }

  private actionFor(attempt: AttemptRecord): Action | undefined {
    const { stop, hold, suspension } = attempt.job.progress;
    if (!attempt.nativeId || !this.context.attempts.isAtResource(attempt)) return undefined;
    if (stop) return stop.unlessStarted ? 'withdraw' : Date.now() < (stop.until ?? 0) ? 'leave' : 'cancel';
    if (suspension) return suspension.isLifted ? 'resume' : attempt.phase === 'running' ? 'suspend' : undefined;
    if (hold) return this.confirmedHolds.has(attempt) ? undefined : 'hold';
    return attempt.held ? 'release' : undefined;
  }

  private async withdraw(site: Site, group: AttemptRecord[]): Promise<void> {
    const { attempts } = this.context;
    const ids = new Set((await site.withdraw(group.map(taskOf), this.connection.login.settings)).map(({ id }) => id));
    const withdrawn = group.filter(({ id }) => ids.has(id));
    for (const attempt of group) {
      if (!ids.has(attempt.id) && attempts.isAtResource(attempt)) attempts.run(attempt, 'running');
    }
    if (withdrawn.length) await this.cancel(site, withdrawn);
    for (const attempt of withdrawn) {
      const { stop } = attempt.job.progress;
      if (!stop || !attempts.isAtResource(attempt)) continue;
      // Whatever the scheduler has said, it never ran.
      attempt.startedAt = undefined;
      attempts.drop(attempt, stop.outcome);
    }
  }

  private cancel(site: Site, group: AttemptRecord[]): Promise<void> {
    return site.cancel(group.map(submittedTask), this.connection.login.settings);
  }

  private async hold(site: Site, group: AttemptRecord[]): Promise<void> {
    await site.hold(group.map(submittedTask), this.connection.login.settings);
    for (const attempt of group) this.confirmedHolds.add(attempt);
  }

  private async release(site: Site, group: AttemptRecord[]): Promise<void> {
    for (const attempt of group) this.confirmedHolds.delete(attempt);
    await site.release(group.map(submittedTask), this.connection.login.settings);
    for (const attempt of group) this.setHeld(attempt, false);
  }

  private leave(site: Site, group: AttemptRecord[]): Promise<void> {
    return site.instruct(group.map(submittedTask), 'leave', this.connection.login.settings);
  }

  private suspend(site: Site, group: AttemptRecord[]): Promise<void> {
    return site.instruct(group.map(submittedTask), 'suspend', this.connection.login.settings);
  }

  private async resume(site: Site, group: AttemptRecord[]): Promise<void> {
    await site.instruct(group.map(submittedTask), 'resume', this.connection.login.settings);
    for (const { job } of group.filter(({ job }) => job.progress.suspension?.isLifted)) {
      job.progress.suspension = undefined;
      if (job.state === 'running') job.reason = undefined;
      this.context.journal.job(job);
    }
  }

  private recordHold(attempt: AttemptRecord): void {
    attempt.job.progress.heldAttempt = attempt.id;
    this.context.journal.job(attempt.job);
    this.setHeld(attempt, true);
  }

  private setHeld(attempt: AttemptRecord, held: boolean): void {
    attempt.held = held;
    this.context.journal.attempt(attempt);
  }
}
