// What wait users accept, and how content a longer one leaves them. Times are seconds.
import { sum } from './lists';

export interface Patience {
  /** A job accepts a wait of `factor` times its length plus `baseSeconds`, which may be negative. */
  factor: number;
  baseSeconds: number;
  /** How steeply satisfaction falls past that wait. With 1 it halves when the response time doubles. */
  steepness: number;
}

/** The median of the answers that Schlagkamp and others gathered at TU Dortmund (HPCS 2016). */
export const DEFAULT_PATIENCE: Patience = { factor: 0.7, baseSeconds: 1770.6, steepness: 1 };

export interface Waited {
  waitSeconds: number;
  runSeconds: number;
  /** The job's own, which goes before the function's. */
  acceptableWaitSeconds?: number;
}

export function acceptableWait({ factor, baseSeconds }: Patience, lengthSeconds: number, own?: number): number {
  return own ?? Math.max(0, factor * lengthSeconds + baseSeconds);
}

/** By how much the wait was too long. A job is late if this is above zero. */
function tardiness(patience: Patience, job: Waited): number {
  return Math.max(0, job.waitSeconds - acceptableWait(patience, job.runSeconds, job.acceptableWaitSeconds));
}

/** From 0 to 1: the acceptable response time over the real one. */
export function satisfaction(patience: Patience, job: Waited): number {
  const excess = tardiness(patience, job);
  return excess ? (1 - excess / (job.waitSeconds + job.runSeconds)) ** patience.steepness : 1;
}

/** Sums up any number of jobs, in memory that grows only with their users. */
export class SatisfactionTally {
  private jobs = 0;
  private late = 0;
  private readonly users = new Map<string | number, { jobs: number; total: number }>();

  constructor(private readonly patience: Patience = DEFAULT_PATIENCE) {}

  add(user: string | number, job: Waited): void {
    const own = this.users.get(user) ?? { jobs: 0, total: 0 };
    own.jobs++;
    own.total += satisfaction(this.patience, job);
    this.users.set(user, own);
    this.jobs++;
    if (tardiness(this.patience, job)) this.late++;
  }

  /** The share of jobs that started within their acceptable wait. */
  get inTime(): number {
    return this.jobs ? 1 - this.late / this.jobs : 1;
  }

  /** Averaged for each user and then over users, so that a busy user counts no more than another. */
  get graded(): number {
    return this.users.size ? sum([...this.users.values()], ({ jobs, total }) => total / jobs) / this.users.size : 1;
  }
}

/** What a plan minimises: the number of late jobs, or their summed tardiness. */
export const OBJECTIVES = ['late', 'tardiness'] as const;
export type Objective = (typeof OBJECTIVES)[number];
