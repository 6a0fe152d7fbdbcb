// What a request needs of one telescope. The planner and the explanation both ask here.

import { altitudeAtAirmass, type Conditions, type Span, type Stretch } from '../../sky';
import { LIGHTS, type NightRequest, type NightTelescope } from './types';

/** In the order in which they are checked. */
export const LACKS = ['permission', 'filters', 'aperture', 'fieldOfView'] as const;
export type Lack = (typeof LACKS)[number];

export function lackOf(request: NightRequest, telescope: NightTelescope): Lack | undefined {
  if (request.telescopes && !request.telescopes.includes(telescope.id)) return 'permission';
  if (!request.filters.every((filter) => telescope.filters.includes(filter))) return 'filters';
  if (telescope.aperture < (request.minAperture ?? 0)) return 'aperture';
  return (telescope.fieldOfView ?? 0) < (request.minFieldOfView ?? 0) ? 'fieldOfView' : undefined;
}

/** How long the request keeps the telescope, with slew and read-out. */
export function secondsAt(request: NightRequest, { slewSeconds = 0, readoutSeconds = 0 }: NightTelescope): number {
  return request.seconds + (request.frames ?? 1) * readoutSeconds + (request.light === 'shut' ? 0 : slewSeconds);
}

export function slotsAt(request: NightRequest, telescope: NightTelescope, slotSeconds: number): number {
  return Math.max(1, Math.ceil(secondsAt(request, telescope) / slotSeconds));
}

export function conditionsAt(request: NightRequest, telescope: NightTelescope, moonAlwaysCounts = false): Conditions {
  return {
    sunAltitude: LIGHTS[request.light],
    target: request.light === 'shut' ? undefined : request.target,
    minAltitude: Math.max(telescope.minAltitude, altitudeAtAirmass(request.maxAirmass ?? Infinity)),
    maxHourAngle: telescope.maxHourAngle,
    minSunSeparation: telescope.minSunSeparation,
    minMoonSeparation: request.minMoonSeparation,
    maxMoonIllumination: request.maxMoonIllumination,
    moonAlwaysCounts,
  };
}

export function windowsOf({ windows }: NightRequest): readonly Span[] {
  return windows.length > 0 ? windows : [{ start: -Infinity, end: Infinity }];
}

/** The slot edges inside a span, counted from `origin`. */
export function edgesIn({ start, end }: Span, origin: number, slotSeconds: number): Stretch {
  const slot = slotSeconds * 1000;
  return { first: Math.ceil((start - origin) / slot), last: Math.floor((end - origin) / slot) };
}
