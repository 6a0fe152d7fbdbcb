// A queue and its machines at one moment, and a plan for them. Times are seconds from that moment.

export interface Machine {
  name: string;
  cpus: number;
  /** What is taken now, and for how much longer. */
  running: { cpus: number; seconds: number }[];
}

export interface QueuedJob {
  id: string;
  cpus: number;
  seconds: number;
  /** The latest start that is still acceptable. Negative for a job that is late already. */
  dueSeconds: number;
  /** Indices of those that may run it. At least one, and each is wide enough. */
  machines: number[];
}

export interface Snapshot {
  machines: Machine[];
  jobs: QueuedJob[];
}

export interface Start {
  job: QueuedJob;
  machine: number;
  at: number;
}

/** All but `seconds` bound the work, and so give the same plan on any computer. */
export interface Effort {
  /** The jobs that the solver arranges. The rest follow in the heuristic's order. */
  jobs: number;
  nodes?: number;
  seconds?: number;
}

export interface Plan {
  /** Earliest first. */
  starts: Start[];
  /** Late jobs, or seconds of tardiness. */
  cost: number;
  heuristicCost: number;
  /** No plan costs less. */
  bound: number;
  /** The part of the cost that a better plan might still save. Zero proves the plan optimal. */
  gap: number;
  source: 'solver' | 'heuristic';
  /** Why the solver gave no answer, if it broke down. */
  failure?: string;
}
