import type { Feature } from '../model/abilities';
import type { JobSpec } from '../model/job';
import type { Launch, Task } from '../model/launch';
import type { Accepted, NativeStatus, Order, SubmitResult } from '../model/native';
import type { SiteSettings } from '../model/settings';
import type { Survey } from '../model/survey';

export interface Reply {
  status: number;
  stdout: string;
  stderr: string;
}

/**
 * Yields POSIX shell text and is handed each reply. The text runs as the login's account, after the resource's `setup`,
 * with LC_ALL=C and no standard input. A reply that proves nothing is thrown as an Error in the site's own words.
 */
export type Conversation<Result> = Generator<string, Result, Reply>;

export type SubmittedTask = Task & { nativeId: string };

/** All that the broker knows of one kind of system. */
export interface Translator {
  /** Whether jobs can wait at the resource. */
  hasQueue: boolean;
  /** Whether an ended job is on record at once, so that it is unusual for one to be `gone`. */
  listsEndedJobs?: boolean;
  /** What it can express at a site with these settings. A job that uses anything else is refused by name. */
  features(settings: SiteSettings): Feature[];
  /** The files to write into the launch's directory, by name. The first is the one that is submitted. */
  files(launch: Launch): Record<string, string>;
  survey(settings: SiteSettings): Conversation<Survey>;
  /** Runs once the files, the inputs and each slot's empty directory are there. Throws when the result is unknown. */
  submit(launch: Launch): Conversation<SubmitResult>;
  /** After a lost reply: the launch as `submit` would have reported it, or undefined if the scheduler has none. */
  find(launch: Launch): Conversation<Accepted | undefined>;
  /** One query for all, and one of the history for those that left the queue. By task id; an absent task has no news. */
  status(tasks: SubmittedTask[], settings: SiteSettings): Conversation<Map<string, NativeStatus>>;
  /** These three may be repeated, and succeed for a job that has already ended. */
  cancel(tasks: SubmittedTask[], settings: SiteSettings): Conversation<void>;
  hold(tasks: SubmittedTask[], settings: SiteSettings): Conversation<void>;
  release(tasks: SubmittedTask[], settings: SiteSettings): Conversation<void>;
  /** For where the wrapper cannot see its directory, in which orders are otherwise left. */
  instruct?(tasks: SubmittedTask[], order: Order, settings: SiteSettings): Conversation<void>;
  /** Makes sure that tasks never start, and returns those for which it did. The others have started. May be repeated. */
  withdraw(tasks: Task[], settings: SiteSettings): Conversation<Task[]>;
}

export interface BatchTranslator extends Translator {
  /** A file that stands alone and that the system accepts as it is. Throws an InputError for what it cannot express. */
  translate(spec: JobSpec, settings: SiteSettings): string;
}
