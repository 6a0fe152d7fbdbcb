import { formatDuration } from './units';

/** From now until a job starts. The range is meant to hold 80% of starts, and the wait is the median. */
export interface Wait {
  seconds: number;
  leastSeconds: number;
  mostSeconds: number;
}

export const NO_WAIT: Wait = { seconds: 0, leastSeconds: 0, mostSeconds: 0 };

/** A shorter wait is a start at once. */
export const AT_ONCE_SECONDS = 60;

export const isAtOnce = ({ mostSeconds }: Wait): boolean => mostSeconds < AT_ONCE_SECONDS;

export const holds = ({ leastSeconds, mostSeconds }: Wait, seconds: number): boolean =>
  seconds >= leastSeconds && seconds <= mostSeconds;

/** To the minute, since a forecast knows no better. */
const roughly = (seconds: number): string => (seconds < 30 ? '0m' : formatDuration(Math.round(seconds / 60) * 60));

/** Follows "starts". */
export function describeWait(wait: Wait): string {
  if (isAtOnce(wait)) return 'at once';
  return `in about ${roughly(wait.seconds)} (80% range: ${roughly(wait.leastSeconds)} to ${roughly(wait.mostSeconds)})`;
}
