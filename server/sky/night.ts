// A site's night, for charts.

import { type Coordinates, type Position, positionAt, type Site } from './positions';
import { momentsAt, visibility } from './visibility';

const MINUTE = 60_000;
const DAY = 86_400_000;

/** In milliseconds since 1970. */
export interface Span {
  start: number;
  end: number;
}

/** The spans, to the minute, in which the Sun is at or below an altitude: 0 for sunset, or one of TWILIGHTS. */
export function darkSpans(site: Site, { start, end }: Span, sunAltitude: number): Span[] {
  const dark = { sunAltitude: { lowest: -90, highest: sunAltitude }, minAltitude: 0 };
  const minutes = { first: 0, last: Math.ceil((end - start) / MINUTE) };
  return visibility(dark, momentsAt(site, start, 60), minutes).clear.map(({ first, last }) => ({
    start: Math.min(start + first * MINUTE, end),
    end: Math.min(start + last * MINUTE, end),
  }));
}

/**
 * From sunset to sunrise: the night in progress at `time`, or else the next one. Where the Sun does not both set and
 * rise, the part from noon to noon in which it is down, or all of it.
 */
export function nightAt(site: Site, time: number): Span {
  const noonInUtc = DAY / 2 - (site.longitude / 360) * DAY;
  const lastNoon = Math.floor((Math.floor((time - noonInUtc) / DAY) * DAY + noonInUtc) / MINUTE) * MINUTE;
  const nightFrom = (noon: number): Span => {
    const day = { start: noon, end: noon + DAY };
    const spans = darkSpans(site, day, 0);
    return { start: spans[0]?.start ?? day.start, end: spans.at(-1)?.end ?? day.end };
  };
  const night = nightFrom(lastNoon);
  return night.end > time ? night : nightFrom(lastNoon + DAY);
}

export interface CurvePoint extends Position {
  time: number;
}

/** The target, the Sun and the Moon at even steps through a span, both ends included. */
export function altitudeCurve(site: Site, target: Coordinates, { start, end }: Span, steps = 96): CurvePoint[] {
  return Array.from({ length: steps + 1 }, (_, step) => {
    const time = Math.round(start + ((end - start) * step) / steps);
    return { time, ...positionAt(site, time, target) };
  });
}
