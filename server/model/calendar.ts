// Dates, times of day and time zones, as people type them.

const MINUTE = 60_000;
export const DAY_MINUTES = 24 * 60;
const MONTHS = 'january february march april may june july august september october november december'.split(' ');

export const CLOCK = String.raw`\d\d?(?::\d\d(?::\d\d(?:\.\d+)?)?)?(?: ?[ap]m)?`;
export const ZONE = String.raw`utc|gmt|[a-z]+(?:/[\w+-]+){1,2}`;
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

export const tidy = (text: string): string => text.trim().toLowerCase().replace(/\s+/g, ' ');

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
export function parseClock(text: string): number {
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

/** Reads `2027-03-01 08:00`, `1 Mar 2027 8am` or ISO 8601. A date alone means that `edge` of the day. */
export function parseMoment(text: string, timeZone: string, edge: 'start' | 'end' = 'start'): number {
  const parts = MOMENTS.map((pattern) => pattern.exec(tidy(text))?.groups).find(Boolean);
  if (!parts || (parts.offset && parts.zone)) {
    const complaint = /^\s*\d\d?[/.-]\d\d?[/.-]\d/.test(text) ? 'may have the day or the month first' : 'is not a date';
    throw new RangeError(`"${text}" ${complaint}: write for example 2027-03-01 08:00`);
  }
  const { year, month = '', day, clock, offset, zone } = parts;
  const monthIndex = /\d/.test(month)
    ? Number(month) - 1
    : MONTHS.findIndex((name) => month.length > 2 && name.startsWith(month));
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
