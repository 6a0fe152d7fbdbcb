import { type Launch, launchDirectory, type Task } from '../../model/launch';
import { groupBy } from '../../model/lists';
import type { Accepted, Order, SubmitResult } from '../../model/native';
import type { SiteSettings } from '../../model/settings';
import { quote, siteWords, unreadable } from '../shell';
import type { BatchTranslator, Conversation } from '../translator';
import { instruct as instructByFile, readMarks, withdrawByClaim } from '../wrapper';
import { FEATURES, launchFiles, SUBMIT_FILE } from './description';
import { translate } from './standalone';
import { type JobAd, jobAds, keyOf, PLAIN_HOLDS, STATUS, selections, status, WITHDRAWAL } from './status';
import { survey } from './survey';

const TOO_MANY = /MAX_JOBS_(PER_OWNER|PER_SUBMISSION|SUBMITTED)/;
/** The schedd may have queued the job all the same. */
const NO_ANSWER = /connect|can't find address|timed? ?out|CEDAR|SECMAN|commit job submission into the queue\.?$/i;
const NONE_MATCHED = /^\s*Couldn't find\/\w+ all jobs matching constraint.*\s*$/;
/** A line of `condor_rm -long`. */
const REMOVED = /^job_(\d+)_(\d+) = 1$/gm;

const NEVER_STARTED = `NumJobStarts == 0 && member(JobStatus, {${STATUS.idle}, ${STATUS.held}})`;

const wasWithdrawn = (ad: JobAd): boolean => ad.JobStatus === STATUS.removed && !ad.NumJobStarts;

/** Without a shared directory there is no claim to stop a duplicate, so the job waits until its id is recorded. */
function accepted(cluster: string | number, { jobs, settings }: Launch): Accepted {
  return { result: 'accepted', nativeIds: jobs.map((_, at) => `${cluster}.${at}`), held: !settings.sharedFilesystem };
}

function* submit(launch: Launch): Conversation<SubmitResult> {
  const reply = yield `cd ${quote(launchDirectory(launch))} && condor_submit -terse ${SUBMIT_FILE}`;
  if (reply.status === 0) {
    const [, cluster, last] = /^(\d+)\.0 - \d+\.(\d+)$/m.exec(reply.stdout) ?? [];
    if (!cluster || Number(last) !== launch.jobs.length - 1) throw unreadable('condor_submit', reply.stdout);
    return accepted(cluster, launch);
  }
  const reason = siteWords(reply);
  if (TOO_MANY.test(reason)) return { result: 'busy', reason };
  if (reply.status !== 1 || !/ERROR/.test(reason) || NO_ANSWER.test(reason)) throw new Error(reason);
  return { result: 'rejected', reason };
}

function* find(launch: Launch): Conversation<Accepted | undefined> {
  const first = { token: launch.token, slot: 1 };
  const { queued, past } = yield* jobAds([first]);
  const ad = queued.get(keyOf(first)) ?? past.get(keyOf(first));
  // An earlier withdrawal may have got this far.
  return ad && !wasWithdrawn(ad) ? accepted(ad.ClusterId, launch) : undefined;
}

/** Returns what the program printed. */
function* act(program: string, condition: string, tasks: Task[]): Conversation<string> {
  let printed = '';
  for (const { constraint } of selections(tasks)) {
    const reply = yield `${program} -constraint ${quote(`${constraint} && ${condition}`)}`;
    if (reply.status !== 0 && !NONE_MATCHED.test(reply.stderr)) throw new Error(siteWords(reply));
    printed += reply.stdout;
  }
  return printed;
}

function* control(program: string, condition: string, tasks: Task[]): Conversation<void> {
  yield* act(program, condition, tasks);
}

/** The schedd tests the condition and removes the job in one step. Its answer or its records show which way it went. */
function* withdraw(tasks: Task[], settings: SiteSettings): Conversation<Task[]> {
  if (settings.sharedFilesystem) return yield* withdrawByClaim(tasks);
  const results = yield* act(`condor_rm -long -reason ${WITHDRAWAL}`, NEVER_STARTED, tasks);
  const removed = new Set(Array.from(results.matchAll(REMOVED), ([, cluster, process]) => `${cluster}.${process}`));
  // After a schedd has lost its state, two tasks may have the same id.
  const byId = groupBy(tasks, ({ nativeId }) => nativeId);
  const isRemoved = ({ nativeId = '' }: Task): boolean => removed.has(nativeId) && byId.get(nativeId)?.length === 1;
  if (tasks.every(isRemoved)) return tasks;
  const { queued, past } = yield* jobAds(tasks);
  const marks = yield* readMarks(tasks);
  return tasks.filter((task) => {
    if (isRemoved(task)) return true;
    const ad = queued.get(keyOf(task)) ?? past.get(keyOf(task));
    // A job whose id was never recorded was never released. Of any other that has vanished, nothing is known.
    if (!ad) return !task.nativeId && !marks.get(task.id)?.started;
    const isWaiting = !ad.NumJobStarts && (ad.JobStatus === STATUS.idle || ad.JobStatus === STATUS.held);
    if (isWaiting) throw new Error(`HTCondor has not yet removed job ${ad.ClusterId}`);
    return wasWithdrawn(ad);
  });
}

/** A graceful removal makes the wrapper take a checkpoint, and brings it back. */
const ORDERS: Partial<Record<Order, [program: string, condition: string]>> = {
  suspend: ['condor_suspend', `JobStatus == ${STATUS.running}`],
  resume: ['condor_continue', `JobStatus == ${STATUS.suspended}`],
  leave: ['condor_rm', `JobStatus != ${STATUS.removed}`],
};

function* instruct(tasks: Task[], order: Order, settings: SiteSettings): Conversation<void> {
  const command = ORDERS[order];
  if (settings.sharedFilesystem) yield* instructByFile(tasks, order);
  else if (command) yield* control(...command, tasks);
}

export const condor: BatchTranslator = {
  hasQueue: true,
  listsEndedJobs: true,
  features: ({ sharedFilesystem }) => FEATURES.filter((feature) => sharedFilesystem || feature !== 'workdir'),
  files: launchFiles,
  translate,
  survey,
  submit,
  find,
  status,
  cancel: (tasks) => control('condor_rm', `JobStatus != ${STATUS.removed}`, tasks),
  // Holding a job that runs would kill it.
  hold: (tasks) => control('condor_hold', `JobStatus == ${STATUS.idle} && NumJobStarts == 0`, tasks),
  release: (tasks) =>
    control(
      'condor_release',
      `JobStatus == ${STATUS.held} && member(HoldReasonCode, {${PLAIN_HOLDS.join(', ')}})`,
      tasks,
    ),
  instruct,
  withdraw,
};
