import fc from 'fast-check';
import { expect, it } from 'vitest';
import { LIGHTS } from '../../broker/nights';
import { positionAt, zenithAt } from '../../sky';
import { skyHazard } from './guard';

const HOUR = 3_600_000;
const site = { latitude: 28.76, longitude: -17.88, elevation: 2326 };
const midnight = Date.UTC(2027, 2, 2, 1, 20);

it('names the Sun, the altitude and the hour angle, also where they fail only later', () => {
  const conditions = { sunAltitude: LIGHTS.civil, target: zenithAt(site, midnight), minAltitude: 60 };
  const hazard = (from: number, hours: number, more = {}) =>
    skyHazard(
      site,
      { start: midnight + from * HOUR, end: midnight + (from + hours) * HOUR },
      { ...conditions, ...more },
    );
  expect(hazard(0, 1)).toBeUndefined();
  expect(hazard(0, 3)).toMatch(/^before it would end, the target is below 60.0 degrees/);
  expect(hazard(0, 1, { maxHourAngle: 10 })).toMatch(/from the meridian/);
  expect(hazard(12, 0)).toMatch(/^the Sun is at 5\d/);
  expect(hazard(12, 0, { sunAltitude: LIGHTS.shut, minAltitude: 0, target: { ra: 343, dec: -7 } })).toMatch(
    /from the Sun/,
  );
});

it('never allows a moment in daylight or below the limit', () => {
  const target = fc.record({ ra: fc.nat(359), dec: fc.integer({ min: -30, max: 90 }) });
  let allowed = 0;
  fc.assert(
    fc.property(target, fc.nat(48 * HOUR), fc.nat(HOUR), fc.nat(100), (target, after, length, percent) => {
      const start = midnight + after;
      if (skyHazard(site, { start, end: start + length }, { sunAltitude: LIGHTS.civil, target, minAltitude: 20 }))
        return;
      const { altitude, sunAltitude } = positionAt(site, start + (length * percent) / 100, target);
      expect([altitude > 19.99, sunAltitude < -5.99]).toEqual([true, true]);
      allowed++;
    }),
    { numRuns: 300 },
  );
  expect(allowed).toBeGreaterThan(10);
});
