// Dates, opening hours and time zones, as people type them.
import type { OpeningHours } from './policy';

const MINUTE = 60_000;
const DAY_MINUTES = 24 * 60;
const MONTHS = 'january february march april may june july august september october november december'.split(' ');
const DAYS = 'sunday monday tuesday wednesday thursday friday saturday'.split(' ');
const DAY_GROUPS = new Map([
  ['daily', 'sun-sat'],
  ['weekdays', 'mon-fri'],
  ['weekend', 'sat-sun'],
  ['weekends', 'sat-sun'],
]);

const CLOCK = String.raw`\d\d?(?::\d\d(?::\d\d(?:\.\d+)?)?)?(?: ?[ap]m)?`;
const ZONE = String.raw`utc|gmt|[a-z]+(?:/[\w+-]+){1,2}`;
const DATES = [
  String.raw`(?<year>\d{4})[-/.](?<month>\d\d?)[-/.](?<day>\d\d?)`,
  String.raw`(?<day>\d\d?)\.?[ -](?<month>[a-z]+),?[ -](?<year>\d{4})`,
  String.raw`(?<month>[a-z]+) (?<day>\d\d?),? (?<year>\d{4})`,
];
const MOMENTS = DATES.map(
  (date) =>
    new RegExp(
      String.raw`^${date}(?:(?:t|,? | at )(?<clock>${CLOCK}) ?(?<offset>z|[+-]\d\d(?::?\d\d)?)?)?(?: (?<zone>${ZONE}))?$`,
    ),
);
const HOURS = new RegExp(
  `^(?<days>[a-z][a-z ,-]*?)??:? ?(?:(?<from>${CLOCK})-(?<to>${CLOCK}))?(?: (?<zone>${ZONE}))?$`,
);

const tidy = (text: string): string => text.trim().toLowerCase().replace(/\s+/g, ' ');

export const localTimeZone = (): string => new Intl.DateTimeFormat().resolvedOptions().timeZone;

/** Abbreviations are refused: BST and IST each stand for several zones. */
export function parseTimeZone(text: string): string {
  const refusal = new RangeError(`"${text}" is not a time zone such as Europe/Berlin or UTC`);
  if (!new RegExp(`^(${ZONE})$`).test(tidy(text))) throw refusal;
  try {
    return new Intl.DateTimeFormat('en', { timeZone: text.trim() }).resolvedOptions().timeZone;
  } catch {
    throw refusal;
  }
}

/** Reads `18:30`, `18` or `6:30pm` as minutes from midnight. */
function parseClock(text: string): number {
  const [hours = 0, minutes = 0, seconds = 0] = text
    .replace(/ ?[ap]m$/, '')
    .split(':')
    .map(Number);
  const half = /[ap]m$/.exec(text)?.[0];
  const total = (half ? (hours % 12) + (half === 'pm' ? 12 : 0) : hours) * 60 + minutes + seconds / 60;
  if (total > DAY_MINUTES || minutes > 59 || seconds >= 60 || (half && (hours < 1 || hours > 12))) {
    throw new RangeError(`"${text}" is not a time of day`);
  }
  return total;
}

function offsetMinutes(text: string): number {
  const [, sign, hours = 0, minutes = 0] = /([+-])(\d\d):?(\d\d)?/.exec(text) ?? [];
  if (Number(hours) > 15 || Number(minutes) > 59) throw new RangeError(`"${text}" is not an offset from UTC`);
  return (sign === '-' ? -1 : 1) * (Number(hours) * 60 + Number(minutes));
}

/** For any moment, the milliseconds by which clocks in the zone are ahead of UTC. */
export function zoneOffsets(timeZone: string): (at: number) => number {
  const format = new Intl.DateTimeFormat('en', { timeZone, timeZoneName: 'longOffset' });
  return (at) => offsetMinutes(format.format(at)) * MINUTE;
}

/** The first moment at which clocks in the zone show this reading. */
function momentOf(reading: number, timeZone: string): number | undefined {
  const offsetAt = zoneOffsets(timeZone);
  return [-1, 1]
    .map((days) => reading - offsetAt(reading + days * DAY_MINUTES * MINUTE))
    .find((at) => at + offsetAt(at) === reading);
}

const indexIn = (names: string[], word: string): number =>
  word.length < 2 ? -1 : names.findIndex((name) => name.startsWith(word) && (names === DAYS || word.length > 2));

/** Reads `2027-03-01 08:00`, `1 Mar 2027 8am` or ISO 8601. A date alone means that `edge` of the day. */
export function parseMoment(text: string, timeZone: string, edge: 'start' | 'end' = 'start'): number {
  const parts = MOMENTS.map((pattern) => pattern.exec(tidy(text))?.groups).find(Boolean);
  if (!parts || (parts.offset && parts.zone)) {
    const complaint = /^\s*\d\d?[/.-]\d\d?[/.-]\d/.test(text) ? 'may have the day or the month first' : 'is not a date';
    throw new RangeError(`"${text}" ${complaint}: write for example 2027-03-01 08:00`);
  }
  const { year, month = '', day, clock, offset, zone } = parts;
  const monthIndex = /\d/.test(month) ? Number(month) - 1 : indexIn(MONTHS, month);
  const date = new Date(Date.UTC(Number(year), monthIndex, Number(day)));
  if (date.getUTCMonth() !== monthIndex || Number(year) < 1970)
    throw new RangeError(`"${text}" is not in the calendar`);

  const minutes = clock ? parseClock(clock) : edge === 'end' ? DAY_MINUTES : 0;
  const reading = Number(date) + Math.round(minutes * MINUTE);
  if (offset) return reading - offsetMinutes(offset) * MINUTE;
  const at = momentOf(reading, zone ? parseTimeZone(zone) : timeZone);
  if (at === undefined) throw new RangeError(`"${text}" does not occur, since the clocks go forward then`);
  return at;
}

/** For files: parseMoment gives the same number back, in any zone. */
export const exactMoment = (at: number): string => new Date(at).toISOString().replace('.000Z', 'Z');

/** For people, to the minute. */
export const formatUtc = (at: number): string => `${new Date(at).toISOString().slice(0, 16).replace('T', ' ')} UTC`;

function parseDays(text: string): number[] {
  const days = text
    .split(/[ ,]+/)
    .filter((term) => term && term !== 'and')
    .flatMap((term) => {
      const ends = (DAY_GROUPS.get(term) ?? term).split('-').map((name) => indexIn(DAYS, name.replace(/days$/, 'day')));
      const [first = -1, last = first] = ends;
      if (ends.includes(-1) || ends.length > 2)
        throw new RangeError(`"${term}" is not a day or a span such as Mon-Fri`);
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
