// Made-up problems at real observatories, for tests and benchmarks.

import { positionAt, type Site, type Span, TWILIGHTS, type Twilight, zenithAt } from '../../sky';
import { pick as pickWith, seeded } from '../planning/random';
import { LIGHTS, type NightBooking, type NightProblem, type NightRequest, type NightTelescope } from './types';

const HOUR = 3_600_000;
const FILTERS = ['B', 'V', 'R', 'g', 'r', 'i', 'Ha'];

export const SITES = {
  teide: { latitude: 28.3, longitude: -16.51, elevation: 2390 },
  tololo: { latitude: -30.17, longitude: -70.81, elevation: 2207 },
  sidingSpring: { latitude: -31.27, longitude: 149.07, elevation: 1165 },
  haleakala: { latitude: 20.71, longitude: -156.26, elevation: 3055 },
  sutherland: { latitude: -32.38, longitude: 20.81, elevation: 1798 },
  tartu: { latitude: 58.27, longitude: 26.47, elevation: 80 },
  concordia: { latitude: -75.1, longitude: 123.33, elevation: 3233 },
} satisfies Record<string, Site>;

export interface Recipe {
  seed: number;
  telescopes: number;
  requests: number;
  nights: number;
  slotSeconds: number;
  /** Of a typical request. */
  minutes: number;
}

export function madeUpProblem(recipe: Recipe): NightProblem {
  const random = seeded(Math.imul(recipe.seed + 1, 0x9e3779b1));
  const pick = <Item>(items: readonly Item[]): Item => pickWith(items, random);
  const start = Date.UTC(2026, 0, 1 + Math.floor(random() * 730));
  const end = start + recipe.nights * 24 * HOUR;
  const telescopes = Array.from(
    { length: recipe.telescopes },
    (_, at): NightTelescope => ({
      id: `t${at}`,
      site: pick(Object.values(SITES)),
      aperture: pick([0.8, 1, 2]),
      filters: FILTERS.filter(() => random() < 0.9),
      minAltitude: pick([15, 20, 30]),
    }),
  );
  const requests = Array.from({ length: recipe.requests }, (_, at): NightRequest => {
    const slots = Math.ceil((recipe.minutes * 60 * 3 ** (2 * random() - 1)) / recipe.slotSeconds);
    const seconds = slots * recipe.slotSeconds;
    const time = start + random() * (end - start);
    const overhead = zenithAt(pick(telescopes).site, time);
    const leeway = seconds * 500 + 4 * HOUR * random() ** 3;
    const around = (middle: number): Span => ({ start: Math.round(middle - leeway), end: Math.round(middle + leeway) });
    return {
      id: `r${at}`,
      target: { ra: overhead.ra, dec: Math.max(-90, Math.min(90, overhead.dec + 80 * (random() - 0.5))) },
      seconds,
      priority: 1 + Math.floor(10 * random() ** 1.4),
      light: pick(Object.keys(TWILIGHTS) as Twilight[]),
      filters: [pick(FILTERS)],
      minAperture: pick([0, 0, 0.8, 1]),
      windows: pick([[{ start, end }], [around(time)], [-3, 0, 3].map((hours) => around(time + hours * HOUR))]),
      maxAirmass: pick([1.3, 1.6, 2, 3]),
      minMoonSeparation: pick([0, 15, 30, 60]),
    };
  });
  return { start, end, slotSeconds: recipe.slotSeconds, telescopes, requests, moonAlwaysCounts: true };
}

/** The rules that a plan breaks, found without the planner's own code. */
export function faultsOf(problem: NightProblem, bookings: NightBooking[]): string[] {
  const slot = problem.slotSeconds * 1000;
  return bookings.flatMap((booking) => {
    const { start, end } = booking;
    const request = problem.requests.find(({ id }) => id === booking.request) as NightRequest;
    const telescope = problem.telescopes.find(({ id }) => id === booking.telescope) as NightTelescope;
    const others = bookings.filter((other) => other !== booking);
    const edges = Array.from({ length: (end - start) / slot + 1 }, (_, edge) =>
      positionAt(telescope.site, start + edge * slot, request.target ?? { ra: 0, dec: 0 }),
    );
    const withMoon = edges.filter(({ moonAltitude }) => problem.moonAlwaysCounts || moonAltitude > 0);
    const overhead = (telescope.slewSeconds ?? 0) + (telescope.readoutSeconds ?? 0) * (request.frames ?? 1);
    const kept = {
      once: others.every((other) => other.request !== request.id),
      alone: others.every((other) => other.telescope !== telescope.id || other.end <= start || end <= other.start),
      grid: (start - problem.start) % slot === 0 && problem.start <= start && end <= problem.end,
      length: end - start >= (request.seconds + overhead) * 1000,
      free: start >= Math.max(telescope.busyUntil ?? 0, telescope.closedUntil ?? 0),
      window: request.windows.some((window) => window.start <= start && end <= window.end),
      filters: request.filters.every((filter) => telescope.filters.includes(filter)),
      aperture: telescope.aperture >= (request.minAperture ?? 0),
      dark: edges.every(({ sunAltitude }) => sunAltitude <= LIGHTS[request.light].highest),
      high: edges.every(
        ({ altitude, airmass }) =>
          altitude >= telescope.minAltitude && Number(airmass) <= (request.maxAirmass ?? Infinity),
      ),
      hourAngle: edges.every(({ hourAngle }) => Math.abs(hourAngle) <= (telescope.maxHourAngle ?? 180)),
      moon: withMoon.every(({ moonSeparation }) => moonSeparation >= (request.minMoonSeparation ?? 0)),
    };
    return Object.entries(kept).flatMap(([rule, isKept]) => (isKept ? [] : `${request.id}: ${rule}`));
  });
}
