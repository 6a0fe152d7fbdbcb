// RTML's numbers and units. Each function throws an Error whose message is for the user.

import { parseDec, parseRa } from '../../sky';
import { childOf, type Element, textOf } from './xml';

type Units = [names: RegExp, size: number][];

export const SECONDS: Units = [
  [/^(s|sec(ond)?s?)$/, 1],
  [/^(ms|msecs?|milliseconds?)$/, 1e-3],
  [/^microsec(ond)?s?$/, 1e-6],
  [/^min(ute)?s?$/, 60],
  [/^(hrs?|hours?)$/, 3600],
];
export const DEGREES: Units = [
  [/^deg(ree)?s?$/, 1],
  [/^arcmin(ute)?s?$/, 1 / 60],
  [/^arcsec(ond)?s?$/, 1 / 3600],
  [/^rad(ian)?s?$/, 180 / Math.PI],
];
export const METRES: Units = [
  [/^(m|met(er|re)s?)$/, 1],
  [/^(cm|centimet(er|re)s?)$/, 0.01],
  [/^(mm|millimet(er|re)s?)$/, 0.001],
  [/^inch(es)?$/, 0.0254],
];

export function numberOf(text: string | undefined): number {
  if (/^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i.test(text ?? '')) return Number(text);
  throw new Error(text ? `"${text}" is not a number` : 'needs a number');
}

/** Without a unit, the first of `units` is meant. */
export function measure(text: string | undefined, unit: string | undefined, units: Units): number {
  const size = unit === undefined ? 1 : units.find(([names]) => names.test(unit.toLowerCase()))?.[1];
  if (size === undefined) throw new Error(`the unit "${unit}" does not fit here`);
  return Number((numberOf(text) * size).toFixed(6));
}

/** Such as PT1H30M. Months and years have no fixed length. */
export function durationOf(text = ''): number {
  const parts = /^P(?:0+Y)?(?:0+M)?(?:(\d+)D)?(?:T(?:(\d+)H)?(?:(\d+)M)?(?:(\d+(?:\.\d+)?)S)?)?$/i.exec(text);
  if (!parts) throw new Error(`"${text}" is not a duration in days, hours, minutes and seconds, such as PT1H30M`);
  const [days = 0, hours = 0, minutes = 0, seconds = 0] = parts.slice(1).map((part) => Number(part ?? 0));
  return days * 86_400 + hours * 3600 + minutes * 60 + seconds;
}

/** The angle as our own parser reads it: from text in version 2, from parts or a Value in version 3. */
function angleText(element: Element, parts: string[], usualMark: string): string {
  if (childOf(element, parts[0] ?? '')) return parts.map((part) => textOf(element, part) ?? '0').join(':');
  const { text, attributes } = childOf(element, 'Value') ?? element;
  if (!/^[+-]?[\d.]+(e[+-]?\d+)?$/i.test(text))
    return /^d/i.test(attributes.units ?? '') ? text.replace(/[ :]/, 'd') : text;
  const { units = element.text ? undefined : usualMark } = attributes;
  if (units === undefined && usualMark === 'hours') throw new Error(`${text} may be hours or degrees: give its units`);
  return /^h/i.test(units ?? '')
    ? `${numberOf(text).toFixed(10)}h`
    : String(measure(text, units?.replace(/^dms$/i, 'deg'), DEGREES));
}

export const raOf = (element: Element): number => parseRa(angleText(element, ['Hours', 'Minutes', 'Seconds'], 'hours'));

export const decOf = (element: Element): number =>
  parseDec(angleText(element, ['Degrees', 'Arcminutes', 'Arcseconds'], 'degrees'));
