// What the broker is told, and what it answers. Times are epoch milliseconds.
import type { Feature } from '../model/abilities';
import type { JobSpec, Need } from '../model/job';
import type { Policy } from '../model/policy';
import type { LoginConfig, ResourceConfig, Sharing } from '../model/resource';
import type { SiteSettings } from '../model/settings';
import type { LoginState } from '../model/states';
import type { LoginSurvey } from '../model/survey';
import type { Role } from '../model/views';
import type { Lessons } from './forecast/forecaster';

/** Only users who may run jobs are known to the broker. */
export interface User {
  id: string;
  name: string;
  /** Unlike the name, not the user's own choice. */
  email: string;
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
  /** Tells a machine from others that go by the same resource's name, such as the pilots on a cluster. */
  machine?: string;
  /** Without a queue: the jobs that it may be handed beyond those that it can start. */
  backlog?: number;
  /** It takes no job that would still be running then. */
  endsAt?: number;
  /** Jobs that give a time up to this are left for pilots, instead of being sent. */
  pilotSeconds?: number;
}

/** Where a job has been sent. */
export interface Place {
  login: number;
  partition: string;
  /** When the scheduler took it. */
  acceptedAt?: number;
  startedAt?: number;
  node?: string;
  /** The time limit that it was sent with. */
  timeSeconds?: number;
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
  /** Moved to the top of its owner's jobs, or of everyone's. */
  top?: { at: number; ofAll: boolean };
  /** It may be stopped for a job of higher POSIX priority. */
  preemptible?: boolean;
  /** In a workflow. Only jobs of one task are sent together. */
  task?: {
    name: string;
    /** Its turn in the plan, lowest first. */
    order: number;
    /** The planned resource, which it waits for while that could run it. */
    resource?: string;
    /** The most jobs of the whole workflow that may be at resources. */
    cap?: number;
  };
}

export type Change =
  /** `resources` are all names, also those without a login. `logins` replace those of the last such change. */
  | { kind: 'registry'; users: User[]; resources: string[]; logins: Login[] }
  /** A new login, or news of one. */
  | { kind: 'login'; login: Login }
  | { kind: 'policy'; policy: Policy }
  /** Use from before the start, as of the time `at`. The broker counts the jobs that it sees run. */
  | { kind: 'usage'; ownerId: string; project?: string; cpuSeconds: number; at: number }
  /** A run from before the start. Oldest first. */
  | { kind: 'ran'; ownerId: string; spec: Pick<JobSpec, 'cpus' | 'timeSeconds'>; seconds: number }
  /** What was learned of a resource's waits before the start. */
  | { kind: 'lessons'; resource: string; lessons: Lessons }
  /** The MILP's first jobs, which replace those of its last plan. Shares and limits outweigh their order. */
  | { kind: 'plan'; jobs: string[]; gap?: number }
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

/** Queued jobs of one shape that are left for pilots. */
export interface PilotWork extends Dispatch {
  ownerId: string;
}

export interface Probe {
  login: number;
  needs: Need[];
}

export interface Decisions {
  dispatches: Dispatch[];
  /** Pending jobs to withdraw, so that they can be placed again. */
  moves: { job: string; reason: string }[];
  /** Running jobs to stop and queue again, for a job of higher priority. */
  preemptions: { job: string; reason: string }[];
  probes: Probe[];
  /** Logins whose load should be measured again. */
  surveys: number[];
  /** When to decide again even if nothing changes. Absent while no job waits. */
  nextAt?: number;
}
