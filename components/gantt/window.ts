/** A stretch of time, in epoch milliseconds. */
export interface TimeWindow {
  from: number;
  to: number;
}

export const MINUTE = 60_000;
export const HOUR: number = 60 * MINUTE;
export const DAY: number = 24 * HOUR;

const SHORTEST = 2000;
const LONGEST = 366 * DAY;

/** Keeps the moment at `anchor`, a fraction of the width, where it is. */
export function zoomed({ from, to }: TimeWindow, factor: number, anchor = 0.5): TimeWindow {
  const span = Math.min(LONGEST, Math.max(SHORTEST, (to - from) * factor));
  const start = from + (to - from - span) * anchor;
  return { from: start, to: start + span };
}

export function panned({ from, to }: TimeWindow, widths: number): TimeWindow {
  return { from: from + (to - from) * widths, to: to + (to - from) * widths };
}

const STEPS = [
  ...[1, 2, 5, 10, 15, 30].map((seconds) => seconds * 1000),
  ...[1, 2, 5, 10, 15, 30].map((minutes) => minutes * MINUTE),
  ...[1, 2, 3, 6, 12].map((hours) => hours * HOUR),
  ...[1, 2, 7, 14, 28, 91].map((days) => days * DAY),
];

const zoneOffset = (at: number): number => new Date(at).getTimezoneOffset() * MINUTE;

/** The shortest round step of which fewer than `most` fit in the span. */
export const tickStep = (span: number, most: number): number => STEPS.find((step) => span / step < most) ?? LONGEST;

/** At most `most` round moments of the reader's clock. */
export function ticks({ from, to }: TimeWindow, most: number): number[] {
  const step = tickStep(to - from, most);
  const first = Math.ceil((from - zoneOffset(from)) / step) * step;
  const local = Array.from({ length: most }, (_, at) => first + at * step);
  return [...new Set(local.map((at) => at + zoneOffset(at + zoneOffset(at))))].filter((at) => at >= from && at <= to);
}

const DATE = new Intl.DateTimeFormat(undefined, { month: 'short', day: 'numeric' });

export function tickLabel(at: number): string {
  const clock = new Date(at).toTimeString().slice(0, 8);
  return clock === '00:00:00' ? DATE.format(at) : clock.replace(/:00$/, '');
}
