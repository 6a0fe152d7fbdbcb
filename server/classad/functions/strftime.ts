import { pad } from '../time-text';

const DAYS = 'Sunday Monday Tuesday Wednesday Thursday Friday Saturday'.split(' ');
const MONTHS = 'January February March April May June July August September October November December'.split(' ');
const DAY = 86_400_000;

/** From 0. */
export function dayOfYear(date: Date): number {
  return Math.floor((date.getTime() - new Date(0).setUTCFullYear(date.getUTCFullYear())) / DAY);
}

const sinceMonday = (date: Date): number => (date.getUTCDay() + 6) % 7;
/** An ISO week belongs to the year of its Thursday. */
const thursday = (date: Date): Date => new Date(date.getTime() + (3 - sinceMonday(date)) * DAY);
const twelveHour = (date: Date): number => date.getUTCHours() % 12 || 12;

const NUMBERS: Record<string, [read: (date: Date) => number, width: number, filler?: string]> = {
  C: [(date) => Math.floor(date.getUTCFullYear() / 100), 2],
  d: [(date) => date.getUTCDate(), 2],
  e: [(date) => date.getUTCDate(), 2, ' '],
  G: [(date) => thursday(date).getUTCFullYear(), 1],
  g: [(date) => thursday(date).getUTCFullYear() % 100, 2],
  H: [(date) => date.getUTCHours(), 2],
  I: [twelveHour, 2],
  j: [(date) => dayOfYear(date) + 1, 3],
  k: [(date) => date.getUTCHours(), 2, ' '],
  l: [twelveHour, 2, ' '],
  M: [(date) => date.getUTCMinutes(), 2],
  m: [(date) => date.getUTCMonth() + 1, 2],
  S: [(date) => date.getUTCSeconds(), 2],
  s: [(date) => date.getTime() / 1000, 1],
  U: [(date) => Math.floor((dayOfYear(date) + 7 - date.getUTCDay()) / 7), 2],
  u: [(date) => sinceMonday(date) + 1, 1],
  V: [(date) => Math.floor(dayOfYear(thursday(date)) / 7) + 1, 2],
  W: [(date) => Math.floor((dayOfYear(date) + 7 - sinceMonday(date)) / 7), 2],
  w: [(date) => date.getUTCDay(), 1],
  Y: [(date) => date.getUTCFullYear(), 1],
  y: [(date) => date.getUTCFullYear() % 100, 2],
};

const WORDS: Record<string, (date: Date) => string | undefined> = {
  A: (date) => DAYS[date.getUTCDay()],
  a: (date) => DAYS[date.getUTCDay()]?.slice(0, 3),
  B: (date) => MONTHS[date.getUTCMonth()],
  b: (date) => MONTHS[date.getUTCMonth()]?.slice(0, 3),
  p: (date) => (date.getUTCHours() < 12 ? 'AM' : 'PM'),
  P: (date) => (date.getUTCHours() < 12 ? 'am' : 'pm'),
};

const SHORTHANDS: Record<string, string> = {
  c: '%a %b %e %T %Y',
  D: '%m/%d/%y',
  F: '%Y-%m-%d',
  h: '%b',
  n: '\n',
  R: '%H:%M',
  r: '%I:%M:%S %p',
  T: '%H:%M:%S',
  t: '\t',
  X: '%T',
  x: '%D',
  Z: 'UTC',
  z: '+0000',
  '%': '%',
};
const FILLERS: Record<string, string> = { '-': '', _: ' ', 0: '0' };

/** C's strftime in the C locale, on the UTC fields of a date. */
export function strftime(format: string, date: Date): string {
  return format.replace(/%([-_0^]?)(.)/gs, (all, flag: string, letter: string) => {
    const number = NUMBERS[letter];
    if (number) return pad(number[0](date), number[1], FILLERS[flag] ?? number[2]);
    const shorthand = SHORTHANDS[letter];
    const text = shorthand ? strftime(shorthand, date) : (WORDS[letter]?.(date) ?? all);
    return flag === '^' ? text.toUpperCase() : text;
  });
}
