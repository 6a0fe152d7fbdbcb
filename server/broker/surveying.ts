// When the load of a cluster should be measured again. It matters only to a job that has a choice.
import type { Grid } from './grid';
import type { Entry } from './ledger';
import type { Login } from './types';

/** A new job waits this long at most for the answers. */
export const SURVEY_WAIT_MILLISECONDS = 300;

export class Surveying {
  /** By login, for surveys that have not been answered. */
  private readonly askedAt = new Map<number, number>();

  constructor(private readonly grid: Grid) {}

  answered(login: number): void {
    this.askedAt.delete(login);
  }

  /** Fresh figures for a job that has just come, and ever more seldom while it waits. */
  ask(): number[] {
    const { catalogue, ledger, now } = this.grid;
    const due = new Set(
      [...catalogue.clusters.values()].filter(
        ({ id, state, surveyedAt, intervalMilliseconds }) =>
          state === 'ready' && !this.askedAt.has(id) && now - surveyedAt > intervalMilliseconds / 2,
      ),
    );
    const asked: number[] = [];
    const consider = (job: Entry): void => {
      const waited = now - job.queuedAt;
      const isNew = !job.place && waited < SURVEY_WAIT_MILLISECONDS;
      for (const login of due) {
        const isOld = isNew || now - login.surveyedAt > Math.max(2 * login.intervalMilliseconds, waited / 10);
        if (!isOld || !this.choiceOf(job).includes(login)) continue;
        due.delete(login);
        asked.push(login.id);
        this.askedAt.set(login.id, now);
      }
    };
    if (due.size) for (const job of ledger.pending) consider(job);
    if (due.size) for (const { first } of ledger.batches.values()) consider(first);
    return asked;
  }

  /** Whether a survey that the job should wait for is under way. */
  isAwaitedBy(job: Entry): boolean {
    const isRecent = (at = -Infinity): boolean => this.grid.now - at < SURVEY_WAIT_MILLISECONDS;
    return (
      isRecent(job.queuedAt) &&
      this.askedAt.size > 0 &&
      this.choiceOf(job).some(({ id }) => isRecent(this.askedAt.get(id)))
    );
  }

  private choiceOf(job: Entry): Login[] {
    const logins = this.grid.clustersFor(this.grid.shapeOf(job));
    const hasChoice = this.grid.isFlexible(job) || (job.place && logins.some(({ id }) => id !== job.place?.login));
    return hasChoice ? logins : [];
  }
}
