// Ids and job records, as far as PBS and Torque agree on them.
import type { Launch } from '../../model/launch';
import type { Accepted, NativeStatus, Verdict } from '../../model/native';
import { exitOf, secondsOf } from '../qsub';
import { lines } from '../shell';
import type { Reply, SubmittedTask } from '../translator';
import { bytesOf, type Fields, numberOf } from './records';

/** `63[2]` of `63[2].server`: replies do not always spell the server's name as qsub did. */
export const sequenceOf = (id: string): string => id.replace(/\..*/, '');

/** `63[].server` of `63[2].server`. A plain job is its own parent. */
export const parentOf = (id: string): string => id.replace(/\[\d+\]/, '[]');

export const parentsOf = (tasks: SubmittedTask[]): string[] => [
  ...new Set(tasks.map(({ nativeId }) => parentOf(nativeId))),
];

/** The last job id that a command printed on a line of its own. Submit filters may print more. */
export function printedId({ status, stdout }: Reply): string | undefined {
  return status === 0 ? lines(stdout).findLast((line) => /^\d+(\[\])?(\.[\w.-]+)?$/.test(line)) : undefined;
}

export function accepted(id: string, { jobs }: Launch): Accepted {
  return { result: 'accepted', nativeIds: jobs.map((_, at) => id.replace('[]', `[${at + 1}]`)), held: false };
}

export const nodeOf = (job: Fields): string | undefined => job.exec_host?.split('/')[0];

export const ENDING_FIELDS: string[] = ['exec_host', 'comment', 'resources_used.[a-z]+', 'Resource_List.walltime'];

/** A negative status is the system's own, and `verdicts` has those that are not a failure to start. */
export function ending(job: Fields, exitStatus: string | undefined, verdicts: Record<string, Verdict>): NativeStatus {
  const status = numberOf(exitStatus);
  const usage = {
    wallSeconds: secondsOf(job['resources_used.walltime']),
    cpuSeconds: secondsOf(job['resources_used.cput']),
    maxMemoryBytes: bytesOf(job['resources_used.mem']) || undefined,
  };
  const ended = { state: 'ended', node: nodeOf(job), usage } as const;
  if (status === undefined) return { ...ended, message: job.comment, verdict: ended.node ? 'finished' : 'cancelled' };
  if (status < 0) {
    const message = `${job.comment ?? 'The job was ended'} (exit status ${status})`;
    return { ...ended, message, verdict: verdicts[status] ?? 'siteError' };
  }
  const exit = exitOf(status);
  // Older versions have no status for the time limit, and show only the signal.
  const isLate = (usage.wallSeconds ?? 0) > (secondsOf(job['Resource_List.walltime']) ?? Infinity);
  return { ...ended, ...exit, verdict: 'signal' in exit && isLate ? 'walltime' : 'finished' };
}
