import type { NativeStatus, Verdict } from '../../model/native';
import { complaints, filtered, ifNamedFor } from '../qsub';
import { batches, lines, quoteAll, siteWords, unreadable } from '../shell';
import type { Conversation, SubmittedTask } from '../translator';
import { ENDING_FIELDS, ending, nodeOf, parentOf, parentsOf, sequenceOf } from './jobs';
import { type Fields, jobFields, parseRecords } from './records';

const FIELDS = jobFields(
  'Job_Name',
  'job_state',
  'substate',
  'Hold_Types',
  'Exit_status',
  'array_index',
  ...ENDING_FIELDS,
);

const UNKNOWN = /^qstat: Unknown Job Id (\S+)/;
const FINISHED = /^qstat: (\S+) Job has finished/;
const EXPECTED = new RegExp(`${UNKNOWN.source}|${FINISHED.source}`);

/** By OpenPBS's JOB_EXEC_ codes. */
const VERDICTS: Record<string, Verdict> = {
  '-4': 'nodeFailure',
  '-5': 'nodeFailure',
  '-6': 'nodeFailure',
  '-11': 'preempted',
  '-12': 'preempted',
  '-14': 'nodeFailure',
  '-20': 'nodeFailure',
  '-26': 'memory',
  '-27': 'memory',
  '-28': 'walltime',
  '-29': 'walltime',
};

const DELETED = '91';

interface Listing {
  /** All by sequence number. */
  jobs: Map<string, Fields>;
  unknown: Set<string>;
  inHistory: Set<string>;
}

export function* listJobs(ids: string[], command = 'qstat -f -w -t'): Conversation<Listing> {
  const listing: Listing = { jobs: new Map(), unknown: new Set(), inHistory: new Set() };
  for (const batch of batches(ids, 5000)) {
    const reply = yield filtered(`${command} ${quoteAll(batch)}`, FIELDS);
    const jobs = parseRecords(reply.stdout);
    const absent = (pattern: RegExp): string[] =>
      lines(reply.stderr).flatMap((line) => pattern.exec(line)?.slice(1).map(sequenceOf) ?? []);
    const [unknown, inHistory] = [absent(UNKNOWN), absent(FINISHED)];
    if (reply.status !== 0 && complaints(reply.stderr, EXPECTED).length) throw new Error(siteWords(reply));
    if (!jobs.size && !unknown.length && !inHistory.length) throw unreadable('qstat', siteWords(reply));
    for (const [id, job] of jobs) listing.jobs.set(sequenceOf(id), job);
    for (const id of unknown) listing.unknown.add(id);
    for (const id of inHistory) listing.inHistory.add(id);
  }
  return listing;
}

export function* status(tasks: SubmittedTask[]): Conversation<Map<string, NativeStatus>> {
  const parents = parentsOf(tasks);
  const live = yield* listJobs(parents);
  const finished = parents.filter((id) => live.inHistory.has(sequenceOf(id)));
  const history = yield* listJobs(finished, 'qstat -x -f -w -t');
  const statuses = new Map<string, NativeStatus>();
  for (const { id, nativeId, token } of tasks) {
    const [own, parent] = [sequenceOf(nativeId), sequenceOf(parentOf(nativeId))];
    const listed = live.jobs.get(own) ?? history.jobs.get(own);
    const job = ifNamedFor(token, listed, 'Job_Name');
    const isUnknown = listed !== job || live.unknown.has(parent) || history.unknown.has(parent);
    const found = job ? statusOf(job, own !== parent) : isUnknown && ({ state: 'gone' } as const);
    if (found) statuses.set(id, found);
  }
  return statuses;
}

function statusOf(job: Fields, isSubjob: boolean): NativeStatus | undefined {
  switch (job.job_state) {
    case 'Q':
    case 'W':
    case 'T':
    case 'H':
      return waiting(job);
    case 'R':
    case 'E':
      return { state: 'running', node: nodeOf(job) };
    case 'S':
    case 'U':
      return { state: 'suspended', node: nodeOf(job) };
    case 'F':
    case 'X':
      // Without a record of its own, a finished subjob is shown with its array's status.
      return isSubjob && !job.array_index ? { state: 'ended', verdict: 'finished' } : finishedStatus(job);
    case undefined:
      throw unreadable('qstat', JSON.stringify(job));
    default:
      return undefined;
  }
}

function waiting({ job_state, Hold_Types = 'n', comment }: Fields): NativeStatus {
  if (job_state === 'H' || Hold_Types !== 'n') return { state: 'held', reason: comment };
  if (comment?.startsWith('Can Never Run')) return { state: 'stuck', reason: comment };
  return { state: 'pending', reason: comment?.startsWith('Not Running') ? comment : undefined };
}

function finishedStatus(job: Fields): NativeStatus {
  const ended = ending(job, job.Exit_status, VERDICTS);
  const wasDeleted = job.substate === DELETED && ended.state === 'ended' && ended.verdict === 'finished';
  const verdict = job.comment?.includes('terminated by Scheduler@') ? 'preempted' : 'cancelled';
  return wasDeleted ? { ...ended, verdict, message: job.comment } : ended;
}
