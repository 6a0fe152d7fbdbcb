// An attempt, as the agent holds it.

import type { Ad } from '../classad';
import type { Claim, Held, Report } from '../model/agent';
import type { Launch, Task } from '../model/launch';

export type Imposed = NonNullable<Report['imposed']>;

/** The jobs of one claim, which share a directory. */
export interface Batch {
  claim: Claim;
  /** As it runs here. */
  launch: Launch;
  ad: Ad;
  /** Those whose files are not yet removed. */
  jobs: Set<Job>;
  /** The slots whose directories stay. */
  kept: Set<number>;
  /** Settles once nothing more is written for it. */
  staged: Promise<unknown>;
}

export interface Job {
  task: Task;
  batch: Batch;
  phase: 'staging' | 'waiting' | 'running' | 'ended';
  startedAt?: number;
  /** Why the machine ended it, which counts unless the job turns out to have ended by itself. */
  imposed?: Imposed;
  /** While it is being stopped: until then it is left to take a checkpoint. */
  leavesBy?: number;
  vitals?: Held['vitals'];
  /** The latest that has been sent. */
  checkpoint?: Held['checkpoint'];
  isStopping?: boolean;
  /** The server has given it up. */
  isForgotten?: boolean;
  /** By the owner's policy. */
  suspendedAt?: number;
  isPausedByUser?: boolean;
  /** Whether its processes have been stopped. */
  isFrozen?: boolean;
  /** Set once all its results are sent. With `keepAllBut`, it has left other files too. */
  stored?: { keepAllBut?: string[] };
  /** Kept until the server has stored it. */
  report?: Report;
}

export const tasksOf = (jobs: Job[]): Task[] => jobs.map(({ task }) => task);
