import { Ad } from '../ad';
import { literal } from '../expression';
import type { Run } from '../run';
import { pad, splitSeconds, wallClock } from '../time-text';
import { AbsTime, ERROR, int32, isInteger, numberOf, Real, RelTime, Scope, truncate, type Value } from '../values';
import { type Builtin, eager, type Library, strict } from './builtin';
import { toInteger } from './conversions';
import { dayOfYear, strftime } from './strftime';

/** The whole seconds in a number or a relative time. */
function wholeSeconds(value: Value): number | undefined {
  if (value instanceof RelTime) return Math.trunc(value.seconds) + 0;
  if (value instanceof Real) return Math.abs(value.value) < 2 ** 31 ? value.value | 0 : -(2 ** 31);
  return isInteger(value) ? int32(value) : undefined;
}

// HTCondor reads a time only from a string literal, which the parser does. A computed string is not read.
function absTime(args: Value[], run: Run): Value {
  if (!args.length) return new AbsTime(run.now(), 0);
  const [time] = args;
  const offset = args.length === 2 ? wholeSeconds(args[1]) : 0;
  if (offset === undefined) return ERROR;
  if (time === undefined || time instanceof AbsTime || typeof time === 'string') return time;
  const seconds = wholeSeconds(time);
  return seconds === undefined || (offset === -1 && isInteger(time)) ? ERROR : new AbsTime(seconds, offset);
}

function relTime([time]: Value[]): Value {
  if (time instanceof RelTime || time instanceof AbsTime) return new RelTime(time.seconds);
  if (time instanceof Real) return new RelTime(time.value);
  if (typeof time === 'string') return new RelTime(0);
  return isInteger(time) ? new RelTime(int32(time)) : ERROR;
}

function field(ofDate?: (date: Date) => number, part?: keyof ReturnType<typeof splitSeconds>): Builtin {
  return eager(1, 1, ([time]) => {
    if (time instanceof AbsTime && ofDate) return truncate(ofDate(new Date(time.seconds * 1000)));
    return time instanceof RelTime && part ? truncate(splitSeconds(time.seconds)[part]) : ERROR;
  });
}

function dateOf(time: Value): [date: Date, offset: number] | undefined {
  if (time instanceof AbsTime) return [wallClock(time), time.offset];
  const seconds = isInteger(time) ? Number(time) : time instanceof Real ? wholeSeconds(time) : undefined;
  return seconds === undefined ? undefined : [new Date(seconds * 1000), 0];
}

function record(fields: Record<string, Value>): Scope {
  return new Scope(Ad.of(Object.entries(fields).map(([name, value]) => [name, literal(value)])));
}

function splitTime([time]: Value[], run: Run): Value {
  run.spend(100);
  if (time instanceof RelTime) {
    if (!Number.isFinite(time.seconds)) return ERROR;
    const { days, hours, minutes, seconds } = splitSeconds(time.seconds);
    // Only the first part that is not zero has the sign.
    const signed = (part: number, larger: number): number => (larger ? Math.abs(part) : part);
    return record({
      Type: 'RelativeTime',
      Days: truncate(days),
      Hours: signed(hours, days),
      Minutes: signed(minutes, days || hours),
      Seconds: new Real(signed(seconds, days || hours || minutes)),
    });
  }
  const [date, offset] = dateOf(time) ?? [];
  if (!date || Number.isNaN(date.getTime())) return ERROR;
  return record({
    Type: 'AbsoluteTime',
    Year: date.getUTCFullYear(),
    Month: date.getUTCMonth() + 1,
    Day: date.getUTCDate(),
    Hours: date.getUTCHours(),
    Minutes: date.getUTCMinutes(),
    Seconds: date.getUTCSeconds(),
    Offset: offset,
  });
}

/** The reverse of splitTime. */
function joinDate(fields: Scope, run: Run): Date {
  const read = (key: string, missing = 0): number => {
    const expression = fields.ad.get(key);
    return (expression && numberOf(run.follow(expression, fields))) ?? missing;
  };
  const date = new Date(0);
  date.setUTCFullYear(read('year', 1900), read('month', 1) - 1, read('day'));
  date.setUTCHours(read('hours'), read('minutes'), read('seconds'));
  return date;
}

function formatTime(args: Value[], run: Run): Value {
  const time = args.length ? args[0] : run.now();
  const format = args.length === 2 ? args[1] : '%c';
  const date = time instanceof Scope ? joinDate(time, run) : dateOf(time)?.[0];
  if (!date || Number.isNaN(date.getTime()) || typeof format !== 'string') return ERROR;
  run.spend(30 * format.length);
  return strftime(format, date);
}

function interval([value]: Value[]): Value {
  const total = toInteger(value);
  if (total === ERROR) return ERROR;
  const { days, hours, minutes, seconds } = splitSeconds(Math.abs(int32(total)));
  const clock = `${pad(hours)}:${pad(minutes)}:${pad(seconds)}`;
  return (int32(total) < 0 ? '-' : '') + (days ? `${days}+${clock}` : clock.replace(/^[0:]+(?=\d)/, ''));
}

export const TIMES: Library = {
  time: eager(0, 0, (_, run) => run.now()),
  currenttime: eager(0, 0, absTime),
  timezoneoffset: eager(0, 0, () => new RelTime(0)),
  daytime: eager(0, 0, (_, run) => new RelTime(run.now() % 86400)),
  abstime: eager(0, 2, absTime),
  reltime: strict(1, 1, relTime),
  getyear: field((date) => date.getUTCFullYear()),
  getmonth: field((date) => date.getUTCMonth() + 1),
  getdayofyear: field(dayOfYear),
  getdayofmonth: field((date) => date.getUTCDate()),
  getdayofweek: field((date) => date.getUTCDay()),
  getdays: field(undefined, 'days'),
  gethours: field((date) => date.getUTCHours(), 'hours'),
  getminutes: field((date) => date.getUTCMinutes(), 'minutes'),
  getseconds: field((date) => date.getUTCSeconds(), 'seconds'),
  splittime: strict(1, 1, splitTime),
  formattime: eager(0, 2, formatTime),
  interval: eager(1, 1, interval),
};
