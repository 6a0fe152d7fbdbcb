// Coordinates as astronomers type them. A bare number is in degrees; a right ascension in parts is in hours unless it
// is marked as degrees. The parsers throw a RangeError whose message is for the user.

import type { Coordinates } from './positions';
import { wrapped } from './vectors';

const LONGEST = 80;
const NUMBER = String.raw`(\d+(?:\.\d*)?|\.\d+)`;
const AFTER_FIRST = String.raw`\s*(h(?:ours?|rs?)?|d(?:eg(?:rees?)?)?|°|:|\s|$)\s*`;
const AFTER_MINUTES = String.raw`\s*(?:m(?:in)?|'|:|\s|$)\s*`;
const AFTER_SECONDS = String.raw`\s*(?:s(?:ec)?|"|'')?`;
const PARTS = new RegExp(
  String.raw`^([+-]?)\s*${NUMBER}${AFTER_FIRST}(?:${NUMBER}${AFTER_MINUTES}(?:${NUMBER}${AFTER_SECONDS})?)?$`,
);

/** Six digits are never degrees: 000130 is not 130. */
const RUN_TOGETHER = /^([+-]?\d\d)(\d\d)(\d\d(?:\.\d*)?)$/;

/** Undoes what word processors and journals do to signs and marks, such as the mark in 31s.94. */
function plain(text: string): string {
  return text
    .replace(/[º˚]/g, '°')
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[−‐-―]/g, '-')
    .replace(/[′’‘]/g, "'")
    .replace(/[”“]/g, '"')
    .replace(/\s+/g, ' ')
    .trim()
    .replace(/(s|"|'')(\.\d+)$/, '$2$1');
}

interface Written {
  value: number;
  unit?: 'hours' | 'degrees';
  inParts: boolean;
}

function read(text: string, expected: string): Written {
  const refuse = (why: string): Error => new RangeError(`"${text.trim().slice(0, LONGEST)}" ${why}`);
  const written = text.length > LONGEST ? '' : plain(text);
  if (/^[+-]?\d+(\.\d*)?e[+-]?\d+$/.test(written)) return { value: Number(written), inParts: false };
  const [, sign, first, mark = '', minutes, seconds] = PARTS.exec(written.replace(RUN_TOGETHER, '$1:$2:$3')) ?? [];
  if (first === undefined || written.endsWith(':')) throw refuse(`is not ${expected}`);
  const parts = [first, minutes, seconds].filter((part) => part !== undefined);
  if (parts.slice(0, -1).some((part) => part.includes('.'))) throw refuse('may have a fraction only in its last part');
  if (Number(minutes) >= 60) throw refuse(`has ${minutes} minutes; they must be below 60`);
  if (Number(seconds) >= 60) throw refuse(`has ${seconds} seconds; they must be below 60`);
  const size = parts.reduce((total, part, place) => total + Number(part) / 60 ** place, 0);
  const unit = mark.startsWith('h') ? 'hours' : /^[d°]/.test(mark) ? 'degrees' : undefined;
  return { value: sign === '-' && size > 0 ? -size : size, unit, inParts: parts.length > 1 };
}

/** In degrees, from "83.633", "05 34 31.9", "05:34:31.9", "5h34m31.9s", "5.5755h" or "83d37m59s". */
export function parseRa(text: string): number {
  const { value, unit, inParts } = read(text, 'a right ascension such as 05:34:31.9, 5h34m32s or 83.633 (degrees)');
  const inHours = unit ? unit === 'hours' : inParts;
  const degrees = inHours ? value * 15 : value;
  if (degrees >= 0 && degrees <= 360) return degrees % 360;
  throw new RangeError(`a right ascension is from 0 to ${inHours ? '24 hours' : '360 degrees'}, not "${text.trim()}"`);
}

/** In degrees, from "22.0145", "+22 00 52", "-00:30:00", "22d00m52s" or "22° 00′ 52″". */
export function parseDec(text: string): number {
  const { value, unit } = read(text, 'a declination such as +22:00:52, -0d30m or 22.0145');
  if (unit === 'hours') throw new RangeError(`a declination is in degrees, but "${text.trim()}" is in hours`);
  if (Math.abs(value) <= 90) return value;
  throw new RangeError(`a declination is from -90 to +90 degrees, not "${text.trim()}"`);
}

/** A latitude or longitude, from "-17.8792" or "-17 52 45". */
export function parseDegrees(text: string): number {
  const { value, unit } = read(text, 'an angle such as -17.8792 or -17:52:45');
  if (unit === 'hours') throw new RangeError(`"${text.trim()}" is in hours, not degrees`);
  return value;
}

/** Both in one line, as catalogues print them: "05 34 31.9 +22 00 52", "83.633, 22.0145", "J053431.9+220052". */
export function parseCoordinates(text: string): Coordinates {
  const written = text.slice(0, 2 * LONGEST + 1).trim();
  const line = plain(written).replace(/^j(?=\d{6})/, '');
  const words = line.split(' ');
  const [ra, dec, ...more] = line.includes(',')
    ? line.split(',')
    : /.[+-]/.test(line)
      ? line.split(/(?=[+-])/)
      : words.length % 2 === 0
        ? [words.slice(0, words.length / 2).join(' '), words.slice(words.length / 2).join(' ')]
        : [];
  if (ra && dec && more.length === 0) return { ra: parseRa(ra), dec: parseDec(dec) };
  throw new RangeError(
    `"${written}" is not a position such as 05:34:31.9 +22:00:52 or 83.633, 22.0145; names are not looked up`,
  );
}

/** Rounds first, so that 59.999 seconds carry into the minutes. */
function sexagesimal(size: number, decimals: number): [string, string, string] {
  const perSecond = 10 ** decimals;
  const ticks = Math.round(size * 3600 * perSecond);
  const whole = (value: number): string => String(Math.floor(value)).padStart(2, '0');
  const seconds = ((ticks % (60 * perSecond)) / perSecond).toFixed(decimals).padStart(decimals + 3, '0');
  return [whole(ticks / perSecond / 3600), whole((ticks / perSecond / 60) % 60), seconds];
}

/** "05:34:31.940" */
export function formatRa(degrees: number, separator = ':'): string {
  const [hours, ...rest] = sexagesimal(wrapped(degrees) / 15, 3);
  return [hours === '24' ? '00' : hours, ...rest].join(separator);
}

/** "-00:30:00.00" */
export function formatDec(degrees: number, separator = ':'): string {
  return (degrees < 0 ? '-' : '+') + sexagesimal(Math.abs(degrees), 2).join(separator);
}
