// All that queueing knows of a job. How long the job will really run is not among it. Times are epoch milliseconds.
import type { JobSpec } from '../../model/job';
import type { Ordering } from '../../model/policy';
import type { JobKind } from './run-times';
import type { Account } from './shares';

export type Asked = Pick<JobSpec, 'cpus' | 'timeSeconds' | 'priority' | 'deadline' | 'acceptableWaitSeconds'>;

export interface Contender {
  id: string;
  submission: number;
  spec: Asked;
  queuedAt: number;
  ordering: Ordering;
  account: Account;
  kind: JobKind;
  /** Cpus times seconds, as predicted when it was queued. */
  work: number;
  top?: { at: number; ofAll: boolean };
  task?: { order: number };
  place?: { startedAt?: number; leaving?: boolean };
}

/** A job's part of something that is counted. Claims with one key add up. */
export interface Claim {
  key: string;
  amount: number;
  capacity: number;
  /** Such as `the limit "gpu" of 4 GPUs`. */
  label(): string;
}

/** A job that has a place. */
export interface Holder extends Contender {
  place: { startedAt?: number; leaving?: boolean };
  claims: Claim[];
}
