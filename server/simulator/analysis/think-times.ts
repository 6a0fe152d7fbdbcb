// The time from a job's end to its user's next submission, and what it varies with.
import { groupBy } from '../../model/lists';
import type { TraceJob } from '../types';
import { jobsByUser, responseOf } from './batches';
import { HOUR } from './rhythm';
import { binOf, fitLine, type Line, mean, median, quantiles, spearman } from './statistics';

/** A longer pause is no reaction to the job. */
export const LONGEST_THINK: number = 8 * HOUR;
/** The bounds of four classes of response time. */
export const RESPONSE_CLASSES: number[] = [600, HOUR, 8 * HOUR];

const GOING_ON = 1200;
/** Think time rises along a straight line only for response times up to about this. */
export const STRAIGHT_UP_TO = 8000;

export const FACTORS = {
  response: { label: 'Response time', unit: 'seconds', of: responseOf },
  wait: { label: 'Wait', unit: 'seconds', of: (job: TraceJob): number => job.loggedWait },
  run: { label: 'Run time', unit: 'seconds', of: (job: TraceJob): number => job.loggedRun },
  slowdown: { label: 'Slowdown', unit: 'number', of: (job: TraceJob): number => responseOf(job) / job.loggedRun },
  width: { label: 'Cores', unit: 'number', of: (job: TraceJob): number => job.width },
  work: { label: 'Core time', unit: 'seconds', of: (job: TraceJob): number => job.width * job.loggedRun },
} as const;
export type Factor = keyof typeof FACTORS;

export interface Dependence {
  factor: Factor;
  spearman: number | null;
  /** Of ln think on the logarithm of the factor, where that is above zero. */
  logFit: Line | null;
  /** A point for each doubling of the factor, at its median. */
  curve: { at: number; pairs: number; quartiles: number[] }[];
}

export interface ThinkTimes {
  pairs: number;
  median: number | null;
  /** After jobs that waited no longer than they ran, and after the others. */
  medianAfterShortWait: number | null;
  medianAfterLongWait: number | null;
  /** On response time. */
  straightFit: Line | null;
  against: Dependence[];
  /** For each class of response time, the share of pauses that last 20 minutes at most. */
  goesOn: (number | null)[];
}

interface Pause {
  job: TraceJob;
  think: number;
}

export function thinkTimes(jobs: readonly TraceJob[]): ThinkTimes {
  const pauses = jobsByUser(jobs.filter(({ loggedWait, user }) => loggedWait >= 0 && user >= 0))
    .flatMap((own) => own.map((job, at) => ({ job, think: (own[at + 1]?.submit ?? 0) - job.submit - responseOf(job) })))
    .filter(({ think }) => think > 0);
  const pairs = pauses.filter(({ think }) => think <= LONGEST_THINK);
  const quick = pairs.filter(({ job }) => responseOf(job) <= STRAIGHT_UP_TO);
  const byWait = groupBy(pairs, ({ job }) => job.loggedWait <= job.loggedRun);
  const byResponse = groupBy(pauses, ({ job }) => binOf(responseOf(job), RESPONSE_CLASSES));
  return {
    pairs: pairs.length,
    median: median(thinksOf(pairs)),
    medianAfterShortWait: median(thinksOf(byWait.get(true) ?? [])),
    medianAfterLongWait: median(thinksOf(byWait.get(false) ?? [])),
    straightFit: fitLine(valuesOf(quick, 'response'), thinksOf(quick)),
    against: (Object.keys(FACTORS) as Factor[]).map((factor) => dependence(pairs, factor)),
    goesOn: [...RESPONSE_CLASSES, Infinity].map((_, bin) => {
      const own = byResponse.get(bin);
      return own ? mean(own.map(({ think }) => Number(think <= GOING_ON))) : null;
    }),
  };
}

const thinksOf = (pairs: Pause[]): number[] => pairs.map(({ think }) => think);
const valuesOf = (pairs: Pause[], factor: Factor): number[] => pairs.map(({ job }) => FACTORS[factor].of(job));

function dependence(pairs: Pause[], factor: Factor): Dependence {
  const { of } = FACTORS[factor];
  const positive = pairs.filter(({ job }) => of(job) > 0);
  const doublings = groupBy(positive, ({ job }) => Math.floor(Math.log2(of(job))));
  return {
    factor,
    spearman: spearman(valuesOf(pairs, factor), thinksOf(pairs)),
    logFit: fitLine(valuesOf(positive, factor).map(Math.log), thinksOf(positive).map(Math.log)),
    curve: [...doublings.values()]
      .map((own) => ({
        at: median(valuesOf(own, factor)) ?? 0,
        pairs: own.length,
        quartiles: quantiles(thinksOf(own), [0.25, 0.5, 0.75]),
      }))
      .sort((a, b) => a.at - b.at),
  };
}
