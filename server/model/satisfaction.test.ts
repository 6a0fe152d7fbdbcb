import fc from 'fast-check';
import { expect, test } from 'vitest';
import { toPolicy } from './configuration/policy';
import { configurationFile } from './configuration/schema';
import { validate } from './fields';
import { jobFile, toJobFile } from './job-file';
import { acceptableWait, DEFAULT_PATIENCE, SatisfactionTally, satisfaction } from './satisfaction';

test('a job of an hour accepts 71.51 minutes, unless it says otherwise', () => {
  expect(acceptableWait(DEFAULT_PATIENCE, 3600) / 60).toBeCloseTo(71.51);
  const spec = validate(jobFile, { script: 'true', acceptableWait: '1h30m' });
  expect(acceptableWait(DEFAULT_PATIENCE, 3600, spec.acceptableWaitSeconds)).toBe(5400);
  expect(toJobFile(spec)).toMatchObject({ acceptableWait: '1h30m' });
});

test("an admin's parameters reach the policy, and a negative base gives no negative wait", () => {
  const read = (patience: object) => toPolicy(validate(configurationFile, { patience }), new Map()).patience;
  const strict = read({ factor: '0.14', base: '-166m' });
  expect(strict).toEqual({ factor: 0.14, baseSeconds: -9960, steepness: 1 });
  expect(acceptableWait(strict, 3600)).toBe(0);
  expect(read({ factor: 0, base: '0s' })).toMatchObject({ factor: 0, baseSeconds: 0 });
  expect(() => read({ base: 30 })).toThrow('30 has no unit');
  expect(() => read({ factor: 'many' })).toThrow('"many" is not a number from 0 to 1000');
});

test('satisfaction stays between 0 and 1, and never rises with the wait', () => {
  const seconds = fc.nat(1e7);
  fc.assert(
    fc.property(seconds, seconds, seconds, (runSeconds, waitSeconds, more) => {
      const sooner = satisfaction(DEFAULT_PATIENCE, { runSeconds, waitSeconds });
      const later = satisfaction(DEFAULT_PATIENCE, { runSeconds, waitSeconds: waitSeconds + more });
      return later > 0 && later <= sooner && sooner <= 1;
    }),
  );
});

test('each user counts once in the graded score, and each job in the share', () => {
  const tally = new SatisfactionTally({ factor: 0, baseSeconds: 100, steepness: 2 });
  for (const waitSeconds of [0, 50, 100]) tally.add('ada', { waitSeconds, runSeconds: 100 });
  tally.add('bob', { waitSeconds: 300, runSeconds: 100 });
  expect([tally.inTime, tally.graded]).toEqual([0.75, (1 + 0.25) / 2]);
});
