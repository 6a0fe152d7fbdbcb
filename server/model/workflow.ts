import { arraySize } from './array';
import type { Parents } from './graph';
import type { JobSpec, StoredFile } from './job';

export const ALGORITHMS = ['best', 'heft', 'topological', 'longest-first', 'shortest-first'] as const;
export type Algorithm = (typeof ALGORITHMS)[number];

export const FAILURE_POLICIES = ['continue', 'stop'] as const;

export interface WorkflowSettings {
  /** The most jobs that may be at resources at once. */
  maxRunning?: number;
  onFailure: (typeof FAILURE_POLICIES)[number];
  algorithm: Algorithm;
  /** Those of the command line. They are part of the tasks already, and are kept to be laid over a corrected file. */
  flags?: Record<string, unknown>;
}

export interface TaskSpec {
  name: string;
  spec: JobSpec;
  /** Names of tasks. */
  after: string[];
  /** Of one of its jobs. */
  estimateSeconds?: number;
  /** The outputs that were written with a slash, which other tasks may fill too. */
  folders?: string[];
}

/** A workflow as all code reads it. workflow-file.ts has the form that users write. */
export interface WorkflowSpec {
  /** Its name, the jobs that it comes after, and the tasks' defaults. It has no command. */
  spec: JobSpec;
  settings: WorkflowSettings;
  tasks: TaskSpec[];
}

export interface TaskDefinition extends TaskSpec {
  /** Its own, without those that it receives. */
  inputs: StoredFile[];
}

/** Times are epoch milliseconds. */
export interface PlannedTask {
  name: string;
  /** Absent where no resource could run it. */
  resource?: string;
  start: number;
  end: number;
}

export interface WorkflowPlan {
  at: number;
  algorithm: Algorithm;
  /** Why it was made. */
  reason: string;
  /** From `at`. */
  makespanSeconds: number;
  lowerBoundSeconds: number;
  criticalPath: string[];
  /** Those that had not succeeded, in the order of their turns. */
  tasks: PlannedTask[];
}

export const jobCountOf = ({ spec }: Pick<TaskSpec, 'spec'>): number => (spec.array ? arraySize(spec.array) : 1);

/** Leaves out names that are not among the tasks. */
export function parentsOf(tasks: readonly Pick<TaskSpec, 'name' | 'after'>[]): Parents {
  const places = new Map(tasks.map(({ name }, at) => [name, at]));
  return tasks.map(({ after }) => after.flatMap((name) => places.get(name) ?? []));
}

/** What tasks that do alike work have in common: `align` for `align_07` and `align-chr2`. */
export function kindOf(name: string): string {
  return /^[^\d]+?(?=[_-][^_-]*\d|\d|$)/.exec(name)?.[0] ?? name;
}

/** Equal for jobs that ask the same of a resource. */
export function demandsOf({ name, command, script, env, inputs, outputs, array, sweep, ...demands }: JobSpec): string {
  // The visits of a series are alike.
  const { observe } = demands;
  return JSON.stringify(
    observe?.repeat ? { ...demands, observe: { ...observe, repeat: { ...observe.repeat, visit: 1 } } } : demands,
  );
}
