import fc from 'fast-check';
import { expect, test } from 'vitest';
import { scoreForecasts } from './forecasting';
import { plannerFor } from './planning';
import { replay } from './replay';
import { simulate } from './simulate';

const processors = 16;
const draws = fc.sample(fc.noBias(fc.tuple(fc.nat(2800), fc.nat(4), fc.nat(5), fc.nat(100))), {
  seed: 1,
  numRuns: 2000,
});
let submit = 0;
// Each user has a job's usual length, and asks for four times that.
const jobs = draws.map(([gap, power, user, spread], id) => {
  submit += gap;
  const run = (user + 1) * (600 + 4 * spread);
  return { id, submit, width: 2 ** power, estimate: (user + 1) * 3200, run, user, loggedWait: -1, loggedRun: run };
});

test.each(['easy', 'balanced'])('under %s the ranges hold four in five, and beat both peers', (policy) => {
  const scores = scoreForecasts({ jobs, processors }, policy);
  expect(scores.ranged).toBeGreaterThan(0.3);
  expect(scores.coverage).toBeCloseTo(0.8, 1);
  expect(scores.keptAtOnce).toBeGreaterThan(0.95);
  expect(scores.intervalScore).toBeLessThan(scores.percentilesIntervalScore);
  expect(scores.meanError).toBeLessThan(scores.estimatesMeanError / 2);
});

test('milp runs every job within the machine, the same each time, and not as balanced does', async () => {
  const planner = await plannerFor(['milp']);
  const sites = [{ name: 'a', processors }];
  const run = (policy) => simulate({ workload: replay(jobs.slice(0, 300)), sites, policy, planner });
  const runs = run('milp');
  const usedAt = (time) =>
    runs.reduce((used, { job, start }) => used + (start <= time && time < start + job.run ? job.width : 0), 0);
  expect(runs).toHaveLength(300);
  expect(runs.every(({ job, start }) => start >= job.submit && usedAt(start) <= processors)).toBe(true);
  expect(run('milp')).toEqual(runs);
  expect(run('balanced')).not.toEqual(runs);
});
