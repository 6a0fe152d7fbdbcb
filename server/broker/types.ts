// What the broker is told, and what it answers. Times are epoch milliseconds.
import type { Feature } from '../model/abilities';
import type { JobSpec, Need } from '../model/job';
import type { LoginConfig, ResourceConfig, Sharing } from '../model/resource';
import type { SiteSettings } from '../model/settings';
import type { LoginState } from '../model/states';
import type { LoginSurvey } from '../model/survey';
import type { Role } from '../model/views';

/** Only users who may run jobs are known to the broker. */
export interface User {
  id: string;
  name: string;
  role: Role;
}

export interface Login {
  id: number;
  resource: ResourceConfig;
  drained: boolean;
  config: LoginConfig;
  ownerId: string;
  sharing: Sharing;
  grants: string[];
  state: LoginState;
  message?: string;
  hasQueue: boolean;
  features: Feature[];
  settings: SiteSettings;
  survey?: LoginSurvey;
  /** When the survey was asked for, so that whatever happened later may be missing from it. */
  surveyedAt: number;
  /** The least time between two queries to the scheduler. */
  intervalMilliseconds: number;
}

/** Where a job has been sent. */
export interface Place {
  login: number;
  partition: string;
  /** When the scheduler took it. */
  acceptedAt?: number;
  startedAt?: number;
  node?: string;
  /** Held at the site by its owner, so it waits for no room. */
  held?: boolean;
  /** Being withdrawn or cancelled. */
  leaving?: boolean;
}

/** What decides where a job can run. */
export interface Demand {
  ownerId: string;
  spec: JobSpec;
  /** Resources, or `resource/partition`, that have turned the job away. */
  avoid: readonly string[];
}

/** A job that is queued in the broker, or has a place. */
export interface Job extends Demand {
  id: string;
  submission: number;
  queuedAt: number;
  /** How often it has been moved. */
  moves: number;
  place?: Place;
}

export type Change =
  /** `resources` are all names, also those without a login. */
  | { kind: 'registry'; users: User[]; resources: string[]; logins: Login[] }
  | { kind: 'login'; login: Login }
  | { kind: 'probed'; login: number; needs: Need[]; found: boolean[]; at: number }
  /** The site would not take this many jobs on top of those that it has. */
  | { kind: 'busy'; login: number; refused: number; at: number }
  | { kind: 'job'; job: Job }
  /** It is no longer queued, and has no place. */
  | { kind: 'left'; id: string; at: number; result?: 'success' | 'quickFailure' }
  /** Forget how this submission's jobs have fared. */
  | { kind: 'forget'; submission: number };

/** Jobs of one submission, to be sent as one native job or array. */
export interface Dispatch {
  login: Login;
  partition: string;
  /** As it applies at this resource. */
  spec: JobSpec;
  jobs: string[];
}

export interface Probe {
  login: number;
  needs: Need[];
}

export interface Decisions {
  dispatches: Dispatch[];
  /** Pending jobs to withdraw, so that they can be placed again. */
  moves: { job: string; reason: string }[];
  probes: Probe[];
  /** Logins whose load should be measured again. */
  surveys: number[];
  /** When to decide again even if nothing changes. Absent while no job waits. */
  nextAt?: number;
}
