import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { positionAt, skyAt, zenithAt } from '../../sky';
import { type NightProblem, type NightRequest, type NightTelescope, outlookOf, planNights } from '.';
import { type Opening, openingsOf } from './openings';
import { faultsOf, madeUpProblem, SITES } from './testing';

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;
/** Near midnight on Tenerife, with a new Moon. It is full 14 days later. */
const NOW = Date.parse('2027-03-08T01:00Z');

const telescope = (more: Partial<NightTelescope> = {}): NightTelescope => ({
  id: 'teide',
  site: SITES.teide,
  aperture: 1,
  filters: ['R'],
  minAltitude: 20,
  ...more,
});
const request = (id: string, more: Partial<NightRequest> = {}): NightRequest => ({
  id,
  target: zenithAt(SITES.teide, NOW),
  seconds: 600,
  priority: 5,
  light: 'astronomical',
  filters: ['R'],
  windows: [],
  ...more,
});
const plan = (requests: NightRequest[], telescopes = [telescope()], more: Partial<NightProblem> = {}) =>
  planNights({ start: NOW, end: NOW + DAY, slotSeconds: 60, telescopes, requests, ...more });
const minutes = ({ bookings }: ReturnType<typeof plan>) =>
  bookings.map(({ request, start }) => [request, (start - NOW) / MINUTE]);
const between = (from: number, to: number) => [{ start: NOW + from * MINUTE, end: NOW + to * MINUTE }];

describe('a plan', () => {
  test('keeps every rule, and accounts for every request', () => {
    const recipes = fc.record({
      seed: fc.nat(10_000),
      telescopes: fc.integer({ min: 1, max: 3 }),
      requests: fc.nat(25),
      nights: fc.integer({ min: 1, max: 2 }),
      slotSeconds: fc.constantFrom(120, 300, 900),
      minutes: fc.constantFrom(10, 60),
    });
    fc.assert(
      fc.property(recipes, fc.boolean(), (recipe, isLive) => {
        const made = madeUpProblem(recipe);
        const limits = { slewSeconds: 70, readoutSeconds: 20, maxHourAngle: 45, busyUntil: made.start + 3 * HOUR };
        const live = {
          moonAlwaysCounts: false,
          telescopes: made.telescopes.map((one) => ({ ...one, ...limits })),
          requests: made.requests.map((one, at) => ({ ...one, frames: 1 + at, urgent: at % 5 === 0 })),
        };
        const problem = { ...made, ...(isLive && live) };
        const { bookings, crowdedOut, unobservable } = planNights(problem);
        expect(faultsOf(problem, bookings)).toEqual([]);
        expect(bookings.length + crowdedOut.length + unobservable.length).toBe(recipe.requests);
        for (const one of problem.requests.filter(({ id }) => !unobservable.includes(id))) {
          expect(outlookOf(one, problem.telescopes, problem.start).reason).toBeUndefined();
        }
      }),
      { numRuns: 25 },
    );
  });

  test('is the best there is for a few requests', () => {
    const best = (openings: Opening[], free: number): number =>
      Math.max(
        0,
        ...openings
          .filter(({ last }) => last >= free)
          .map(({ request, first, length }) => {
            const others = openings.filter((other) => other.request !== request);
            return (request.priority * request.seconds) / 60 + best(others, Math.max(first, free) + length);
          }),
      );
    const wish = fc.tuple(fc.nat(40), fc.integer({ min: 5, max: 25 }), fc.nat(25), fc.integer({ min: 1, max: 10 }));
    fc.assert(
      fc.property(fc.array(wish, { minLength: 4, maxLength: 8 }), (wishes) => {
        const requests = wishes.map(([from, length, leeway, priority], at) =>
          request(`r${at}`, { seconds: length * 60, priority, windows: between(from, from + length + leeway) }),
        );
        const problem = { start: NOW, end: NOW + 2 * HOUR, slotSeconds: 60, telescopes: [telescope()], requests };
        expect(planNights(problem).score).toBe(best(openingsOf(problem), 0));
      }),
      { numRuns: 25 },
    );
  });

  test('is the same every time', () => {
    const problem = madeUpProblem({ seed: 1, telescopes: 1, requests: 30, nights: 1, slotSeconds: 300, minutes: 60 });
    const first = planNights(problem);
    expect(first.crowdedOut).not.toEqual([]);
    expect(planNights(problem)).toEqual(first);
  });

  test('begins at once with the most important, and counts slew and read-out', () => {
    const requests = [request('low', { priority: 1 }), request('high', { frames: 6 })];
    expect(minutes(plan(requests, [telescope({ slewSeconds: 60, readoutSeconds: 20 })]))).toEqual([
      ['high', 0],
      ['low', 13],
    ]);
  });

  test('lets only an urgent request interrupt, and only if no telescope is idle', () => {
    const busy = telescope({ busyUntil: NOW + 5 * MINUTE, interruptible: true });
    const requests = [request('usual', { priority: 10 }), request('urgent', { priority: 1, urgent: true })];
    const places = (telescopes: NightTelescope[]) =>
      plan(requests, telescopes).bookings.map(({ request, telescope, start, interrupts }) => [
        request,
        telescope,
        (start - NOW) / MINUTE,
        interrupts,
      ]);
    expect(places([busy])).toEqual([
      ['urgent', 'teide', 0, true],
      ['usual', 'teide', 10, false],
    ]);
    expect(places([busy, telescope({ id: 'idle' })])).toEqual([
      ['urgent', 'idle', 0, false],
      ['usual', 'teide', 5, false],
    ]);
    expect(places([{ ...busy, interruptible: false }])[0]).toEqual(['urgent', 'teide', 5, false]);
  });

  test('keeps clear of time that is promised, unless a request has no other', () => {
    const remote = [telescope({ promised: between(0, 30) })];
    expect(minutes(plan([request('loose')], remote))).toEqual([['loose', 30]]);
    expect(minutes(plan([request('tight', { windows: between(0, 20) })], remote))).toEqual([['tight', 0]]);
    expect(minutes(plan([request('urgent', { urgent: true })], remote))).toEqual([['urgent', 0]]);
  });

  test('takes darks in bad weather and flats in twilight, and nothing at a telescope that is down', () => {
    const requests = [
      request('light'),
      request('dark', { light: 'shut', target: undefined }),
      request('flat', { light: 'flat', target: undefined }),
    ];
    const { bookings } = plan(requests, [telescope({ closedUntil: NOW + HOUR })]);
    expect(bookings.map(({ request, start }) => [request, start]).slice(0, 2)).toEqual([
      ['dark', NOW],
      ['light', NOW + HOUR],
    ]);
    expect(skyAt(SITES.teide, bookings[2]!.start).sunAltitude).toBeCloseTo(-10, 0);
    expect(plan(requests, [telescope({ busyUntil: Infinity })]).unobservable).toHaveLength(3);
  });

  test('ignores a Moon that has set, unless told otherwise', () => {
    const requests = [request('shy', { minMoonSeparation: 179 })];
    expect(minutes(plan(requests))).toEqual([['shy', 0]]);
    expect(plan(requests, undefined, { moonAlwaysCounts: true }).unobservable).toEqual(['shy']);
  });
});

describe('the outlook', () => {
  const days = (from: number, to: number) => [{ start: NOW + from * DAY, end: NOW + to * DAY }];
  const summer = { ra: 0, dec: 10 };

  test.each<[Partial<NightRequest>, string]>([
    [
      { target: summer, maxAirmass: 2, windows: days(0, 4) },
      'never above 30 degrees from any site before 12 March while it is dark enough',
    ],
    [{ target: { ra: 0, dec: -80 } }, 'never above 20 degrees from any site, at any time of year'],
    [{ filters: ['R', 'Ha'] }, 'no telescope has all of the filters R, Ha'],
    [{ minAperture: 2 }, 'no telescope with its filters has an aperture of 2 m'],
    [{ minFieldOfView: 30 }, 'a field of view of 30 arcminutes'],
    [{ telescopes: [] }, 'no telescope meets its requirements'],
    [{ windows: days(-2, -1) }, 'its window has passed'],
    [{ windows: between(-60, 5) }, 'too little of its window is left'],
    [{ windows: between(0, 5) }, 'its window is shorter than the 10m that it takes'],
    [
      { windows: between(600, 720) },
      'the Sun is never 18 degrees below the horizon at any site between 11:00 UTC on 8 March and 13:00 UTC',
    ],
    [{ windows: days(13, 14.2), minMoonSeparation: 90 }, 'within 90 degrees of the Moon'],
    [{ windows: days(13, 14.2), maxMoonIllumination: 0.5 }, 'the Moon is up and more than 50% lit'],
    [{ windows: days(0, 4), seconds: 12 * 3600 }, 'never observable for 12h in one stretch'],
  ])('of %j is "%s"', (more, reason) => {
    expect(outlookOf(request('r', more), [telescope()], NOW)).toMatchObject({
      observable: false,
      reason: expect.stringContaining(reason),
    });
  });

  test('says when the target next stands high enough', () => {
    const { next } = outlookOf(
      request('r', { target: summer, maxAirmass: 2, windows: days(0, 4) }),
      [telescope()],
      NOW,
    );
    expect(new Date(next!.time).getUTCMonth()).toBe(5);
    const { altitude, sunAltitude } = positionAt(SITES.teide, next!.time, summer);
    expect([Math.floor(altitude), sunAltitude < -18]).toEqual([30, true]);
  });

  test('has a row for each telescope, and finds a stay that only just fits', () => {
    const telescopes = [telescope({ id: 'small', aperture: 0.2 }), telescope()];
    const windows = [{ start: NOW + 1000, end: NOW + 101_000 }];
    expect(outlookOf(request('r', { minAperture: 1, seconds: 100, windows }), telescopes, NOW)).toEqual({
      observable: true,
      next: { time: NOW + 1000, telescope: 'teide' },
      telescopes: [
        { telescope: 'small', reason: 'does not have an aperture of 1 m' },
        { telescope: 'teide', next: NOW + 1000 },
      ],
    });
  });
});
