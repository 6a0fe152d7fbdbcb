// What a trace says of its users.
import { sum } from '../../model/lists';
import type { Trace, TraceJob } from '../types';
import { batchesOf, jobsByUser } from './batches';
import { byHourOfDay, byWeekday, SiteClock, WEEK, weeklyCounts } from './rhythm';
import { histogram, mean, median, shares, spearman } from './statistics';
import { type ThinkTimes, thinkTimes } from './think-times';

export const BATCH_SIZES: number[] = [1, 2, 4, 8, 16, 32, 64];
const ACCURACIES: number[] = [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9];

/** Times are seconds, and shares run from 0 to 1. A figure that the trace cannot give is null. */
export interface Analysis {
  jobs: number;
  users: number;
  processors: number;
  skipped: Trace['skipped'];
  weeks: number;
  jobsPerWeek: number;
  sessions: { count: number; batches: number; jobsPerBatch: number; batchSizes: number[] };
  thinkTime: ThinkTimes;
  rhythm: {
    /** Null where the trace does not say when it began: the hours are then counted from its start. */
    timeZone: string | null;
    /** Shares of the submissions, from Monday 00:00. */
    hoursOfWeek: number[];
    hoursOfDay: number[];
    weekdays: number[];
    /** From 08:00 to 18:00. */
    daytime: number;
    weekend: number;
  };
  /** Accuracy is run time over requested time. */
  estimates: {
    meanAccuracy: number;
    medianAccuracy: number | null;
    atLimit: number;
    spearman: number | null;
    accuracies: number[];
  };
}

/** From the first submission to the last. */
export function weeksOf(jobs: readonly { submit: number }[]): number {
  return Math.max(1, (jobs.at(-1)?.submit ?? 0) - (jobs[0]?.submit ?? 0)) / WEEK;
}

export function analyse(trace: Trace): Analysis {
  const { jobs, processors, skipped } = trace;
  const users = jobsByUser(jobs);
  const batches = users.flatMap(batchesOf);
  const sizes = batches.map((batch) => batch.jobs.length);
  return {
    jobs: jobs.length,
    users: users.length,
    processors,
    skipped,
    weeks: weeksOf(jobs),
    jobsPerWeek: jobs.length / weeksOf(jobs),
    sessions: {
      count: sum(batches, ({ opensSession }) => Number(opensSession)),
      batches: batches.length,
      jobsPerBatch: mean(sizes),
      batchSizes: shares(histogram(sizes, BATCH_SIZES)),
    },
    thinkTime: thinkTimes(jobs),
    rhythm: rhythmOf(trace),
    estimates: estimatesOf(jobs),
  };
}

function rhythmOf(trace: Trace): Analysis['rhythm'] {
  const hoursOfWeek = shares(weeklyCounts(trace.jobs, new SiteClock(trace)));
  const [hoursOfDay, weekdays] = [byHourOfDay(hoursOfWeek), byWeekday(hoursOfWeek)];
  return {
    timeZone: trace.startTime === undefined ? null : (trace.timeZone ?? 'UTC'),
    hoursOfWeek,
    hoursOfDay,
    weekdays,
    daytime: sum(hoursOfDay.slice(8, 18), (share) => share),
    weekend: sum(weekdays.slice(5), (share) => share),
  };
}

function estimatesOf(jobs: readonly TraceJob[]): Analysis['estimates'] {
  const accuracies = jobs.map(({ run, estimate }) => run / estimate);
  return {
    meanAccuracy: mean(accuracies),
    medianAccuracy: median(accuracies),
    atLimit: mean(accuracies.map((accuracy) => Number(accuracy >= 1))),
    spearman: spearman(
      jobs.map(({ estimate }) => estimate),
      jobs.map(({ run }) => run),
    ),
    accuracies: shares(histogram(accuracies, ACCURACIES)),
  };
}
