// What a scheduler and a job's wrapper report, in terms common to all systems.
import type { Trouble } from './checkpoint';
import type { Usage } from './states';

/** The scheduler's word on how a job ended. `finished` leaves it to the wrapper's exit mark. */
export type Verdict = 'finished' | 'walltime' | 'memory' | 'cancelled' | 'preempted' | 'nodeFailure' | 'siteError';

export type NativeStatus =
  | { state: 'pending'; reason?: string }
  /** By anyone. The engine knows which holds are its own. */
  | { state: 'held'; reason?: string }
  /** In error, or never to start: it stays until it is deleted. */
  | { state: 'stuck'; reason: string }
  /** `usage` is for a job whose wrapper cannot be heard. */
  | { state: 'running' | 'suspended'; node?: string; usage?: Usage }
  | {
      state: 'ended';
      verdict: Verdict;
      /** The site's own words. */
      message?: string;
      /** Of the wrapper, not of the user's command. */
      exitCode?: number;
      signal?: number;
      node?: string;
      usage?: Usage;
      /** It stays in the scheduler's queue until it is cancelled, like an HTCondor job held for its time limit. */
      lingers?: boolean;
    }
  /** A good query shows that the scheduler has no record of it. */
  | { state: 'gone' };

/** The wrapper's exit status when it finds its claim taken. It never uses it otherwise. */
export const CLAIM_TAKEN = 75;

/** What a running job's wrapper is asked to do. `leave`: take a checkpoint and end. `report`: renew the vitals. */
export type Order = 'suspend' | 'resume' | 'leave' | 'report';

/** Of the job's processes on its first node. */
export interface Vitals {
  cpuSeconds: number;
  memoryBytes: number;
  isSuspended: boolean;
  /** How many checkpoints the attempt has taken. */
  saved: number;
  /** How many requests brought none, and why the last did not. */
  trouble?: { count: number; cause: Trouble };
}

/** What the wrapper has written in its directory. Times are epoch milliseconds, on the node's clock. */
export interface Marks {
  started?: { at: number; node: string };
  vitals?: Vitals;
  exit?: {
    at: number;
    /** Of the user's command. Exactly one is set: `exit 137` is a code, and SIGKILL a signal. */
    code?: number;
    signal?: number;
    /** Set when the command did not end by itself, whatever it then exited with. `stopped`: the wrapper got a signal. */
    interruption?: 'walltime' | 'memory' | 'stopped' | 'checkpointed';
    /** Set when the command never ran, because its directory, inputs or modules could not be made ready. */
    setupError?: string;
  };
}

export interface Accepted {
  result: 'accepted';
  /** One for each slot. */
  nativeIds: string[];
  /** To be released once the ids are recorded. */
  held: boolean;
}

export type SubmitResult =
  | Accepted
  /** The scheduler answered, and has no such job. */
  | { result: 'rejected'; reason: string }
  /** "Too many jobs": the same submission may succeed later, or a smaller one now. */
  | { result: 'busy'; reason: string };
