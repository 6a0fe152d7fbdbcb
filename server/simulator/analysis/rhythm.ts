// The site's own clock, and how submissions spread over its day and week.
import { zoneOffsets } from '../../model/calendar';
import { invalid } from '../../model/errors';
import { sum } from '../../model/lists';
import type { Trace } from '../types';

export const HOUR = 3600;
export const WEEK_HOURS: number = 7 * 24;
export const WEEK: number = WEEK_HOURS * HOUR;
export const WEEKDAYS: string[] = ['Mon', 'Tue', 'Wed', 'Thu', 'Fri', 'Sat', 'Sun'];

/** Unix time began on a Thursday. */
const SINCE_MONDAY = 3 * 24 * HOUR;

/** Between the trace's seconds and hours since a Monday's midnight on the site's clocks. */
export class SiteClock {
  private readonly start: number;
  private readonly offsetAt: (at: number) => number;
  private readonly offsets = new Map<number, number>();

  constructor({ startTime = 0, timeZone = 'UTC' }: Pick<Trace, 'startTime' | 'timeZone'>) {
    this.start = startTime;
    try {
      this.offsetAt = zoneOffsets(timeZone);
    } catch {
      throw invalid('TimeZoneString', `"${timeZone}" is not a time zone such as Europe/Berlin`);
    }
  }

  hoursAt(time: number): number {
    return (this.start + time + this.offset(time) + SINCE_MONDAY) / HOUR;
  }

  timeAt(hours: number): number {
    const unshifted = hours * HOUR - SINCE_MONDAY - this.start;
    return Math.round(unshifted - this.offset(unshifted - this.offset(unshifted)));
  }

  private offset(time: number): number {
    const hour = Math.floor((this.start + time) / HOUR);
    const offset = this.offsets.get(hour) ?? this.offsetAt(hour * HOUR * 1000) / 1000;
    this.offsets.set(hour, offset);
    return offset;
  }
}

export const hourOfWeek = (hours: number): number => Math.floor(hours) - Math.floor(hours / WEEK_HOURS) * WEEK_HOURS;

/** Submissions in each of the week's hours, from Monday 00:00. */
export function weeklyCounts(jobs: readonly { submit: number }[], clock: SiteClock): number[] {
  const counts = Array<number>(WEEK_HOURS).fill(0);
  for (const { submit } of jobs) {
    const hour = hourOfWeek(clock.hoursAt(submit));
    counts[hour] = (counts[hour] ?? 0) + 1;
  }
  return counts;
}

export function byHourOfDay(weekly: readonly number[]): number[] {
  return Array.from({ length: 24 }, (_, hour) => sum([...WEEKDAYS.keys()], (day) => weekly[24 * day + hour]));
}

export function byWeekday(weekly: readonly number[]): number[] {
  return WEEKDAYS.map((_, day) => sum(weekly.slice(24 * day, 24 * day + 24), (count) => count));
}
