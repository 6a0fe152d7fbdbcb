// How the grid is shared, as the broker reads it: users are ids, sizes are bytes and times are epoch milliseconds.
// A list that is absent restricts nothing.
import type { OpeningHours } from './hours';
import { DEFAULT_PATIENCE, type Objective, type Patience } from './satisfaction';

export const ORDERINGS = ['balanced', 'tickets', 'priority', 'fifo'] as const;
export type Ordering = (typeof ORDERINGS)[number];

export interface QueueRule {
  name: string;
  ordering: Ordering;
  /** The cpus that its jobs may hold at resources, pending or running. */
  slots?: number;
  resources?: string[];
  users?: string[];
  /** For one job. */
  maxCpus?: number;
  maxMemoryBytes?: number;
  maxTimeSeconds?: number;
  /** When its jobs may be sent to resources. */
  hours?: OpeningHours[];
}

export interface ProjectRule {
  name: string;
  parent?: string;
  /** Its share among its siblings, over time. Its users share that equally. */
  tickets: number;
  /** Its share of what runs at any moment, whatever it has used before. */
  functional: number;
  /** Added to the priority of its jobs. */
  override: number;
  users?: string[];
}

export interface DepartmentRule {
  name: string;
  users: string[];
  /** A user in departments may use what any of them may. A user in none is not restricted. */
  resources?: string[];
  queues?: string[];
  projects?: string[];
}

export const LIMIT_SCOPES = ['user', 'project', 'department', 'queue', 'resource'] as const;
export type LimitScope = (typeof LIMIT_SCOPES)[number];

/** Counts jobs at resources, pending or running. */
export interface LimitRule {
  name: string;
  /** The jobs that it covers. */
  only: Partial<Record<LimitScope, string[]>>;
  /** Counted apart for each of these. With none, all that it covers are counted together. */
  per: LimitScope[];
  jobs?: number;
  cpus?: number;
  memoryBytes?: number;
  gpus?: number;
  licences?: Record<string, number>;
}

/** Keeps cpus from everyone else's jobs. With no users, projects or cpus it is a maintenance window. */
export interface ReservationRule {
  name: string;
  resource: string;
  /** Absent means all. */
  cpus?: number;
  from: number;
  to: number;
  users: string[];
  projects: string[];
}

/** The span of each part of a priority, in points. */
export interface Weights {
  share: number;
  functional: number;
  waiting: number;
  deadline: number;
}

export interface Policy {
  queues: QueueRule[];
  /** For jobs that name none. Without it they are in no queue, and their order is `balanced`. */
  defaultQueue?: string;
  projects: ProjectRule[];
  departments: DepartmentRule[];
  limits: LimitRule[];
  reservations: ReservationRule[];
  weights: Weights;
  /** Of past usage. */
  halfLifeSeconds: number;
  /** The share of all jobs without a project, beside the top projects. */
  defaultTickets: number;
  patience: Patience;
  /** With it, the MILP orders the head of the `balanced` jobs. */
  milp?: Objective;
}

/** The jobs that could also run elsewhere, and may be left pending at a busy cluster. */
export const DEFAULT_ALLOWANCE = 10;

export const DEFAULT_POLICY: Policy = {
  queues: [],
  projects: [],
  departments: [],
  limits: [],
  reservations: [],
  weights: { share: 1000, functional: 1000, waiting: 10, deadline: 200 },
  halfLifeSeconds: 7 * 86_400,
  defaultTickets: 100,
  patience: DEFAULT_PATIENCE,
};

/** In points. The highest total goes first. */
export interface Priority {
  total: number;
  posix: number;
  share: number;
  functional: number;
  override: number;
  size: number;
  waiting: number;
  deadline: number;
}

/** Fractions of the whole, among the projects that have work. The name "" stands for jobs without a project. */
export interface Share {
  project: string;
  entitled: number;
  used: number;
}
