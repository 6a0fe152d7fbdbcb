// How each user's submissions fall into sessions and batches.
import { groupBy } from '../../model/lists';
import type { TraceJob } from '../types';
import { HOUR } from './rhythm';

/** Sessions are cut on gaps between submissions, since nobody sits through a long job (Zakay and Feitelson). */
const SESSION_GAP = HOUR;

export interface Batch {
  jobs: TraceJob[];
  opensSession: boolean;
  /** The first submission, and the last end. */
  start: number;
  end: number;
  /** Of the job that ended last. */
  response: number;
}

/** As it was logged. An unknown wait counts as none. */
export const responseOf = (job: TraceJob): number => Math.max(0, job.loggedWait) + job.loggedRun;

/** Each user's jobs, in their order. */
export const jobsByUser = (jobs: readonly TraceJob[]): TraceJob[][] => [...groupBy(jobs, ({ user }) => user).values()];

/** Within a session, a job joins the batch unless all of that batch's jobs have ended. */
export function batchesOf(ownJobs: readonly TraceJob[]): Batch[] {
  const batches: Batch[] = [];
  let previous = -Infinity;
  for (const job of ownJobs) {
    const opensSession = job.submit - previous > SESSION_GAP;
    const response = responseOf(job);
    const end = job.submit + response;
    const batch = batches.at(-1);
    previous = job.submit;
    if (!batch || opensSession || job.submit >= batch.end) {
      batches.push({ jobs: [job], opensSession, start: job.submit, end, response });
    } else {
      batch.jobs.push(job);
      if (end >= batch.end) Object.assign(batch, { end, response });
    }
  }
  return batches;
}
