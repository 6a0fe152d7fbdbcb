// An analysis in words, for the command line and the dashboard alike.
import { counted } from '../../model/units';
import { FORMATS } from '../figures';
import type { Analysis } from '.';
import { FACTORS, RESPONSE_CLASSES, STRAIGHT_UP_TO } from './think-times';

const { number, seconds, share } = FORMATS;

export type Section = 'Trace' | 'Sessions and batches' | 'Think time' | 'Rhythm' | 'Estimates';

export function factsOf(analysis: Analysis): Record<Section, Record<string, string>> {
  const { sessions, thinkTime, rhythm, estimates } = analysis;
  const line = thinkTime.straightFit;
  const classes = [...RESPONSE_CLASSES.map((bound) => `up to ${seconds(bound)}`), 'longer responses'];
  return {
    Trace: {
      Jobs: `${number(analysis.jobs)} of ${counted(analysis.users, 'user')}, on ${counted(analysis.processors, 'core')}`,
      Length: `${number(analysis.weeks)} weeks, with ${number(analysis.jobsPerWeek)} jobs a week`,
      Skipped: analysis.skipped.map(({ reason, count }) => `${number(count)} ${reason}`).join(', ') || 'none',
    },
    'Sessions and batches': {
      Sessions: number(sessions.count),
      Batches: `${number(sessions.batches)}, of ${number(sessions.jobsPerBatch)} jobs on average`,
    },
    'Think time': {
      'Pauses up to 8h': number(thinkTime.pairs),
      Median: seconds(thinkTime.median),
      'If wait ≤ run': seconds(thinkTime.medianAfterShortWait),
      'If wait > run': seconds(thinkTime.medianAfterLongWait),
      'Straight fit': line
        ? `${number(line.slope)} × response + ${number(line.intercept)} s, for responses up to ${STRAIGHT_UP_TO} s (Pearson ${number(line.correlation)})`
        : '',
      'Back in 20m': thinkTime.goesOn.map((part, at) => `${share(part)} after ${classes[at]}`).join(', '),
    },
    Rhythm: {
      Clock: rhythm.timeZone ?? 'unknown: the trace has no UnixStartTime, so day and night may be shifted',
      'From 08:00 to 18:00': share(rhythm.daytime),
      'At weekends': share(rhythm.weekend),
    },
    Estimates: {
      'Requested time used': `${share(estimates.meanAccuracy)} on average, median ${share(estimates.medianAccuracy)}`,
      'Ran to their limit': share(estimates.atLimit),
      'Spearman with run time': number(estimates.spearman),
    },
  };
}

export const DEPENDENCE_COLUMNS: string[] = ['Think time against x', 'Spearman', 'Fit of ln think', 'Residual sd'];

export function dependenceRows({ thinkTime }: Analysis): string[][] {
  return thinkTime.against.map(({ factor, spearman, logFit: fit }) => [
    FACTORS[factor].label,
    number(spearman),
    fit ? `${number(fit.intercept)} ${fit.slope < 0 ? '-' : '+'} ${number(Math.abs(fit.slope))} ln x` : number(null),
    number(fit?.scatter ?? null),
  ]);
}
