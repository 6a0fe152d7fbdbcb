import type { Archive } from './checkpoint';
import { attemptId } from './ids';
import type { JobSpec, StoredFile } from './job';
import type { SiteSettings } from './settings';

/** One native submission: a job, or a chunk of an array. Each of its slots is an attempt. */
export interface Launch {
  /** Lower-case letters and digits, never used again. The native job's name holds it. */
  token: string;
  /** The login's work directory, absolute. */
  workdir: string;
  submission: number;
  spec: JobSpec;
  inputs: StoredFile[];
  /** The job in slot n is at n - 1. `index` is its index in the user's array. */
  jobs: { id: string; index?: number; checkpoint?: Archive }[];
  partition: string;
  /** The job's own, or else the login's. */
  account?: string;
  /** The registry's, over the discovered ones. */
  settings: SiteSettings;
}

/** Where an attempt is, at its resource. */
export interface Task {
  /** The attempt's. */
  id: string;
  token: string;
  slot: number;
  workdir: string;
  /** Absent while the reply to the submission is unknown. */
  nativeId?: string;
}

/** With `keepAllBut`, the job's directory stays for some days without these files. */
export type SpentTask = Task & { keepAllBut?: string[] };

export const tasksOf = ({ token, workdir, jobs }: Launch): Task[] =>
  jobs.map((_, at) => ({ id: attemptId(token, at + 1), token, workdir, slot: at + 1 }));

/** The path of an input that is sent to the resource, but not put in the job's directory. */
export const NOT_PLACED = '';

/** Checkpoints travel to a resource as inputs do. */
export const withCheckpoints = (inputs: StoredFile[], jobs: Launch['jobs']): StoredFile[] =>
  inputs.concat(
    jobs.flatMap(({ checkpoint }) => (checkpoint ? { ...checkpoint, path: NOT_PLACED, executable: false } : [])),
  );

/** In a task's directory: its latest checkpoint. */
export const CHECKPOINT_FILE = 'checkpoint.tar';

/** Inputs are kept here by their hash, so that each is sent once. */
export const inputDirectory = (workdir: string): string => `${workdir}/inputs`;

export const launchDirectory = ({ workdir, token }: Pick<Task, 'workdir' | 'token'>): string =>
  `${workdir}/runs/${token}`;

/** Holds the claim, the marks, `stdout`, `stderr`, and `work/`, where the command runs. */
export const taskDirectory = (task: Pick<Task, 'workdir' | 'token' | 'slot'>): string =>
  `${launchDirectory(task)}/${task.slot}`;
