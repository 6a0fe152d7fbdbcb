// What is the same for every site and target. Computed every three hours and interpolated, which errs by less than an
// arcsecond and lets a planner look at every minute of several nights.

import {
  BaryState,
  Body,
  C_AUDAY,
  GeoMoon,
  GeoVector,
  Illumination,
  MakeTime,
  Rotation_EQD_EQJ,
  SiderealTime,
} from 'astronomy-engine';
import { between, dot, plus, scaled, type Vector, wrapped } from './vectors';

const STEP = 3 * 3_600_000;
const KEPT_STEPS = 10_000;

/** Vectors are geocentric, along the axes of J2000; lengths are in astronomical units. */
export interface Ephemeris {
  /** The axes of the true equator and equinox of date. */
  axes: readonly [Vector, Vector, Vector];
  /** At Greenwich, in degrees. */
  siderealTime: number;
  /** The Earth's, as a share of the speed of light. */
  velocity: Vector;
  sun: Vector;
  moon: Vector;
  moonIllumination: number;
}

const computed = new Map<number, Ephemeris>();

function compute(step: number): Ephemeris {
  const time = MakeTime(new Date(step * STEP));
  const { vx, vy, vz } = BaryState(Body.Earth, time);
  const sun = GeoVector(Body.Sun, time, true);
  const moon = GeoMoon(time);
  return {
    axes: Rotation_EQD_EQJ(time).rot as unknown as Ephemeris['axes'],
    siderealTime: SiderealTime(time) * 15,
    velocity: scaled([vx, vy, vz], 1 / C_AUDAY),
    sun: [sun.x, sun.y, sun.z],
    moon: [moon.x, moon.y, moon.z],
    moonIllumination: Illumination(Body.Moon, time).phase_fraction,
  };
}

function atStep(step: number): Ephemeris {
  if (computed.size > KEPT_STEPS) computed.clear();
  const ephemeris = computed.get(step) ?? compute(step);
  computed.set(step, ephemeris);
  return ephemeris;
}

export function ephemerisAt(time: number): Ephemeris {
  const step = Math.floor(time / STEP);
  const share = time / STEP - step;
  const before = atStep(step);
  if (share === 0) return before;
  const after = atStep(step + 1);
  return {
    axes: before.axes,
    siderealTime: before.siderealTime + wrapped(after.siderealTime - before.siderealTime) * share,
    velocity: before.velocity,
    sun: between(before.sun, after.sun, share),
    moon: between(before.moon, after.moon, share),
    moonIllumination: before.moonIllumination + (after.moonIllumination - before.moonIllumination) * share,
  };
}

export function toAxesOfDate({ axes }: Ephemeris, vector: Vector): Vector {
  return [dot(axes[0], vector), dot(axes[1], vector), dot(axes[2], vector)];
}

export function fromAxesOfDate({ axes }: Ephemeris, [x, y, z]: Vector): Vector {
  return plus(plus(scaled(axes[0], x), scaled(axes[1], y)), scaled(axes[2], z));
}
