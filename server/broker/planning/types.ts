// Times are seconds from the start of the workflow.
import type { Algorithm } from '../../model/workflow';

export interface Task {
  id: string;
  /** The run time on a machine of speed 1. */
  seconds: number;
  /** The tasks that must end first, and how much each of them sends. */
  after: readonly { id: string; bytes: number }[];
  /** The machines that can run it, if not all. */
  machines?: readonly string[];
}

/** Runs one task at a time. */
export interface Machine {
  id: string;
  site: string;
  speed: number;
}

export interface Link {
  bytesPerSecond: number;
  latencySeconds: number;
}

export interface Platform {
  machines: readonly Machine[];
  /** Between two machines of one site. */
  localLink: Link;
  remoteLink: Link;
}

export interface Slot {
  id: string;
  machine: string;
  start: number;
  end: number;
}

/** Where a workflow stands when the rest of it is planned. */
export interface Progress {
  now: number;
  /** Finished tasks, and running ones with their expected end. Their machines need not be in the platform. */
  fixed: readonly Slot[];
  /** Machines that take no more tasks. What finished there is stored, and is sent as if from there. */
  lost?: readonly string[];
  /** The plan so far. Inputs are on their way to its machines, and set out only now for any other. */
  previous?: readonly Slot[];
}

export interface PlanOptions {
  algorithm?: Algorithm;
  progress?: Progress;
  /** The share of its usual work that `best` may do: 1 takes about a second. */
  effort?: number;
}

export interface Plan {
  algorithm: Algorithm;
  makespan: number;
  /** No plan ends sooner. */
  lowerBound: number;
  /** The chain of tasks not yet started that ends last when each has the fastest machine and transfers are free. */
  criticalPath: { end: number; tasks: string[] };
  /** Every task, fixed ones too, in order of start. */
  tasks: Slot[];
}
