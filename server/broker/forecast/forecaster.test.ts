import fc from 'fast-check';
import { expect, test } from 'vitest';
import { describeWait } from '../../model/wait';
import { Forecaster } from './forecaster';
import { replay } from './outlook';

const HOUR = 3600;
const work = (cpus, hours, more = {}) => ({
  cpus,
  limitSeconds: hours * HOUR,
  predictedSeconds: hours * HOUR,
  ageSeconds: 0,
  ...more,
});
const facing = (job, running, ahead = []) => ({ cpus: 8, running, ahead, behind: [], job });
const behindAnHour = facing(work(4, 1), [work(8, 1)]);

test('a replay backfills by limits, and ends jobs by predictions', () => {
  const running = [work(6, 4, { predictedSeconds: HOUR })];
  const ahead = [work(8, 2)];
  expect(replay(facing(work(2, 4), running, ahead))).toBe(0);
  expect(replay(facing(work(2, 5), running, ahead))).toBe(3 * HOUR);
  expect(replay(facing(work(2, 5), running, [work(6, 2)]))).toBe(0);
});

test('any outlook gives a finite wait inside its range', () => {
  const seconds = fc.integer({ min: 1, max: 1e7 });
  const any = fc
    .record({
      cpus: fc.integer({ min: 1, max: 12 }),
      limitSeconds: seconds,
      predictedSeconds: seconds,
      ageSeconds: fc.nat(1e7),
    })
    .map((job) => ({ ...job, predictedSeconds: Math.min(job.predictedSeconds, job.limitSeconds) }));
  const outlook = fc.record({
    cpus: fc.integer({ min: 1, max: 12 }),
    running: fc.array(any),
    ahead: fc.array(any),
    behind: fc.array(any),
    job: any,
  });
  const forecaster = new Forecaster();
  fc.assert(
    fc.property(outlook, fc.nat(1e8), (faced, waited) => {
      const { leastSeconds, seconds, mostSeconds } = forecaster.watch('1', 'orion', faced, 0);
      forecaster.started('1', 'orion', waited);
      return leastSeconds >= 0 && leastSeconds <= seconds && seconds <= mostSeconds && mostSeconds < Infinity;
    }),
  );
});

test('each resource learns its own waits, until its ranges hold four in five, and a restart keeps that', () => {
  const forecaster = new Forecaster();
  const untaught = forecaster.forecast('orion', behindAnHour);
  expect(untaught.seconds).toBe(HOUR);
  let held = 0;
  for (let job = 0; job < 1000; job++) {
    const { leastSeconds, mostSeconds } = forecaster.watch(`${job}`, 'orion', behindAnHour, 0);
    forecaster.watch(`${job}`, 'lyra', behindAnHour, 0);
    // Spread evenly from 4 to 8 hours.
    const waited = (4 + 4 * ((job * 0.618) % 1)) * HOUR;
    forecaster.started(`${job}`, 'orion', waited);
    held += Number(waited >= leastSeconds && waited <= mostSeconds);
    if (job === 30) expect(forecaster.forecast('orion', behindAnHour).seconds).toBeGreaterThan(3 * HOUR);
  }
  const learned = forecaster.forecast('orion', behindAnHour);
  expect(held / 1000).toBeCloseTo(0.8, 1);
  expect(learned.seconds / HOUR).toBeCloseTo(6, 0);
  expect(forecaster.forecast('lyra', behindAnHour)).toEqual(untaught);

  const restarted = new Forecaster();
  for (const [resource, lessons] of JSON.parse(JSON.stringify(forecaster.takeUnsaved())))
    restarted.recall(resource, lessons);
  expect(restarted.forecast('orion', behindAnHour)).toEqual(learned);
  expect(forecaster.takeUnsaved()).toEqual([]);
});

test('free cpus mean a start at once, unless the resource has kept such jobs waiting', () => {
  const forecaster = new Forecaster();
  const idle = facing(work(1, 1), []);
  for (let job = 0; job < 40; job++) {
    for (const [resource, waited] of [
      ['quick', job % 5],
      ['slow', 1200],
    ]) {
      forecaster.watch('1', resource, idle, 0);
      forecaster.started('1', resource, waited);
    }
    expect(describeWait(forecaster.forecast('quick', idle))).toBe('at once');
  }
  expect(forecaster.forecast('slow', idle).seconds).toBeGreaterThan(600);
});

test('a burst whose jobs all start late does not stretch later ranges without end', () => {
  const forecaster = new Forecaster();
  const burst = Array.from({ length: 5000 }, (_, job) => `${job}`);
  for (const job of burst) forecaster.watch(job, 'orion', behindAnHour, 0);
  for (const job of burst) forecaster.started(job, 'orion', 10 * HOUR);
  const { mostSeconds } = forecaster.forecast('orion', behindAnHour);
  expect(mostSeconds).toBeGreaterThan(10 * HOUR);
  expect(mostSeconds).toBeLessThan(30 * HOUR);
});
