import { sum } from '../../model/lists';

export const mean = (values: readonly number[]): number => sum(values, (value) => value) / values.length;

/** Interpolates between neighbours. */
export function quantiles(values: readonly number[], shares: readonly number[]): number[] {
  const sorted = Float64Array.from(values).sort();
  return shares.map((share) => {
    const place = share * (sorted.length - 1);
    const [below = NaN, above = NaN] = [sorted[Math.floor(place)], sorted[Math.ceil(place)]];
    return below + (above - below) * (place % 1);
  });
}

export function median(values: readonly number[]): number | null {
  return values.length ? (quantiles(values, [0.5])[0] ?? null) : null;
}

/** How many values are at most each bound and above the one before, and last how many are above all. */
export function histogram(values: readonly number[], bounds: readonly number[]): number[] {
  const counts = Array<number>(bounds.length + 1).fill(0);
  for (const value of values) {
    const bin = binOf(value, bounds);
    counts[bin] = (counts[bin] ?? 0) + 1;
  }
  return counts;
}

export const binOf = (value: number, bounds: readonly number[]): number =>
  sum(bounds, (bound) => Number(value > bound));

export function shares(counts: readonly number[]): number[] {
  const total = sum(counts, (count) => count);
  return counts.map((count) => count / total);
}

export interface Line {
  slope: number;
  intercept: number;
  /** Pearson's. */
  correlation: number;
  /** The standard deviation about the line. */
  scatter: number;
}

/** Least squares. Null unless there are three points, which differ in x and in y. */
export function fitLine(xs: readonly number[], ys: readonly number[]): Line | null {
  if (xs.length < 3 || [xs, ys].some((values) => values.every((value) => value === values[0]))) return null;
  const [meanX, meanY] = [mean(xs), mean(ys)];
  let [xx, xy, yy] = [0, 0, 0];
  for (const [at, x] of xs.entries()) {
    const [dx, dy] = [x - meanX, (ys[at] ?? NaN) - meanY];
    xx += dx * dx;
    xy += dx * dy;
    yy += dy * dy;
  }
  const slope = xy / xx;
  return {
    slope,
    intercept: meanY - slope * meanX,
    correlation: xy / Math.sqrt(xx * yy),
    scatter: Math.sqrt(Math.max(0, yy - slope * xy) / (xs.length - 2)),
  };
}

/** Equal values share the mean of their ranks. */
function ranks(values: readonly number[]): number[] {
  const spans = new Map<number, { first: number; last: number }>();
  for (const [rank, value] of Float64Array.from(values).sort().entries()) {
    spans.set(value, { first: spans.get(value)?.first ?? rank, last: rank });
  }
  return values.map((value) => {
    const { first = 0, last = 0 } = spans.get(value) ?? {};
    return (first + last) / 2;
  });
}

export function spearman(xs: readonly number[], ys: readonly number[]): number | null {
  return fitLine(ranks(xs), ranks(ys))?.correlation ?? null;
}

export interface Estimate {
  mean: number;
  /** Half the width of the 95% confidence interval. Null for a single value. */
  margin: number | null;
}

/** The 97.5% points of Student's t, from one degree of freedom on. The last errs on the wide side for more. */
const STUDENT = [
  12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306, 2.262, 2.228, 2.201, 2.179, 2.16, 2.145, 2.131, 2.12, 2.11,
  2.101, 2.093,
];

/** Of independent runs. */
export function estimate(values: readonly number[]): Estimate {
  const centre = mean(values);
  const freedom = values.length - 1;
  const student = STUDENT[Math.min(freedom, STUDENT.length) - 1];
  const variance = sum(values, (value) => (value - centre) ** 2) / freedom;
  return { mean: centre, margin: student ? student * Math.sqrt(variance / values.length) : null };
}
