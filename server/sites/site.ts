import type { Readable } from 'node:stream';
import type { Archive } from '../model/checkpoint';
import type { Need, StoredFile } from '../model/job';
import type { Launch, SpentTask, Task } from '../model/launch';
import type { Accepted, Marks, NativeStatus, Order, SubmitResult } from '../model/native';
import type { LoginConfig, ResourceConfig } from '../model/resource';
import type { SiteSettings } from '../model/settings';
import type { LogStream } from '../model/states';
import type { Caps } from '../model/storage';
import type { LoginSurvey } from '../model/survey';
import type { SubmittedTask } from '../translators/translator';

export interface SiteOptions {
  loginId: number;
  resource: ResourceConfig;
  login: LoginConfig;
  /** Whether ssh uses only the key made for this login. Otherwise it uses the server's own keys and configuration. */
  ownKey: boolean;
  /** Lines of known_hosts that an admin has confirmed. */
  hostKeys: string[];
  dataDirectory: string;
}

/** A login that waits for a person. Until `connect` or `signIn`, every call fails at once without touching the site. */
export class LoginError extends Error {
  override readonly name = 'LoginError';

  constructor(
    readonly state: 'needsLogin' | 'refused' | 'hostKey',
    message: string,
  ) {
    super(message);
  }
}

/** The broker's file store, as far as a site needs it. */
export interface Files {
  /** Absolute, and ends in the hash. */
  pathOf(hash: string): string;
  limits?: Caps;
  save(content: Readable, expectedBytes?: number): Promise<{ hash: string; size: number }>;
}

export interface Collected {
  /** Absent when empty. */
  logs: Partial<Record<LogStream, { hash: string; size: number }>>;
  outputs: StoredFile[];
  /** The patterns that matched nothing. */
  unmatched: string[];
  /** An output that cannot be stored under its name. */
  unfit?: string;
  /** The output with which they passed their cap. */
  oversize?: string;
  /** A log that passed its cap, and was stored without its middle. */
  cutLog?: LogStream;
  /** Its directory could not be seen, as when a file system is away for a moment. */
  unseen?: boolean;
  /** The files that are neither inputs nor stored. `spare` names all the others. */
  leftovers?: { count: number; example: string; spare: string[] };
}

/** If not, the task's directory holds the only copy of something, and is never removed. */
export const isWhollyStored = ({ unfit, oversize, cutLog, unseen }: Collected): boolean =>
  !unfit && !oversize && !cutLog && !unseen;

export const KEPT_DAYS = 7;

/**
 * One login's effects on its resource. Every call has a time-out. An Error other than a LoginError means silence: nothing
 * is known, and the call may be repeated, except for `submit`. Maps are keyed by task id.
 */
export interface Site {
  /** Also makes the work directory, private to the account. */
  survey(): Promise<LoginSurvey>;
  probe(needs: Need[]): Promise<boolean[]>;
  /** Sends the inputs that the resource lacks. */
  stage(launch: Launch, files: Files): Promise<void>;
  submit(launch: Launch): Promise<SubmitResult>;
  find(launch: Launch): Promise<Accepted | undefined>;
  status(tasks: SubmittedTask[], settings: SiteSettings): Promise<Map<string, NativeStatus>>;
  /** Cheap, and never asks the scheduler. */
  marks(tasks: Task[]): Promise<Map<string, Marks>>;
  cancel(tasks: SubmittedTask[], settings: SiteSettings): Promise<void>;
  hold(tasks: SubmittedTask[], settings: SiteSettings): Promise<void>;
  release(tasks: SubmittedTask[], settings: SiteSettings): Promise<void>;
  /** For jobs that run. May be repeated. */
  instruct(tasks: SubmittedTask[], order: Order, settings: SiteSettings): Promise<void>;
  /** Stores the task's latest checkpoint, if it has one. */
  fetchCheckpoint(task: Task, files: Files): Promise<Archive | undefined>;
  withdraw(tasks: Task[], settings: SiteSettings): Promise<Task[]>;
  /** Part of a log that is still growing, and its size so far. A negative offset counts from the end. */
  readLog(task: Task, stream: LogStream, offset: number, length: number): Promise<{ bytes: Buffer; size: number }>;
  /** Stores the logs, and the outputs that match the patterns, in one transfer. A task that never ran has none. */
  collect(tasks: Task[], patterns: string[], files: Files, inputs?: StoredFile[]): Promise<Map<string, Collected>>;
  /** Keeps collected outputs at the resource as well, where `stage` finds them. */
  keep(results: { task: Task; outputs: StoredFile[] }[]): Promise<void>;
  /** Frees what ended tasks hold, once their results are stored. A late duplicate still exits. May be repeated. */
  discard(tasks: SpentTask[]): Promise<void>;
  /** Tries once more after a LoginError. */
  connect(): Promise<void>;
  /** Connects, passing ssh's prompts to a person. */
  signIn(ask: (prompt: string) => Promise<string>): Promise<void>;
  /** For a site that another replaces on the same connection: frees its channels. */
  leave(): void;
  /** For a login that is removed or changed. A connection otherwise outlives the engine, to spare a new sign-in. */
  close(): Promise<void>;
}
