import { hourOfWeek, type SiteClock, WEEK_HOURS } from '../analysis/rhythm';
import { shares } from '../analysis/statistics';

/**
 * Counts a user's working weeks: it runs fast in the hours when they are present, and almost stands still in the others.
 * Pauses are measured on it, so a delay moves work to the user's next working hours, and a week still holds as much.
 */
export class WorkingClock {
  /** The share of the week that has passed at the start of each hour, and at the end of the last. */
  private readonly passed = [0];

  constructor(
    private readonly site: SiteClock,
    presence: readonly number[],
  ) {
    for (const share of shares(presence)) this.passed.push(this.passedAt(this.passed.length - 1) + share);
  }

  readingAt(time: number): number {
    const hours = this.site.hoursAt(time);
    const hour = hourOfWeek(hours);
    return Math.floor(hours / WEEK_HOURS) + this.passedAt(hour) + (hours - Math.floor(hours)) * this.shareOf(hour);
  }

  timeAt(reading: number): number {
    const week = Math.floor(reading);
    let hour = 0;
    for (let step = 128; step; step >>= 1) {
      if (hour + step < WEEK_HOURS && this.passedAt(hour + step) <= reading - week) hour += step;
    }
    return this.site.timeAt(week * WEEK_HOURS + hour + (reading - week - this.passedAt(hour)) / this.shareOf(hour));
  }

  private passedAt(hour: number): number {
    return this.passed[hour] ?? 1;
  }

  private shareOf(hour: number): number {
    return this.passedAt(hour + 1) - this.passedAt(hour);
  }
}
