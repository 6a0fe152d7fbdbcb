// What the simulator is given, and what it answers. Times are seconds on the trace's clock.
import type { Solver } from '../broker/milp/solve';
import type { Objective, Patience } from '../model/satisfaction';

export interface TraceJob {
  id: number;
  submit: number;
  width: number;
  /** The requested time, at which the job is killed. */
  estimate: number;
  /** At most the estimate. No policy is shown it before the job has ended. */
  run: number;
  /** -1 where unknown. */
  user: number;
  /** As logged, with -1 for an unknown wait. */
  loggedWait: number;
  loggedRun: number;
}

/** All that a policy is told of a job. `turn` counts the submissions, and `home` is the site of a background job. */
export type Request = Pick<TraceJob, 'width' | 'estimate' | 'user'> & { turn: number; home?: number };

export interface Trace {
  processors: number;
  /** In the order of submission. */
  jobs: TraceJob[];
  /** The trace's zero in epoch seconds, and the IANA zone of its users. */
  startTime?: number;
  timeZone?: string;
  skipped: { reason: string; count: number }[];
}

/** A source of submissions, which may depend on when earlier jobs end. */
export interface Workload {
  /** The time of the next submission as things stand, or Infinity. Never before the last time that it was told. */
  nextAt(): number;
  /** That submission. Its `submit` is that time. */
  take(): TraceJob;
  /** Given the very object that `take` returned. */
  ended?(job: TraceJob, at: number): void;
}

export interface Site {
  name: string;
  processors: number;
  /** Jobs of the site's own users, in the order of submission. They run only there, and are not in the schedule. */
  background?: TraceJob[];
}

export const POLICIES = ['balanced', 'easy', 'fcfs', 'milp', 'tickets', 'functional'] as const;
export type PolicyName = (typeof POLICIES)[number];

export interface Planner {
  solver: Solver;
  objective?: Objective;
  patience?: Patience;
}

export interface Scenario {
  workload: Workload;
  sites: Site[];
  policy: PolicyName;
  /** From `plannerFor`. The policy `milp` needs it, and the others ignore it. */
  planner?: Planner;
  /** Sends each job at once to the site with most free processors, which schedules by EASY, instead of brokering. */
  bindsEarly?: boolean;
  /** Called now and then. It may throw to stop the run. */
  onProgress?(jobsEnded: number): void;
}

/** A job as it ran. */
export interface Run {
  job: TraceJob;
  start: number;
  /** An index into the scenario's sites. */
  site: number;
}
