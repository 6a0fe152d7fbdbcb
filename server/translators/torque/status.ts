import type { NativeStatus, Verdict } from '../../model/native';
import { ENDING_FIELDS, ending, nodeOf, parentsOf, sequenceOf } from '../pbs/jobs';
import { type Fields, jobFields, parseRecords } from '../pbs/records';
import { complaints, filtered, ifNamedFor } from '../qsub';
import { batches, quoteAll, siteWords, unreadable } from '../shell';
import type { Conversation, SubmittedTask } from '../translator';
import { askCauses } from './slurm-log';

/** The exit status of qstat when it lacks a job that it was asked for. */
const UNKNOWN_JOB = 153;

/** By Torque's JOB_EXEC_ codes, which differ from OpenPBS's. */
const VERDICTS: Record<string, Verdict> = {
  '-4': 'nodeFailure',
  '-5': 'nodeFailure',
  '-6': 'nodeFailure',
  '-10': 'memory',
  '-11': 'walltime',
  '-12': 'walltime',
};

/** These fields of the given jobs, or of all. Torque names the jobs that it does not know, and Slurm leaves them out. */
export function* listJobs(ids: string[], fields: string[]): Conversation<Map<string, Fields>> {
  // Slurm's qstat has no -t, and no such ids.
  const options = ids.some((id) => id.includes('[]')) ? '-f -1 -t' : '-f -1';
  const reply = yield filtered(`qstat ${options} ${quoteAll(ids)}`, jobFields('job_state', ...fields));
  const isAnswer = reply.status === UNKNOWN_JOB && !complaints(reply.stderr, /Unknown (Job|Array) Id/i).length;
  if (reply.status !== 0 && !isAnswer) throw new Error(siteWords(reply));
  // Torque goes on to the next id after an error, and exits with the status of the last.
  if (/^qstat: (?!.*Unknown (Job|Array) Id)/im.test(reply.stderr)) throw new Error(siteWords(reply));
  const jobs = parseRecords(reply.stdout);
  const isEmpty = ids.length > 0 && !jobs.size && !isAnswer;
  if (isEmpty || [...jobs.values()].some((job) => !job.job_state)) throw unreadable('qstat', reply.stdout);
  return jobs;
}

/** Finished jobs stay in the same listing for as long as the site keeps them. */
export function* status(tasks: SubmittedTask[]): Conversation<Map<string, NativeStatus>> {
  const jobs = new Map<string, Fields>();
  for (const ids of batches(parentsOf(tasks), 5000)) {
    const listed = yield* listJobs(ids, [
      'Job_Name',
      'Priority',
      'Hold_Types',
      'exit_status',
      'server',
      ...ENDING_FIELDS,
    ]);
    for (const [id, job] of listed) jobs.set(sequenceOf(id), job);
  }
  const lastWaiting = lastWaitingIndices(jobs);
  const causes = yield* askCauses(tasks.filter(({ nativeId }) => endedInSlurm(jobs.get(nativeId))));
  const statuses = new Map<string, NativeStatus>();
  for (const { id, nativeId, token } of tasks) {
    const job = ifNamedFor(token, jobs.get(sequenceOf(nativeId)), 'Job_Name');
    const [array, index] = partsOf(nativeId);
    const mayCome = index > (lastWaiting.get(array) ?? Infinity);
    const found = job ? statusOf(job) : !mayCome && ({ state: 'gone' } as const);
    if (found) statuses.set(id, { ...found, ...causes.get(nativeId) });
  }
  return statuses;
}

function partsOf(id: string): [array: string, index: number] {
  const [array = '', index] = sequenceOf(id).split(/[[\]]/);
  return [array, Number(index || NaN)];
}

/** Torque makes an array's jobs in order, a few at a time, so those past the last that waits may be still to come. */
function lastWaitingIndices(jobs: Map<string, Fields>): Map<string, number> {
  const waiting = [...jobs].filter(([, job]) => job.job_state === 'Q' || job.job_state === 'H');
  return new Map(waiting.map(([id]) => partsOf(id)));
}

/** Torque names the server in every record. */
const isSlurms = (job: Fields): boolean => !job.server;

const endedInSlurm = (job: Fields | undefined): boolean =>
  job?.job_state === 'C' && isSlurms(job) && 'exec_host' in job;

/** Slurm shows a held job as queued with no priority. Torque also shows an `H` while it paces an array. */
export function isHeld(job: Fields): boolean {
  return isSlurms(job) ? job.Priority === '0' : /[uos]/.test(job.Hold_Types ?? '');
}

function statusOf(job: Fields): NativeStatus | undefined {
  switch (job.job_state) {
    case 'Q':
    case 'W':
    case 'T':
    case 'H':
      return { state: isHeld(job) ? 'held' : 'pending', reason: job.comment };
    case 'R':
    case 'E':
      return { state: 'running', node: nodeOf(job) };
    case 'S':
      return { state: 'suspended', node: nodeOf(job) };
    case 'C':
      return ending(job, job.exit_status, VERDICTS);
    // Slurm's qstat has no letter for OUT_OF_MEMORY.
    case 'U':
      return { state: 'ended', verdict: 'memory', node: nodeOf(job) };
    default:
      return undefined;
  }
}
