// What a job observes, as it is stored and as all code reads it. observation-file.ts has the form that users write.
import type { Coordinates, Span, Twilight } from '../sky';
import { sum } from './lists';

export const FRAME_TYPES = ['light', 'bias', 'dark', 'flat'] as const;
export type FrameType = (typeof FRAME_TYPES)[number];

/** J2000, in degrees. */
export interface SkyTarget extends Coordinates {
  name?: string;
}

export interface Exposure {
  type: FrameType;
  /** A telescope's name for it, or an alias. When absent, the wheel stays where it is. */
  filter?: string;
  seconds: number;
  count: number;
  binning: number;
}

/** Visit n may begin n - 1 periods after the first window does, and must be over `withinSeconds` later. */
export interface Repeat {
  everySeconds: number;
  withinSeconds: number;
  count: number;
  /** Only this one, counted from 1. */
  visit?: number;
}

export interface Observation {
  /** Present exactly when there are light frames. */
  target?: SkyTarget;
  exposures: Exposure[];
  /** In order, and apart. With none, any time will do. */
  windows: Span[];
  repeat?: Repeat;
  maxAirmass?: number;
  /** Degrees. It and the illumination count only while the Moon is up. */
  minMoonSeparation?: number;
  /** From 0 to 1. */
  maxMoonIllumination?: number;
  twilight: Twilight;
  /** Metres. */
  minAperture?: number;
  /** Degrees, along the shorter side. */
  minFieldOfView?: number;
  /** From 1 to 10. Higher goes first. */
  priority: number;
  /** It goes as soon as it can, and may abort an exposure that is not urgent. */
  urgent: boolean;
}

export const DEFAULT_PRIORITY = 5;

export interface Frame extends Omit<Exposure, 'count'> {
  /** From 1, over the whole observation. */
  number: number;
}

export const frameCount = ({ exposures }: Pick<Observation, 'exposures'>): number =>
  sum(exposures, ({ count }) => count);

export function framesOf({ exposures }: Observation): Frame[] {
  return exposures
    .flatMap(({ count, ...frame }) => Array.from({ length: count }, () => frame))
    .map((frame, at) => ({ ...frame, number: at + 1 }));
}

export function withoutFirst(observation: Observation, frames: number): Observation {
  let left = frames;
  const exposures = observation.exposures.flatMap((exposure) => {
    const count = exposure.count - left;
    left = Math.max(0, -count);
    return count > 0 ? { ...exposure, count } : [];
  });
  return { ...observation, exposures };
}

/** When one visit may be observed. Without windows, a series counts from `since`. */
export function windowsOf({ windows, repeat }: Observation, visit: number, since: number): Span[] {
  const open = windows.length ? windows : [{ start: since, end: Infinity }];
  if (!repeat) return open;
  const from = (open[0] as Span).start + ((repeat.visit ?? visit) - 1) * repeat.everySeconds * 1000;
  const to = from + repeat.withinSeconds * 1000;
  return open
    .map(({ start, end }) => ({ start: Math.max(start, from), end: Math.min(end, to) }))
    .filter(({ start, end }) => start < end);
}
