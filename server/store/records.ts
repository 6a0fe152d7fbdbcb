// The live queue as the engine holds it in memory. Times are epoch milliseconds.
import type { JobSpec, Overrides, StoredFile } from '../model/job';
import type { Launch } from '../model/launch';
import type { AttemptPhase, Cause, JobState, Outcome } from '../model/states';

export interface SubmissionRecord {
  id: number;
  ownerId: string;
  spec: JobSpec;
  inputs: StoredFile[];
  /** Those that have not ended. */
  jobs: Set<JobRecord>;
}

/** The intent to take an attempt away from its resource. It is committed before anything is done about it. */
export interface Stop {
  outcome: Outcome;
  /** A withdrawal, which leaves a job alone once it has started. */
  unlessStarted: boolean;
  at: number;
}

export interface Progress {
  /** Attempts that have counted against `retries`. */
  failures?: number;
  /** Attempts that were pre-empted or lost, and those that were withdrawn. */
  reruns?: number;
  moves?: number;
  /** Resources, or `resource/partition`, that have turned the job away. */
  avoid?: string[];
  overrides?: Overrides;
  /** Its predecessors have succeeded. */
  unblocked?: boolean;
  hold?: boolean;
  stop?: Stop;
}

export interface JobRecord {
  id: string;
  submission: SubmissionRecord;
  position: number;
  index?: number;
  state: JobState;
  reason?: string;
  cause?: Cause;
  exitCode?: number;
  resource?: string;
  attemptCount: number;
  progress: Progress;
  startedAt?: number;
  endedAt?: number;
  /** The one that has not ended. */
  attempt?: AttemptRecord;
}

export interface LaunchRecord extends Launch {
  loginId: number;
  resource: string;
}

/** What the store keeps of a launch, beside its own columns and what the submission holds. */
export type LaunchDetails = Pick<Launch, 'workdir' | 'jobs' | 'account' | 'settings'>;

export interface AttemptRecord {
  id: string;
  job: JobRecord;
  launch: LaunchRecord;
  slot: number;
  number: number;
  phase: AttemptPhase;
  nativeId?: string;
  node?: string;
  held: boolean;
  outcome?: Outcome;
  createdAt: number;
  /** When the scheduler took it. Not stored. */
  acceptedAt?: number;
  startedAt?: number;
  endedAt?: number;
}
