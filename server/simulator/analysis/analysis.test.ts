import fc from 'fast-check';
import { expect, it } from 'vitest';
import type { Trace, TraceJob } from '../types';
import { analyse } from '.';
import { batchesOf } from './batches';
import { dependenceRows, factsOf } from './report';
import { estimate, fitLine, quantiles, spearman } from './statistics';

function job(submit: number, loggedWait: number, run: number, user = 1): TraceJob {
  return { id: submit, submit, loggedWait, run, loggedRun: run, estimate: 400, width: 1, user };
}
const traceOf = (jobs: TraceJob[], more?: Partial<Trace>): Trace => ({ jobs, processors: 4, skipped: [], ...more });

it('finds sessions, batches, think times and the accuracy of estimates', () => {
  const { sessions, thinkTime, estimates, users } = analyse(
    traceOf([
      job(0, 0, 100),
      job(50, 300, 100),
      job(60, 0, 400, 2),
      // 50 s after the second has ended, and then 4000 s after its own end.
      job(500, 0, 200),
      job(4700, 0, 200),
      job(90_000, 0, 200),
    ]),
  );
  expect(users).toBe(2);
  expect(sessions).toMatchObject({ count: 4, batches: 5, jobsPerBatch: 1.2 });
  expect(thinkTime).toMatchObject({ pairs: 2, median: 2025, medianAfterLongWait: 50, medianAfterShortWait: 4000 });
  expect(thinkTime.goesOn).toEqual([1 / 3, null, null, null]);
  expect(estimates).toMatchObject({ meanAccuracy: 0.5, medianAccuracy: 0.5, atLimit: 1 / 6 });
});

it("reads hours on the site's clock, in winter and in summer", () => {
  const startTime = Date.parse('2026-01-05T08:30Z') / 1000;
  const summer = Date.parse('2026-07-04T07:30Z') / 1000 - startTime;
  const jobs = [job(0, 0, 1), job(summer, 0, 1)];
  const { rhythm } = analyse(traceOf(jobs, { startTime, timeZone: 'Europe/Berlin' }));
  expect(rhythm.hoursOfDay[9]).toBe(1);
  expect(rhythm.weekdays).toEqual([0.5, 0, 0, 0, 0, 0.5, 0]);
  expect(() => analyse(traceOf(jobs, { timeZone: 'Europe/Atlantis' }))).toThrow('TimeZoneString: "Europe/Atlantis"');
});

it('puts every job in one batch, and gives no figure that is not a number', () => {
  const jobs = fc.array(
    fc.tuple(fc.nat(20_000), fc.integer({ min: -1, max: 5000 }), fc.integer({ min: 1, max: 400 })),
    {
      minLength: 1,
    },
  );
  fc.assert(
    fc.property(jobs, (drawn) => {
      const own = drawn.map((values) => job(...values)).sort((a, b) => a.submit - b.submit);
      expect(batchesOf(own).flatMap((batch) => batch.jobs)).toEqual(own);
      const analysis = analyse(traceOf(own));
      expect(JSON.parse(JSON.stringify(analysis))).toEqual(analysis);
      expect(JSON.stringify([factsOf(analysis), dependenceRows(analysis)])).not.toMatch(/NaN|undefined/);
    }),
  );
});

it('agrees with statistics worked out on paper', () => {
  expect(quantiles([4, 1, 3, 2], [0, 0.25, 0.5, 1])).toEqual([1, 1.75, 2.5, 4]);
  expect(fitLine([1, 2, 3], [1, 3, 2])).toEqual({
    slope: 0.5,
    intercept: 1,
    correlation: 0.5,
    scatter: Math.sqrt(1.5),
  });
  expect(fitLine([0.1, 0.1, 0.1], [1, 2, 3])).toBeNull();
  expect(spearman([1, 10, 1000], [3, 2, 1])).toBe(-1);
  expect(spearman([1, 1, 2], [1, 2, 3])).toBeCloseTo(Math.sqrt(3) / 2);
  expect(estimate([1, 2, 3]).margin).toBeCloseTo(4.303 / Math.sqrt(3));
  expect(estimate([7])).toEqual({ mean: 7, margin: null });
});
