// Brings home the checkpoints of one login's running jobs. The collector fetches an attempt's last.
import { messageOf } from '../model/errors';
import type { AttemptRecord } from '../store/records';
import { taskOf } from './attempts';
import { hasNewCheckpoint, keepCheckpoint } from './checkpoints';
import type { Connection } from './connection';
import type { Context } from './context';
import { backOff, Loop } from './loop';

export class Courier extends Loop {
  private failures = 0;

  constructor(
    private readonly connection: Connection,
    private readonly context: Context,
  ) {
    super(() => this.fetchAll());
  }

  notice(attempt: AttemptRecord): void {
    if (!this.failures && this.isDue(attempt)) void this.wake();
  }

  private isDue(attempt: AttemptRecord): boolean {
    return this.context.attempts.isAtResource(attempt) && !attempt.job.progress.stop && hasNewCheckpoint(attempt);
  }

  /** One at a time, which leaves room for inputs and results. */
  private async fetchAll(): Promise<number | undefined> {
    const { attempts, files, log } = this.context;
    let hasFailed = false;
    for (const attempt of attempts.at(this.connection.login.id)) {
      if (!this.isDue(attempt)) continue;
      const number = attempt.vitals?.saved;
      try {
        const archive = await this.connection.call((site) => site.fetchCheckpoint(taskOf(attempt), files));
        if (archive && attempts.isAtResource(attempt)) keepCheckpoint(this.context, attempt, archive, number);
      } catch (error) {
        hasFailed = true;
        log.warn(`The checkpoint of job ${attempt.job.id} is still at its resource: ${messageOf(error)}`);
      }
    }
    this.failures = hasFailed ? this.failures + 1 : 0;
    return hasFailed ? Date.now() + backOff(this.failures) : undefined;
  }
}
