import { Body, DefineStar, Equator, Horizon, HourAngle, Observer } from 'astronomy-engine';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import {
  altitudeCurve,
  darkSpans,
  nightAt,
  positionAt,
  separation,
  skyAt,
  TWILIGHTS,
  toJ2000,
  toOfDate,
  zenithAt,
} from '.';

const HOUR = 3_600_000;
const thousandths = (least: number, most: number) =>
  fc.integer({ min: least * 1000, max: most * 1000 }).map((value) => value / 1000);
const sites = fc.record({ latitude: thousandths(-90, 90), longitude: thousandths(-180, 180), elevation: fc.nat(5000) });
const times = fc.integer({ min: 0, max: 25 * 365 * 86_400 }).map((seconds) => Date.UTC(2015) + seconds * 1000);
const targets = fc.record({ ra: thousandths(0, 359.999), dec: thousandths(-89.9, 89.9) });

test("the interpolated sky is within two arcseconds of the library's own", () => {
  fc.assert(
    fc.property(sites, times, targets, (site, time, target) => {
      const [date, observer] = [new Date(time), new Observer(site.latitude, site.longitude, site.elevation)];
      DefineStar(Body.Star1, target.ra / 15, target.dec, 1e6);
      const [star, sun, moon] = [Body.Star1, Body.Sun, Body.Moon].map((body) => {
        const { ra, dec } = Equator(body, date, observer, true, true);
        const { azimuth, altitude } = Horizon(date, observer, ra, dec);
        return { ra: azimuth, dec: altitude };
      });
      const ours = positionAt(site, time, target);
      const errors = [
        separation(star!, { ra: ours.azimuth, dec: ours.altitude }),
        ours.sunAltitude - sun!.dec,
        ours.moonAltitude - moon!.dec,
        ours.moonSeparation - separation(star!, moon!),
        separation(
          { ra: ours.hourAngle, dec: target.dec },
          { ra: 15 * HourAngle(Body.Star1, date, observer), dec: target.dec },
        ) / 2,
      ];
      expect(Math.max(...errors.map(Math.abs))).toBeLessThan(2 / 3600);
    }),
  );
});

test('a position of date is taken back to J2000, and the zenith stands overhead', () => {
  fc.assert(
    fc.property(sites, times, targets, (site, time, target) => {
      expect(separation(toJ2000(toOfDate(target, time), time), target)).toBeLessThan(1e-5);
      expect(positionAt(site, time, zenithAt(site, time)).altitude).toBeCloseTo(90, 4);
    }),
  );
  expect(separation(toOfDate({ ra: 0, dec: 0 }, Date.UTC(2027)), { ra: 0, dec: 0 }) * 60).toBeCloseTo(22.7, 0);
});

test('a night runs from sunset to sunrise, and is the next one by day', () => {
  const teide = { latitude: 28.3, longitude: -16.51, elevation: 2390 };
  const night = nightAt(teide, Date.parse('2027-03-20T09:00Z'));
  expect(new Date(night.start).toISOString()).toMatch(/^2027-03-20T19:1/);
  expect((night.end - night.start) / HOUR).toBeCloseTo(12, 1);
  expect(nightAt(teide, night.end - HOUR)).toEqual(night);

  const [dark, ...others] = darkSpans(teide, night, TWILIGHTS.astronomical);
  expect(others).toEqual([]);
  expect(skyAt(teide, dark!.start).sunAltitude).toBeCloseTo(-18, 0);
  const curve = altitudeCurve(teide, zenithAt(teide, (night.start + night.end) / 2), night, 10);
  expect([curve[0]!.time, curve[10]!.time, Math.round(curve[5]!.altitude)]).toEqual([night.start, night.end, 90]);
});

test('at the pole a night is a whole day, dark or not', () => {
  const pole = { latitude: -90, longitude: 0, elevation: 2835 };
  const darkHours = (month: number) => {
    const night = nightAt(pole, Date.UTC(2027, month, 21));
    expect(night.end - night.start).toBe(24 * HOUR);
    return darkSpans(pole, night, -18).map(({ start, end }) => (end - start) / HOUR);
  };
  expect([darkHours(5), darkHours(11)]).toEqual([[24], []]);
});
