// Times as text. A time without an offset is in UTC, so that no result depends on where it is computed.
import { trim } from './bytes';
import { AbsTime, Real } from './values';

const LONGEST = 200;
const ZONE = /(?:(?<=.)z\s*|(?<=.)([+-])(\d\d):?(\d\d))$/is;
const DURATION =
  /^(-)?\s*(?:(\d*)\s*[d+]\s*)??(?:(\d*)\s*[h:]\s*)??(?:(\d*)\s*[m:]\s*)?(?:(\d*\.?\d+)|(\d*\.?\d*)\s*s)?$/i;

export function pad(number: number, width = 2, filler = '0'): string {
  return String(number).padStart(width, filler);
}

/** Four digits of year, then pairs of digits down to the second, with anything between them. */
export function parseAbsTime(text: string): AbsTime | undefined {
  if (text.length > LONGEST) return undefined;
  const zone = ZONE.exec(text);
  const offset = (zone?.[1] === '-' ? -60 : 60) * (Number(zone?.[2] ?? 0) * 60 + Number(zone?.[3] ?? 0)) + 0;
  const fields = /^\D*(\d.{3})\D*(\d.)?\D*(\d.)?\D*(\d.)?\D*(\d.)?\D*(\d.)?\D*(\d)?/s.exec(text.slice(0, zone?.index));
  if (!fields || fields[7]) return undefined;
  const field = (index: number, missing = 0): number => Number.parseInt(fields[index] ?? String(missing), 10);
  const date = new Date(0);
  date.setUTCFullYear(field(1), field(2, 1) - 1, field(3));
  return new AbsTime(date.setUTCHours(field(4), field(5), field(6)) / 1000 - offset, offset);
}

/** `[-][[[days+]hours:]minutes:]seconds`, or the same with the letters d, h, m and s. HTCondor makes it a real. */
export function parseRelTime(text: string): Real | undefined {
  const fields = text.length > LONGEST ? null : DURATION.exec(trim(text).replace(/[ \t-\r]+/g, ' '));
  if (!fields) return undefined;
  const field = (index: number): number => Number(fields[index]) || 0;
  const seconds = field(2) * 86400 + field(3) * 3600 + field(4) * 60 + field(5) + field(6);
  return new Real(fields[1] ? -seconds : seconds);
}

/** A date whose UTC fields are those of the time in its own zone. */
export function wallClock(time: AbsTime): Date {
  return new Date((time.seconds + time.offset) * 1000);
}

export function absTimeText(time: AbsTime): string {
  const date = wallClock(time);
  const day = `${date.getUTCFullYear()}-${pad(date.getUTCMonth() + 1)}-${pad(date.getUTCDate())}`;
  const clock = [date.getUTCHours(), date.getUTCMinutes(), date.getUTCSeconds()].map((part) => pad(part)).join(':');
  const zone = splitSeconds(Math.abs(time.offset));
  return `${day}T${clock}${time.offset > 0 ? '+' : '-'}${pad(zone.days * 24 + zone.hours)}:${pad(zone.minutes)}`;
}

/** Every part has the sign of the whole. */
export function splitSeconds(total: number): { days: number; hours: number; minutes: number; seconds: number } {
  return {
    days: Math.trunc(total / 86400) + 0,
    hours: Math.trunc((total % 86400) / 3600) + 0,
    minutes: Math.trunc((total % 3600) / 60) + 0,
    seconds: (total % 60) + 0,
  };
}

export function relTimeText(total: number): string {
  const { days, hours, minutes, seconds } = splitSeconds(Math.abs(total));
  const parts = [hours, minutes, Number(seconds.toPrecision(6))].slice(days || hours ? 0 : minutes ? 1 : 2);
  return `${total < 0 ? '-' : ''}${days ? `${days}+` : ''}${parts.map((part) => pad(part)).join(':')}`;
}
