// Figures as people read them.
import { formatDuration } from '../model/units';
import type { Estimate } from './analysis/statistics';
import { MEASURE_NAMES, MEASURES, type Measure, type Outcome } from './study';

const ABSENT = '–';

export const FORMATS = {
  seconds: (value: number | null): string => (value === null ? ABSENT : formatDuration(value)),
  share: (value: number | null): string => (value === null ? ABSENT : `${Number((100 * value).toFixed(1))}%`),
  number: (value: number | null): string =>
    value?.toLocaleString('en', { maximumFractionDigits: Math.abs(value) < 10 ? 2 : Math.abs(value) < 100 ? 1 : 0 }) ??
    ABSENT,
};

function formatEstimate(measure: Measure, { mean, margin }: Estimate): string {
  const format = FORMATS[MEASURES[measure].unit];
  return margin === null ? format(mean) : `${format(mean)} ± ${format(margin)}`;
}

export const OUTCOME_COLUMNS: string[] = [
  'Policy',
  'Cores',
  'Feedback',
  ...MEASURE_NAMES.map((measure) => MEASURES[measure].label),
];

export function outcomeCells({ policy, processors, feedback, figures }: Outcome): string[] {
  const estimates = MEASURE_NAMES.map((measure) => formatEstimate(measure, figures[measure]));
  return [policy, String(processors), feedback ? 'yes' : 'no', ...estimates];
}
