// Hours of the week, as owners write them: "Mon-Fri 19:00-07:00", "Sat,Sun", "12:00-13:30".
const DAYS = ['sunday', 'monday', 'tuesday', 'wednesday', 'thursday', 'friday', 'saturday'];
const DAY_MINUTES = 1440;
const EXAMPLE = 'write hours as in "Mon-Fri 19:00-07:00" or "Sat,Sun"';

/** Sunday is 0. Hours that pass midnight belong to the day on which they begin, and end after 1440. */
export interface Hours {
  days: number[];
  from: number;
  to: number;
}

export function parseHours(text: string): Hours {
  const tidy = text
    .trim()
    .toLowerCase()
    .replace(/\s+/g, ' ')
    .replace(/ ?[-–] ?/g, '-')
    .replace(/ ?, ?/g, ',');
  const [, days, from = '0', to = '24'] = /^([a-z][a-z,-]*)? ?(?:([\d:]+)-([\d:]+))?$/.exec(tidy) ?? [];
  if (!days && !/^[\d:]+-[\d:]+$/.test(tidy)) throw new RangeError(`cannot read "${text}": ${EXAMPLE}`);
  const [start, end] = [minuteOf(from), minuteOf(to)];
  if (start === end) throw new RangeError(`"${text}" ends when it begins; leave the times out for whole days`);
  return {
    days: (days ?? 'sun-sat').split(',').flatMap(daysOf),
    from: start,
    to: end < start ? end + DAY_MINUTES : end,
  };
}

function minuteOf(time: string): number {
  const [, hours, minutes = '0'] = /^(\d\d?)(?::([0-5]\d))?$/.exec(time) ?? [];
  const minute = Number(hours) * 60 + Number(minutes);
  if (!(minute <= DAY_MINUTES)) throw new RangeError(`"${time}" is not a time from 00:00 to 24:00`);
  return minute;
}

function daysOf(range: string): number[] {
  const [first = 0, last = first, ...more] = range.split('-').map((name) => {
    const day = DAYS.findIndex((full) => name.length > 1 && full.startsWith(name));
    if (day < 0) throw new RangeError(`"${name}" is not a day: ${EXAMPLE}`);
    return day;
  });
  if (more.length) throw new RangeError(`cannot read "${range}": ${EXAMPLE}`);
  return Array.from({ length: ((last - first + 7) % 7) + 1 }, (_, at) => (first + at) % 7);
}

export function isWithin({ days, from, to }: Hours, day: number, minute: number): boolean {
  const beganToday = days.includes(day) && minute >= from && minute < to;
  return beganToday || (days.includes((day + 6) % 7) && minute + DAY_MINUTES < to);
}
