export const JOB_STATES = [
  'waiting',
  'queued',
  'held',
  'pending',
  'running',
  'suspended',
  'succeeded',
  'failed',
  'cancelled',
] as const;
export type JobState = (typeof JOB_STATES)[number];

export const FINAL_STATES: readonly JobState[] = ['succeeded', 'failed', 'cancelled'];
export const isFinal = (state: JobState): boolean => FINAL_STATES.includes(state);

export const LIVE_STATES: JobState[] = JOB_STATES.filter((state) => !isFinal(state));

const MOST_TELLING_FIRST: JobState[] = [
  'running',
  'suspended',
  'pending',
  'queued',
  'held',
  'waiting',
  'failed',
  'cancelled',
];

/** The state of an array: live while any job is, and `succeeded` only when all are. */
export function overallState(counts: Partial<Record<JobState, number>>): JobState {
  return MOST_TELLING_FIRST.find((state) => counts[state]) ?? 'succeeded';
}

/** `collecting`: the outcome is known, and the logs and outputs are on their way back. */
export type AttemptPhase = 'submitting' | 'pending' | 'running' | 'suspended' | 'collecting' | 'ended';

export const LIVE_PHASES: AttemptPhase[] = ['submitting', 'pending', 'running', 'suspended', 'collecting'];

/** Why an attempt or a job ended. */
export const CAUSE_LABELS = {
  success: 'Succeeded',
  exit: 'Exited with an error',
  signal: 'Killed by a signal',
  walltime: 'Ran out of time',
  memory: 'Ran out of memory',
  missingOutput: 'An output is missing',
  handover: 'Could not receive its files',
  preempted: 'Pre-empted',
  checkpointed: 'Left with a checkpoint',
  nodeFailure: 'Node failure',
  lost: 'Lost',
  rejected: 'Rejected by the resource',
  siteError: 'Could not start',
  withdrawn: 'Withdrawn',
  missed: 'Not observed in its window',
  cancelled: 'Cancelled',
  predecessor: 'A predecessor did not succeed',
} as const;
export type Cause = keyof typeof CAUSE_LABELS;

export interface Usage {
  wallSeconds?: number;
  cpuSeconds?: number;
  maxMemoryBytes?: number;
}

export interface Outcome {
  cause: Cause;
  /** A sentence for the job's owner. */
  message: string;
  exitCode?: number;
  signal?: number;
  usage?: Usage;
}

export type LogStream = 'stdout' | 'stderr';

/** `stale`: not answering, tried again by itself. The last three wait for a person. */
export type LoginState = 'connecting' | 'ready' | 'stale' | 'needsLogin' | 'refused' | 'hostKey';

/** The best state among a resource's logins, unless it is drained or has none. */
export type ResourceState = LoginState | 'drained' | 'noLogin';

const BEST_FIRST: LoginState[] = ['ready', 'connecting', 'stale', 'hostKey', 'needsLogin', 'refused'];

export function resourceState(drained: boolean, logins: LoginState[]): ResourceState {
  return drained ? 'drained' : (BEST_FIRST.find((state) => logins.includes(state)) ?? 'noLogin');
}
