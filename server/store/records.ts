// The live queue as the engine holds it in memory. Times are epoch milliseconds.

import type { Checkpoint } from '../model/checkpoint';
import type { Supply } from '../model/handover';
import type { JobSpec, Overrides, StoredFile } from '../model/job';
import type { Launch } from '../model/launch';
import type { Vitals } from '../model/native';
import type { AttemptPhase, Cause, JobState, Outcome } from '../model/states';
import type { PlannedTask, TaskDefinition, WorkflowPlan, WorkflowSettings } from '../model/workflow';

export interface SubmissionRecord {
  id: number;
  ownerId: string;
  /** For what one job does, use `workOf`. */
  spec: JobSpec;
  inputs: StoredFile[];
  workflow?: WorkflowRecord;
  /** Those that have not ended. */
  jobs: Set<JobRecord>;
}

export interface WorkflowRecord {
  settings: WorkflowSettings;
  tasks: Map<string, TaskRecord>;
  plan?: WorkflowPlan;
}

export interface TaskRecord extends TaskDefinition {
  position: number;
  /** How many of its jobs have not succeeded. */
  unfinished: number;
  /** Those that have not ended. */
  jobs: Set<JobRecord>;
  /** The outputs of those that have succeeded. */
  supplies: Supply[];
  /** Its predecessors have succeeded, and it has its turn in the plan. */
  isReady?: boolean;
  hasSuccessors?: boolean;
  planned?: PlannedTask & { order: number };
}

/** The intent to take an attempt away from its resource. It is committed before anything is done about it. */
export interface Stop {
  outcome: Outcome;
  /** A withdrawal, which leaves a job alone once it has started. */
  unlessStarted: boolean;
  at: number;
  /** For a running job that the broker evicts: what becomes of it. */
  next?: 'migrate' | 'requeue' | 'hold';
  /** Until then it is left to take a checkpoint and end by itself. */
  until?: number;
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
  /** The last attempt that its scheduler was asked to hold. */
  heldAttempt?: string;
  /** Moved to the top of its owner's jobs, or of everyone's. */
  top?: { at: number; ofAll: boolean };
  stop?: Stop;
  /** The intent to suspend its attempt. A lifted one stays until the resource has been told. */
  suspension?: { by: string; rule?: string; isLifted?: boolean };
  checkpoint?: Checkpoint;
  /** The frames that an observation has taken. A later attempt takes only the rest. */
  frames?: (StoredFile & { source?: string })[];
  /** When an observation was first queued. A series without windows counts from then. */
  since?: number;
  /** Attempts that ended with a checkpoint. */
  departures?: number;
  /** The resource that it was migrated from, and keeps away from for a while. */
  left?: { resource: string; at: number };
}

export interface JobRecord {
  id: string;
  submission: SubmissionRecord;
  position: number;
  index?: number;
  /** Its name, in a workflow. */
  task?: string;
  state: JobState;
  reason?: string;
  cause?: Cause;
  exitCode?: number;
  resource?: string;
  attemptCount: number;
  progress: Progress;
  /** Not stored: after a restart, it counts from the submission. */
  queuedAt?: number;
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
  /** The latest from its wrapper. Not stored. */
  vitals?: Vitals;
  /** Once they are in the file store. Not read back. */
  outputs?: StoredFile[];
  /** Set once its results are stored: what may then go at the resource. Not read back. */
  stored?: { keepAllBut?: string[] };
  createdAt: number;
  /** When the scheduler took it. Not stored. */
  acceptedAt?: number;
  startedAt?: number;
  endedAt?: number;
}

export function taskIn({ submission, task }: JobRecord): TaskRecord | undefined {
  return task === undefined ? undefined : submission.workflow?.tasks.get(task);
}

/** What the job is to do, as submitted. */
export function workOf(job: JobRecord): Pick<SubmissionRecord, 'spec' | 'inputs'> {
  return taskIn(job) ?? job.submission;
}

export function suppliesFor({ tasks }: WorkflowRecord, { inputs, after }: TaskRecord): Supply[] {
  return [...inputs.map((file) => ({ file })), ...after.flatMap((name) => tasks.get(name)?.supplies ?? [])];
}

/** With those that it receives from the tasks before it. */
export function inputsOf(job: JobRecord): StoredFile[] {
  const [{ workflow, inputs }, task] = [job.submission, taskIn(job)];
  return workflow && task ? suppliesFor(workflow, task).map(({ file }) => file) : inputs;
}
