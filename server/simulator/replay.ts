import type { TraceJob, Workload } from './types';

/** Submits each job at its logged time, whatever the scheduler does. */
export function replay(jobs: TraceJob[]): Workload {
  let next = 0;
  return {
    nextAt: () => (next < jobs.length ? (jobs[next] as TraceJob).submit : Infinity),
    take: () => jobs[next++] as TraceJob,
  };
}
