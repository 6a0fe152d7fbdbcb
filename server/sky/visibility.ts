// When a target may be observed from a site.

import { apparent, type Coordinates, directionOf, hourAngleOf, type Site, type Sky, skyAt } from './positions';
import { angle, dot, RADIANS, type Vector } from './vectors';

/** In the order in which they are checked. */
export const OBSTACLES = ['light', 'altitude', 'hourAngle', 'sun', 'moon', 'moonPhase'] as const;
export type Obstacle = (typeof OBSTACLES)[number];

/** Nothing rises or sets faster, in degrees a second. */
const FASTEST_CLIMB = 15.1 / 3600;

export interface Conditions {
  sunAltitude: { lowest: number; highest: number };
  /** Without one, only the Sun's altitude matters. */
  target?: Coordinates;
  minAltitude: number;
  maxHourAngle?: number;
  minSunSeparation?: number;
  minMoonSeparation?: number;
  maxMoonIllumination?: number;
  /** Otherwise a Moon that has set is no obstacle. */
  moonAlwaysCounts?: boolean;
}

/** A site's sky at evenly spaced moments, numbered from 0. */
export interface Moments {
  seconds: number;
  sky(moment: number): Sky;
}

export function momentsAt(site: Site, start: number, seconds: number): Moments {
  return { seconds, sky: (moment) => skyAt(site, start + moment * seconds * 1000) };
}

/** Numbers of moments, both included. */
export interface Stretch {
  first: number;
  last: number;
}

export interface Visibility {
  clear: Stretch[];
  /** The obstacle met by the moment that passed the most checks, among those that failed one. */
  nearestMiss: Obstacle;
}

/** `degrees` is how far the sky must turn, at the least, before the obstacle can be gone. */
interface Miss {
  obstacle: Obstacle;
  degrees: number;
}

const closerThan = (degrees: number | undefined, a: Vector, b: Vector): boolean =>
  degrees !== undefined && dot(a, b) > Math.cos(degrees * RADIANS);

/** The Moon's upper limb, lifted by refraction, shows until its centre is this low. */
const MOONSET = -0.83;

function missAt(conditions: Conditions, star: Vector | undefined, sky: Sky): Miss | undefined {
  const { sunAltitude, minAltitude, maxHourAngle, maxMoonIllumination = 1 } = conditions;
  const wrongLight = Math.max(sky.sunAltitude - sunAltitude.highest, sunAltitude.lowest - sky.sunAltitude);
  if (wrongLight > 0) return { obstacle: 'light', degrees: wrongLight };
  if (!star) return undefined;
  const seen = apparent(star, sky.ephemeris);
  const tooLow = minAltitude - (90 - angle(seen, sky.zenith));
  if (tooLow > 0) return { obstacle: 'altitude', degrees: tooLow };
  if (maxHourAngle !== undefined && Math.abs(hourAngleOf(seen, sky)) > maxHourAngle) {
    return { obstacle: 'hourAngle', degrees: 0 };
  }
  if (closerThan(conditions.minSunSeparation, seen, sky.sun)) return { obstacle: 'sun', degrees: 0 };
  if (sky.moonAltitude < MOONSET && !conditions.moonAlwaysCounts) return undefined;
  if (closerThan(conditions.minMoonSeparation, seen, sky.moon)) return { obstacle: 'moon', degrees: 0 };
  return sky.moonIllumination > maxMoonIllumination ? { obstacle: 'moonPhase', degrees: 0 } : undefined;
}

/** The stretches in which all conditions hold. The search ends as soon as one spans `enough` steps. */
export function visibility(conditions: Conditions, moments: Moments, within: Stretch, enough = Infinity): Visibility {
  const star = conditions.target && directionOf(conditions.target);
  const clear: Stretch[] = [];
  let nearestMiss: Obstacle = 'light';
  let open: Stretch | undefined;
  for (let moment = within.first; moment <= within.last; moment++) {
    const miss = missAt(conditions, star, moments.sky(moment));
    if (miss) {
      if (OBSTACLES.indexOf(miss.obstacle) > OBSTACLES.indexOf(nearestMiss)) nearestMiss = miss.obstacle;
      moment += Math.floor(miss.degrees / FASTEST_CLIMB / moments.seconds);
      open = undefined;
      continue;
    }
    if (!open) {
      open = { first: moment, last: moment };
      clear.push(open);
    }
    open.last = moment;
    if (open.last - open.first >= enough) break;
  }
  return { clear, nearestMiss };
}
