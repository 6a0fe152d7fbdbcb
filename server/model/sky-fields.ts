// Fields that observations and telescopes share.
import { parseDegrees } from '../sky';
import * as field from './fields';
import { parseDuration } from './units';

export function degrees(least: number, most: number): field.Field<number> {
  return field.decimal(least, most, /\s*(d|deg(rees?)?|°)$/i);
}

/** A number above zero with one of the units, each given by how many of it make one. */
function measure(units: [names: RegExp, parts: number][], most: number, examples: string): field.Field<number> {
  return field.scalar((text) => {
    const [, amount, unit = ''] = /^(\d+(?:\.\d+)?|\.\d+)\s*(\D*)$/.exec(text.trim().toLowerCase()) ?? [];
    if (amount && !unit) throw new RangeError(`${amount} has no unit: write for example ${examples}`);
    const value = Number(amount) / (units.find(([names]) => names.test(unit))?.[1] ?? NaN);
    if (!(value > 0 && value <= most)) throw new RangeError(`"${text}" is not a size such as ${examples}`);
    return value;
  });
}

/** In metres. */
export const aperture: field.Field<number> = measure(
  [
    [/^(m|met(re|er)s?)$/, 1],
    [/^cm$/, 100],
    [/^mm$/, 1000],
    [/^(in|inch(es)?|["″])$/, 1 / 0.0254],
  ],
  100,
  '0.4m, 400mm or 16in',
);

/** In degrees. */
export const fieldOfView: field.Field<number> = measure(
  [
    [/^(d|deg(rees?)?|°)$/, 1],
    [/^(arcmin(ute)?s?|['′])$/, 60],
    [/^(arcsec(ond)?s?|["″])$/, 3600],
  ],
  180,
  '20arcmin or 1.5deg',
);

const LONGEST_SECONDS = 86_400;

/** A time that may be zero or less than a second. */
export const seconds: field.Field<number> = field.scalar((text) => {
  const [, amount, milli] = /^(\d+(?:\.\d+)?|\.\d+)\s*(m)?s(?:ec(?:ond)?s?)?$/i.exec(text.trim()) ?? [];
  const value = amount ? Number(amount) / (milli ? 1000 : 1) : parseDuration(field.checkText(text, 100));
  if (value > LONGEST_SECONDS) throw new RangeError('must be at most a day');
  return value;
});

export const filterName: field.Field<string> = field.matching(
  /^[!-~][ -~]{0,39}$/,
  'a filter name such as R or H-alpha',
);

/** Decimal or sexagesimal degrees, with a sign or with one of two letters, of which the second means below zero. */
export function bearing(positive: string, negative: string, most: number): field.Field<number> {
  return field.scalar((text) => {
    const [, angle = text, letter] = new RegExp(`^([^+-]*)([${positive}${negative}])$`).exec(text.trim()) ?? [];
    const value = parseDegrees(angle) * (letter === negative ? -1 : 1);
    if (Math.abs(value) > most) throw new RangeError(`"${text}" is more than ${most} degrees`);
    return value;
  });
}
