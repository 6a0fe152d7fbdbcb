import { sum } from '../model/lists';
import type { Run } from './types';

/** A shorter job counts as this long, so that it does not swamp the mean. */
const SLOWDOWN_FLOOR_SECONDS = 10;

/** Times are seconds. */
export interface Metrics {
  jobs: number;
  meanWait: number;
  maxWait: number;
  meanBoundedSlowdown: number;
  /** Of the jobs that need more than a quarter of the largest site. */
  wideMeanWait: number;
  /** From the first submission to the last end. */
  span: number;
  /** The part of all processors that the jobs kept busy over the span. */
  utilisation: number;
}

export function measure(runs: Run[], sites: { processors: number }[]): Metrics {
  const sizes = sites.map(({ processors }) => processors);
  const wide = Math.max(...sizes) / 4;
  const sums = { wait: 0, slowdown: 0, wideWait: 0, wideJobs: 0, work: 0 };
  let [maxWait, first, last] = [0, Infinity, -Infinity];
  for (const { job, start } of runs) {
    const wait = start - job.submit;
    sums.wait += wait;
    sums.slowdown += Math.max(1, (wait + job.run) / Math.max(job.run, SLOWDOWN_FLOOR_SECONDS));
    sums.work += job.run * job.width;
    if (job.width > wide) {
      sums.wideWait += wait;
      sums.wideJobs++;
    }
    maxWait = Math.max(maxWait, wait);
    first = Math.min(first, job.submit);
    last = Math.max(last, start + job.run);
  }
  const span = Math.max(0, last - first);
  return {
    jobs: runs.length,
    meanWait: sums.wait / (runs.length || 1),
    maxWait,
    meanBoundedSlowdown: sums.slowdown / (runs.length || 1),
    wideMeanWait: sums.wideWait / (sums.wideJobs || 1),
    span,
    utilisation: sums.work / (span * sum(sizes, (size) => size) || 1),
  };
}
