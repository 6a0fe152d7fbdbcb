// Online quantile regression: the 10th, 50th and 90th percentiles of a value, each as a line in its features.

const LEVELS = [0.1, 0.5, 0.9];
/** The share of values that a range is meant to hold. */
const COVERAGE = 0.8;
/** Steps shrink with experience, but never so far that a changed site is not followed. */
const STEP = { first: 0.6, least: 0.005 };
const MARGIN_STEP = 0.002;
/** Where every forecast is exact none can miss, and in a burst thousands miss together. Either would take long to undo. */
const LARGEST_MARGIN = 1;

/** Plain data, so that it can be stored. */
export interface Lines {
  seen: number;
  /** For each level, a weight for each feature. */
  weights: number[][];
  /** Added to both ends of a range. It grows with each miss and shrinks with each hit, until they are in proportion. */
  margin: number;
}

export type Range = [low: number, middle: number, high: number];

/** The first feature is the constant 1. Before any experience the range is `spread` to either side of zero. */
export function freshLines(features: number, spread: number): Lines {
  const weights = [-spread, 0, spread].map((constant) => [constant, ...Array<number>(features - 1).fill(0)]);
  return { seen: 0, weights, margin: 0 };
}

const dot = (weights: number[], features: number[]): number =>
  weights.reduce((total, weight, at) => total + weight * (features[at] as number), 0);

export function rangeOf({ weights, margin }: Lines, features: number[]): Range {
  const [low, middle, high] = weights.map((line) => dot(line, features)) as Range;
  return [Math.min(low - margin, middle), middle, Math.max(high + margin, middle)];
}

/** `wasHeld` tells of the range that was given at the time, not of the one that would be given now. */
export function learn(lines: Lines, features: number[], value: number, wasHeld: boolean): void {
  const step = Math.max(STEP.least, STEP.first / Math.sqrt(++lines.seen)) / dot(features, features);
  const margin = lines.margin + MARGIN_STEP * (COVERAGE - Number(wasHeld));
  lines.margin = Math.max(-LARGEST_MARGIN, Math.min(margin, LARGEST_MARGIN));
  lines.weights = lines.weights.map((line, at) => {
    const pull = (LEVELS[at] as number) - Number(value <= dot(line, features));
    return line.map((weight, index) => weight + step * pull * (features[index] as number));
  });
}
