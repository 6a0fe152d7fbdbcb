// The `balanced` order: short jobs first, until another has waited too long for the way that this grid is used.
import type { Contender } from './types';

/** For a job that is shorter by a factor of e. All of `balanced` spans a few points, so that shares outweigh it. */
const POINTS = 0.1;
const BRIEF_SECONDS = 60;
const WIDTH_POWER = 0.25;
/** A wide job would otherwise seldom find room, since narrow ones take it piece by piece. */
const WIDE_POINTS = 5 * POINTS;
/** For a plan's first job, and less for each after it: above all sizes, and below an overdue job. */
const TURN_POINTS = { first: 28 * POINTS, step: 2 * POINTS };
const OVERDUE_POINTS = 3;
const USER = { little: 0.0001, first: 0.01, last: 0.01, slope: 0.00004 };
/** Patience is these parts of the longest run, and of the time that the longest queue took. */
const PATIENCE = { run: 0.25, queue: 0.6 };
/** A queue may hold jobs that can never run, or that are far shorter than they seem, so it counts up to the greater. */
const LONGEST_QUEUE = { runs: 10, milliseconds: 86_400_000 };
/** A promised start leaves this part of the longest run, to let in jobs that are likely to be short. */
const SLACK = { wide: 0.5, overdue: 0.1 };
const FORGETTING_MILLISECONDS = 130 * 86_400_000;

export class Balance {
  /** The most cpus that any one target has had. */
  widest = 0;
  /** A job that has waited longer than this is overdue. */
  patienceMilliseconds = 0;
  /** By job, its turn in the MILP's plan. */
  turns: Map<string, number> | undefined;
  private queuedWork = 0;
  private mostQueuedWork = 0;
  private mostPlacedCpus = 1;
  private longestRunMilliseconds = 0;
  private now = -Infinity;

  noteQueued(work: number): void {
    this.queuedWork += work;
  }

  noteRun(milliseconds: number): void {
    this.longestRunMilliseconds = Math.max(this.longestRunMilliseconds, milliseconds);
  }

  advance(now: number, placedCpus: number): void {
    const kept = Math.exp(Math.min(0, this.now - now) / FORGETTING_MILLISECONDS);
    if (this.now > -Infinity) this.longestRunMilliseconds *= kept;
    this.now = now;
    this.mostPlacedCpus = Math.max(this.mostPlacedCpus, this.widest, placedCpus);
    const believed = Math.max(LONGEST_QUEUE.runs * this.longestRunMilliseconds, LONGEST_QUEUE.milliseconds);
    const queuedWork = Math.min(this.queuedWork, (believed / 1000) * this.mostPlacedCpus);
    this.mostQueuedWork = Math.max(this.mostQueuedWork * kept, queuedWork);
    const queueMilliseconds = (1000 * this.mostQueuedWork) / this.mostPlacedCpus;
    this.patienceMilliseconds = PATIENCE.run * this.longestRunMilliseconds + PATIENCE.queue * queueMilliseconds;
  }

  /** Jobs queued before this are overdue. */
  get cutoff(): number {
    return this.now - this.patienceMilliseconds;
  }

  isOverdue(job: Contender): boolean {
    return job.queuedAt < this.cutoff;
  }

  isWide({ spec }: Contender): boolean {
    return spec.cpus > 1 && spec.cpus > this.widest / 4;
  }

  /** How much later than its first chance the job is promised its start. Infinity for one that gets no promise. */
  slackFor(job: Contender): number {
    if (job.ordering !== 'balanced') return 0;
    if (this.isOverdue(job)) return SLACK.overdue * this.longestRunMilliseconds;
    return this.isWide(job) ? SLACK.wide * this.longestRunMilliseconds : Infinity;
  }

  /**
   * Stands in for the share among a project's users, as a part of its span. Usage counts for less than size, but at the
   * ends: who has had next to nothing goes even before overdue jobs, and who has had most goes last.
   */
  userRelief(job: Contender): number {
    const { part, entitled } = job.account;
    const isMost = part > Math.max(0.5, entitled) && !this.isOverdue(job);
    return (
      (part < entitled * USER.little ? USER.first : isMost ? -USER.last : 0) - USER.slope * Math.log(part / entitled)
    );
  }

  /** Zero for an hour on one cpu. It no longer counts once the job is overdue. */
  sizePoints(job: Contender): number {
    if (this.isOverdue(job)) return 0;
    const turn = this.turns?.get(job.id);
    if (turn !== undefined) return TURN_POINTS.first - turn * TURN_POINTS.step;
    const length = Math.log((job.kind.predictedSeconds + BRIEF_SECONDS) / (3600 + BRIEF_SECONDS));
    return (this.isWide(job) ? WIDE_POINTS : 0) - POINTS * (length + WIDTH_POWER * Math.log(job.spec.cpus));
  }

  waitingPoints(job: Contender): number {
    return this.isOverdue(job) ? OVERDUE_POINTS * (2 - this.patienceMilliseconds / (this.now - job.queuedAt)) : 0;
  }
}
