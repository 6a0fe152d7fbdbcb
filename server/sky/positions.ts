// Positions are apparent and topocentric, of a body's centre, without refraction. Angles are in degrees, and times
// in milliseconds since 1970.

import { KM_PER_AU } from 'astronomy-engine';
import { type Ephemeris, ephemerisAt, fromAxesOfDate, toAxesOfDate } from './ephemeris';
import {
  angle,
  cross,
  direction,
  dot,
  latitudeOf,
  longitudeOf,
  minus,
  plus,
  RADIANS,
  scaled,
  unit,
  type Vector,
  wrapped,
} from './vectors';

/** Right ascension is in degrees too. J2000 unless a name says otherwise. */
export interface Coordinates {
  ra: number;
  dec: number;
}

/** Longitude is positive to the east; elevation is in metres. */
export interface Site {
  latitude: number;
  longitude: number;
  elevation: number;
}

/** The sky over one site at one time. Directions are unit vectors along the axes of J2000. */
export interface Sky {
  time: number;
  ephemeris: Ephemeris;
  zenith: Vector;
  east: Vector;
  /** Where the meridian crosses the celestial equator. */
  meridian: Vector;
  sun: Vector;
  moon: Vector;
  sunAltitude: number;
  moonAltitude: number;
  /** From 0 (new) to 1 (full). */
  moonIllumination: number;
}

export interface Position {
  altitude: number;
  /** North is 0 and east is 90. */
  azimuth: number;
  /** Null below the horizon. */
  airmass: number | null;
  /** From -180 to 180, negative east of the meridian. */
  hourAngle: number;
  sunAltitude: number;
  sunSeparation: number;
  moonAltitude: number;
  moonSeparation: number;
  moonIllumination: number;
  raOfDate: number;
  decOfDate: number;
}

/** The Sun's altitude at which each twilight ends in the evening. */
export const TWILIGHTS = { civil: -6, nautical: -12, astronomical: -18 } as const;
export type Twilight = keyof typeof TWILIGHTS;

const EQUATORIAL_RADIUS_KM = 6378.137;
const ECCENTRICITY_SQUARED = 0.00669438;

/** From the Earth's centre to a site on the WGS 84 ellipsoid, in astronomical units. */
function offsetOf({ latitude, elevation }: Site, zenith: Vector, pole: Vector): Vector {
  const sine = Math.sin(latitude * RADIANS);
  const radius = EQUATORIAL_RADIUS_KM / Math.sqrt(1 - ECCENTRICITY_SQUARED * sine ** 2);
  const offset = minus(scaled(zenith, radius + elevation / 1000), scaled(pole, radius * ECCENTRICITY_SQUARED * sine));
  return scaled(offset, 1 / KM_PER_AU);
}

export function skyAt(site: Site, time: number): Sky {
  const ephemeris = ephemerisAt(time);
  const siderealTime = ephemeris.siderealTime + site.longitude;
  const pole = ephemeris.axes[2];
  const zenith = fromAxesOfDate(ephemeris, direction(siderealTime, site.latitude));
  const meridian = fromAxesOfDate(ephemeris, direction(siderealTime, 0));
  const offset = offsetOf(site, zenith, pole);
  const sun = unit(minus(ephemeris.sun, offset));
  const moon = unit(minus(ephemeris.moon, offset));
  return {
    time,
    ephemeris,
    zenith,
    east: cross(pole, meridian),
    meridian,
    sun,
    moon,
    sunAltitude: 90 - angle(zenith, sun),
    moonAltitude: 90 - angle(zenith, moon),
    moonIllumination: ephemeris.moonIllumination,
  };
}

export const directionOf = ({ ra, dec }: Coordinates): Vector => direction(ra, dec);

const coordinatesOf = (vector: Vector): Coordinates => ({ ra: longitudeOf(vector), dec: latitudeOf(vector) });

/** Where the Earth's motion makes a star appear. */
export const apparent = (star: Vector, { velocity }: Ephemeris): Vector => unit(plus(star, velocity));

export const hourAngleOf = (seen: Vector, sky: Sky): number =>
  Math.atan2(-dot(seen, sky.east), dot(seen, sky.meridian)) / RADIANS;

/** The apparent geocentric position ("JNow") that a mount wants. */
export function toOfDate(target: Coordinates, time: number): Coordinates {
  const ephemeris = ephemerisAt(time);
  return coordinatesOf(toAxesOfDate(ephemeris, apparent(directionOf(target), ephemeris)));
}

export function toJ2000(ofDate: Coordinates, time: number): Coordinates {
  const ephemeris = ephemerisAt(time);
  return coordinatesOf(minus(fromAxesOfDate(ephemeris, directionOf(ofDate)), ephemeris.velocity));
}

/** What stands straight above the site. */
export function zenithAt(site: Site, time: number): Coordinates {
  const { zenith, ephemeris } = skyAt(site, time);
  return coordinatesOf(minus(zenith, ephemeris.velocity));
}

export const separation = (a: Coordinates, b: Coordinates): number => angle(directionOf(a), directionOf(b));

const airmassAt = (altitude: number): number | null => (altitude > 0 ? 1 / Math.sin(altitude * RADIANS) : null);

export const altitudeAtAirmass = (airmass: number): number => Math.asin(Math.min(1, 1 / airmass)) / RADIANS;

export function positionAt(site: Site, time: number, target: Coordinates): Position {
  const sky = skyAt(site, time);
  const seen = apparent(directionOf(target), sky.ephemeris);
  const altitude = 90 - angle(sky.zenith, seen);
  const ofDate = toOfDate(target, time);
  return {
    altitude,
    azimuth: wrapped(Math.atan2(dot(seen, sky.east), dot(seen, cross(sky.zenith, sky.east))) / RADIANS),
    airmass: airmassAt(altitude),
    hourAngle: hourAngleOf(seen, sky),
    sunAltitude: sky.sunAltitude,
    sunSeparation: angle(seen, sky.sun),
    moonAltitude: sky.moonAltitude,
    moonSeparation: angle(seen, sky.moon),
    moonIllumination: sky.moonIllumination,
    raOfDate: ofDate.ra,
    decOfDate: ofDate.dec,
  };
}
