import { pick, type Random } from '../../broker/planning/random';
import type { Batch } from '../analysis/batches';
import { binOf } from '../analysis/statistics';
import { RESPONSE_CLASSES } from '../analysis/think-times';
import type { TraceJob } from '../types';
import type { UserModel } from './fit';
import type { Habits } from './layers';
import { WorkingClock } from './working-clock';

/** A batch that has been submitted. The times are those of the job that ended last. */
export interface Progress {
  unfinished: number;
  end: number;
  response: number;
}

export interface Submission {
  at: number;
  job: TraceJob;
  progress: Progress;
}

/**
 * One generated user, who is active in the same weeks as the logged one. They begin in a random week of their logged
 * work, and go round it at the pace that the machine allows.
 */
export class User {
  private readonly clock: WorkingClock;
  private readonly weeks: number;
  private readonly until: number;
  private readonly submitted = new Map<Batch, Progress>();
  private batchIndex: number;
  private jobIndex = 0;
  /** How far their work is behind the log, in working weeks. */
  private lag: number;
  private lastReading = -Infinity;

  constructor(
    model: UserModel,
    private readonly habits: Habits,
    private readonly random: Random,
  ) {
    const from = habits.batches[0]?.start ?? 0;
    const to = habits.batches.at(-1)?.jobs.at(-1)?.submit ?? 0;
    this.clock = new WorkingClock(model.clock, habits.presence);
    const first = this.clock.readingAt(from);
    // Whole weeks keep each job in its hour, but weeks beyond the trace's end would thin the work out.
    const whole = Math.floor(this.clock.readingAt(to) - first) + 1;
    this.weeks = Math.max(1, Math.min(whole, this.clock.readingAt(model.until + 1) - first));
    this.until = Math.min(model.until, this.clock.timeAt(first + this.weeks) - 1);
    const skipped = Math.floor(random() * this.weeks);
    this.batchIndex = habits.batches.filter(({ start }) => this.clock.readingAt(start) < first + skipped).length;
    this.lag = -skipped;
  }

  /** Undefined while they wait for a job of theirs, and once they have left. */
  next(now: number): Submission | undefined {
    const { batches } = this.habits;
    if (this.batchIndex === batches.length) {
      this.batchIndex = 0;
      this.lag += this.weeks;
      this.submitted.clear();
    }
    const batch = batches[this.batchIndex];
    const job = batch?.jobs[this.jobIndex];
    const progress = batch && job && (this.submitted.get(batch) ?? this.release(batch));
    if (!batch || !job || !progress) return undefined;

    this.lastReading = this.clock.readingAt(job.submit) + this.lag;
    const at = Math.max(now, this.clock.timeAt(this.lastReading));
    if (at > this.until) return undefined;
    this.jobIndex = (this.jobIndex + 1) % batch.jobs.length;
    if (!this.jobIndex) this.batchIndex++;
    return { at, job, progress };
  }

  /** A reaction follows its cause by a think time. Any other batch keeps its distance from the one before. */
  private release(batch: Batch): Progress | undefined {
    const awaited = this.habits.awaited.get(batch);
    const cause = awaited && this.submitted.get(awaited);
    if (cause?.unfinished) return undefined;
    if (cause) {
      const reading = Math.max(this.lastReading, this.clock.readingAt(cause.end) + this.thinkTime(cause.response));
      this.lag = reading - this.clock.readingAt(batch.start);
    }
    const progress = { unfinished: batch.jobs.length, end: 0, response: 0 };
    this.submitted.set(batch, progress);
    return progress;
  }

  /** One of their own, from the class of response times that is nearest among those that they have met. */
  private thinkTime(response: number): number {
    const bin = binOf(response, RESPONSE_CLASSES);
    const [nearest] = [...this.habits.thinkTimes].sort(([a], [b]) => Math.abs(a - bin) - Math.abs(b - bin));
    return nearest ? pick(nearest[1], this.random) : 0;
  }
}
