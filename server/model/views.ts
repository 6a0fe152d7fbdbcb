// What the API returns. It is plain JSON: times are epoch milliseconds, and what is not known is null.

import type { JobSpec, StoredFile } from './job';
import type { JobFile } from './job-file';
import type { ResourceKind } from './kinds';
import type { HostKey, LoginInput, ResourceInput, Sharing } from './resource';
import type { TokenScope } from './rights';
import type { AttemptPhase, Cause, JobState, LoginState, Outcome, ResourceState } from './states';
import type { Partition, SiteNode } from './survey';

export interface Page<Row> {
  rows: Row[];
  /** Null on the last page. */
  nextCursor: string | null;
}

export interface Person {
  id: string;
  name: string;
}

// Jobs

export type StateCounts = Partial<Record<JobState, number>>;

/** A job, or a whole array. Every user may see it. */
export interface JobRow {
  id: string;
  name: string;
  owner: Person;
  /** Whether the row stands for many jobs: an array, or a workflow. */
  isArray: boolean;
  isWorkflow: boolean;
  /** Of many jobs, whether the first in their state is one. */
  isObservation: boolean;
  /** Within a workflow, such as "41.add". */
  taskId: string | null;
  arrayIndex: number | null;
  jobCount: number;
  counts: StateCounts;
  state: JobState;
  /** Of an array, these three are those of its first job in the array's state. */
  cause: Cause | null;
  exitCode: number | null;
  /** Null for anyone but the owner and admins. */
  reason: string | null;
  /** Of the latest attempt. An array has the names of all, joined by commas. */
  resource: string | null;
  /** Zero for an array. */
  attemptCount: number;
  submittedAt: number;
  startedAt: number | null;
  endedAt: number | null;
}

export const JOB_SORTS = ['id', 'started', 'ended'] as const;
export type JobSort = (typeof JOB_SORTS)[number];

export interface JobDetail extends JobRow {
  /** Null for anyone but the owner and admins. `file` and `inputs` submit the same work again. */
  definition: { spec: JobSpec; file: JobFile; inputs: StoredFile[] } | null;
}

export interface Submitted extends JobRow {
  /** Set when no registered resource could ever run the job. */
  warning: string | null;
}

export interface Controlled {
  /** The jobs that the command went to. */
  count: number;
  /** The ids that had no job in a state that allows it. */
  skipped: { id: string; reason: string }[];
  /** False when the engine is away. It carries the command out on its return. */
  applied: boolean;
}

export interface AttemptView {
  id: string;
  number: number;
  phase: AttemptPhase;
  resource: string;
  target: string;
  nativeId: string | null;
  node: string | null;
  outcome: Outcome | null;
  createdAt: number;
  startedAt: number | null;
  endedAt: number | null;
}

export interface Script {
  name: string;
  text: string;
}

export interface EventView {
  id: number;
  /** A job, or a whole submission. */
  job: string;
  at: number;
  state: JobState;
  /** Null for anyone but the owner and admins. */
  message: string | null;
}

export interface OutputFile extends StoredFile {
  job: string;
  /** Relative to the server's address. */
  url: string;
}

// Charts

/** A bar for each attempt, as columns of equal length. */
export interface Gantt {
  from: number;
  to: number;
  /** Whether older bars were left out. */
  truncated: boolean;
  resources: string[];
  /** By the number of the submission. */
  submissions: Record<string, { name: string; owner: string }>;
  bars: {
    job: string[];
    /** An index into `resources`. */
    resource: number[];
    /** Milliseconds since `from`, negative before it. The attempt waits at its resource from `sent` to `started`. */
    sent: number[];
    started: (number | null)[];
    ended: (number | null)[];
    cause: (Cause | null)[];
  };
}

export interface LoadPoint {
  at: number;
  cpus: number;
  busyCpus: number;
  waitingJobs: number;
}

/** The highest values in each of equal intervals. A series starts with its first sample. */
export interface Load {
  /** The broker's own queue. */
  queue: LoadPoint[];
  resources: { name: string; points: LoadPoint[] }[];
}

// Registry

export interface ResourceRow {
  name: string;
  kind: ResourceKind;
  description: string | null;
  state: ResourceState;
  drained: boolean;
  /** The ssh host. Users can connect a login of their own only where there is one. */
  host: string | null;
  /** Whether the viewer has a login here. */
  usable: boolean;
  /** Of the nodes that are up, by the latest survey. */
  load: { nodes: number; cpus: number; freeCpus: number; gpus: number; freeGpus: number; pendingJobs: number } | null;
  surveyedAt: number | null;
  /** Ours that have not ended. */
  liveAttempts: number;
  /** Whether several users run under one account here. */
  sharesAccount: boolean;
}

export interface ResourceDetail extends ResourceRow {
  partitions: Partition[];
  nodes: SiteNode[];
  /** Those that the viewer may use. An admin sees all. */
  logins: LoginView[];
  /** Null for anyone but admins. */
  config: ResourceInput | null;
  hostKeys: HostKey[];
}

export interface LoginView {
  id: number;
  resource: string;
  owner: Person;
  /** The account's name on the resource, where known. */
  account: string | null;
  state: LoginState;
  message: string | null;
  surveyedAt: number | null;
  /** Whether it uses a key that we made, whose public half must be installed at the site. */
  ownKey: boolean;
  metered: boolean;
  sharing: Sharing;
  grants: Person[];
  /** Everyone who may run under this account, by this login or another. With several, they can read each other's files. */
  accountUsers: Person[];
  /** Whether the account can read the server's data, which keeps it to admins. */
  adminsOnly: boolean;
  /** Whether the viewer may run under it. */
  usable: boolean;
  /** Null unless the viewer may change, test and sign in to it. */
  config: LoginInput | null;
}

// Accounts

export const ROLES = ['user', 'operator', 'admin'] as const;
export type Role = (typeof ROLES)[number];

export const SHORTEST_PASSWORD = 10;

export interface Viewer extends Person {
  email: string;
  role: Role;
  /** The right to submit, which is separate from the role. */
  submits: boolean;
  /** Of the token that the request came with. */
  scope?: TokenScope;
}

export interface UserRow extends Viewer {
  disabled: boolean;
  createdAt: number;
}

export type LinkKind = 'setup' | 'invitation' | 'reset';

export interface LinkView {
  kind: LinkKind;
  /** Null for the setup, where the first admin chooses it. */
  email: string | null;
}

/** Shown once. `path` follows the server's address. */
export interface NewLink {
  path: string;
  expiresAt: number;
}

export interface Invitation {
  id: number;
  email: string;
  role: Role;
  expiresAt: number;
}

export interface TokenView {
  id: number;
  name: string;
  start: string;
  scope: TokenScope;
  createdAt: number;
  expiresAt: number | null;
}
