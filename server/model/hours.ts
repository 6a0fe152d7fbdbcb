// Hours of the week, as admins write them for a queue and owners for a machine.
import { CLOCK, DAY_MINUTES, parseClock, parseTimeZone, tidy, ZONE } from './calendar';

/** Minutes from midnight on these days, with 0 for Sunday. A span that ends before it starts runs into the next day. */
export interface Hours {
  days: number[];
  from: number;
  to: number;
}

export interface OpeningHours extends Hours {
  timeZone: string;
}

const DAYS = 'sunday monday tuesday wednesday thursday friday saturday'.split(' ');
const DAY_GROUPS = new Map([
  ['daily', 'sun-sat'],
  ['weekdays', 'mon-fri'],
  ['weekend', 'sat-sun'],
  ['weekends', 'sat-sun'],
]);
const HOURS = new RegExp(
  `^(?<days>[a-z][a-z ,-]*?)??:? ?(?:(?<from>${CLOCK})-(?<to>${CLOCK}))?(?: (?<zone>${ZONE}))?$`,
);

const dayOf = (word: string): number => DAYS.findIndex((name) => word.length > 1 && name.startsWith(word));

function parseDays(text: string): number[] {
  const days = text
    .split(/[ ,]+/)
    .filter((term) => term && term !== 'and')
    .flatMap((term) => {
      const names = (DAY_GROUPS.get(term) ?? term).split('-');
      const ends = names.map((name) => dayOf(name.replace(/days$/, 'day')));
      const [first = -1, last = first] = ends;
      if (ends.includes(-1) || ends.length > 2)
        throw new RangeError(`"${names[ends.indexOf(-1)] || term}" is not a day or a span such as Mon-Fri`);
      return Array.from({ length: ((last - first + 7) % 7) + 1 }, (_, step) => (first + step) % 7);
    });
  return [...new Set(days)].sort();
}

/** Reads `Mon-Fri 18:00-08:00`, `weekends` or `9am to 5pm`, with a time zone at the end or without. */
export function parseHours(text: string, timeZone: string): OpeningHours {
  const typed = tidy(text)
    .replace(/ ?[-–—] ?| to /g, '-')
    .replace('every day', 'daily');
  const { days, from, to, zone } = HOURS.exec(typed)?.groups ?? {};
  if (!days && !from) throw new RangeError(`"${text}" is not a span such as Mon-Fri 18:00-08:00 or weekends`);
  const span = {
    from: Math.floor(parseClock(from ?? '0')) % DAY_MINUTES,
    to: Math.floor(parseClock(to ?? '24')) || DAY_MINUTES,
  };
  if (span.from === span.to) throw new RangeError(`"${text}" ends when it starts; for whole days, name the days alone`);
  const isUnclear =
    from &&
    to &&
    !from.includes(':') &&
    !from.endsWith('m') &&
    (to.endsWith('m') || (span.to < span.from && span.from <= 720));
  if (isUnclear) throw new RangeError(`"${text}" may mean morning or evening: write for example 09:00-17:00`);
  return { days: parseDays(days ?? 'daily'), ...span, timeZone: zone ? parseTimeZone(zone) : timeZone };
}

/** On a machine's own clock. */
export function parseLocalHours(text: string): Hours {
  const { timeZone, ...hours } = parseHours(text, '');
  if (timeZone) throw new RangeError(`"${text}" names a time zone, but hours go by the machine's own clock`);
  return hours;
}

export function isWithin({ days, from, to }: Hours, day: number, minute: number): boolean {
  if (from < to) return days.includes(day) && minute >= from && minute < to;
  return minute >= from ? days.includes(day) : minute < to && days.includes((day + 6) % 7);
}

const clocks = new Map<string, Intl.DateTimeFormat>();

export function isOpenAt(hours: OpeningHours, now: number): boolean {
  const { timeZone } = hours;
  const format = { timeZone, weekday: 'short', hour: 'numeric', minute: 'numeric', hourCycle: 'h23' } as const;
  const clock = clocks.get(timeZone) ?? new Intl.DateTimeFormat('en', format);
  clocks.set(timeZone, clock);
  const {
    weekday = '',
    hour,
    minute,
  } = Object.fromEntries(clock.formatToParts(now).map(({ type, value }) => [type, value]));
  return isWithin(hours, dayOf(weekday.toLowerCase()), 60 * Number(hour) + Number(minute));
}
