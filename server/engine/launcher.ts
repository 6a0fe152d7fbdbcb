// Hands recorded launches to one login's scheduler, and finds out what became of those whose reply was lost.
import pLimit from 'p-limit';
import { messageOf } from '../model/errors';
import { groupBy } from '../model/lists';
import type { Accepted, SubmitResult } from '../model/native';
import type { AttemptRecord, LaunchRecord } from '../store/records';
import { taskOf } from './attempts';
import type { Connection } from './connection';
import type { Context } from './context';

const UNCONFIRMED = 'The scheduler did not confirm the submission';

export class Launcher {
  private readonly inFlight = new Set<LaunchRecord>();
  private readonly inTurn = pLimit(1);
  private busyAt = 0;

  constructor(
    private readonly connection: Connection,
    private readonly context: Context,
  ) {}

  isSending({ launch }: AttemptRecord): boolean {
    return this.inFlight.has(launch);
  }

  /** A token is submitted once at most, and only after it is durable. */
  async send(launch: LaunchRecord, attempts: AttemptRecord[]): Promise<void> {
    this.inFlight.add(launch);
    await this.context.journal.flush();
    if (await this.stage(launch, attempts)) await this.inTurn(() => this.submit(launch, attempts));
    this.inFlight.delete(launch);
  }

  /**
   * For attempts with no native id. Returns those that have started although the scheduler, asked just now, does not
   * know them.
   */
  async recover(unknown: AttemptRecord[]): Promise<AttemptRecord[]> {
    const { attempts } = this.context;
    const unlisted: AttemptRecord[] = [];
    for (const [launch, group] of groupBy(unknown, (attempt) => attempt.launch)) {
      const [answer] = await Promise.allSettled([this.connection.call((site) => site.find(launch), 'status')]);
      if (answer.status === 'fulfilled' && answer.value) {
        this.accept(group, answer.value);
        continue;
      }
      // Taking the claim needs no scheduler, and makes harmless a job that it may yet turn out to have.
      const withdrawn = await this.connection.call(
        (site) => site.withdraw(group.map(taskOf), launch.settings),
        'status',
      );
      const ids = new Set(withdrawn.map(({ id }) => id));
      for (const attempt of group.filter((attempt) => attempts.isAtResource(attempt))) {
        const message = attempt.job.reason?.startsWith(UNCONFIRMED) ? attempt.job.reason : `${UNCONFIRMED}.`;
        if (ids.has(attempt.id)) attempts.drop(attempt, { cause: 'withdrawn', message });
        else {
          attempts.run(attempt, 'running');
          if (answer.status === 'fulfilled') unlisted.push(attempt);
        }
      }
    }
    return unlisted;
  }

  private async stage(launch: LaunchRecord, group: AttemptRecord[]): Promise<boolean> {
    const { attempts, files } = this.context;
    try {
      await this.connection.call((site) => site.stage(launch, files), 'survey');
      return true;
    } catch (error) {
      const message = `Its inputs could not be sent to ${launch.resource}: ${messageOf(error)}`;
      if (this.connection.isBlocked) attempts.undo(group);
      else for (const attempt of this.live(group)) attempts.drop(attempt, { cause: 'withdrawn', message });
      return false;
    }
  }

  private async submit(launch: LaunchRecord, group: AttemptRecord[]): Promise<void> {
    const { attempts, broker } = this.context;
    const { state, drained } = this.connection.login;
    const isWanted = ({ job, createdAt }: AttemptRecord): boolean =>
      !job.progress.stop && !job.progress.hold && createdAt >= this.busyAt;
    if (this.live(group).length < group.length) return;
    if (state !== 'ready' || drained || !group.every(isWanted)) return attempts.undo(group);

    let reply: SubmitResult;
    try {
      reply = await this.connection.call((site) => site.submit(launch), 'survey');
    } catch (error) {
      for (const attempt of this.live(group)) attempts.note(attempt, `${UNCONFIRMED}: ${messageOf(error)}`);
      return;
    }
    if (reply.result === 'accepted') return this.accept(group, reply);
    if (reply.result === 'busy') {
      this.busyAt = Date.now();
      attempts.undo(group);
      return broker.apply({ kind: 'busy', login: launch.loginId, refused: group.length, at: this.busyAt });
    }
    const message = `${launch.resource} rejected it: ${reply.reason}`;
    for (const attempt of this.live(group)) attempts.drop(attempt, { cause: 'rejected', message });
  }

  private accept(group: AttemptRecord[], { nativeIds, held }: Accepted): void {
    for (const attempt of this.live(group)) {
      const nativeId = nativeIds[attempt.slot - 1];
      if (nativeId) this.context.attempts.accept(attempt, nativeId, held);
    }
  }

  private live(group: AttemptRecord[]): AttemptRecord[] {
    return group.filter((attempt) => this.context.attempts.isAtResource(attempt));
  }
}
