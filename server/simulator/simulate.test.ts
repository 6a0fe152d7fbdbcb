import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Clock, machine } from '../broker/testing';
import { sum } from '../model/lists';
import { replay } from './replay';
import { simulate } from './simulate';

const jobsOf = (rows) =>
  rows.map(([submit, width, estimate, run = estimate, user = 0], id) => ({ id, submit, width, estimate, run, user }));
const sitesOf = (...sizes) => sizes.map((processors) => ({ name: '', processors }));
const runsOf = (jobs, policy, sites = sitesOf(4), more = {}) =>
  simulate({ workload: replay(jobs), sites, policy, ...more }).sort((a, b) => a.job.id - b.job.id);
const startsOf = (...args) => runsOf(...args).map(({ start }) => start);

const workloads = fc
  .array(
    fc.tuple(fc.nat(300), fc.constantFrom(1, 1, 2, 3, 5, 8), fc.constantFrom(60, 600, 3600), fc.nat(100), fc.nat(2)),
    { minLength: 10, maxLength: 40 },
  )
  .map((rows) => {
    let submit = 0;
    return jobsOf(
      rows.map(([gap, width, estimate, used, user]) => {
        submit += gap;
        return [submit, width, estimate, Math.max(1, Math.round((estimate * used) / 100)), user];
      }),
    );
  });

test('EASY lets a job pass only if the first in line is not delayed, and FCFS lets none', () => {
  const jobs = jobsOf([
    [0, 2, 100],
    [1, 3, 100],
    [2, 2, 200],
    [3, 1, 500],
    [4, 1, 50],
  ]);
  expect(startsOf(jobs, 'easy')).toEqual([0, 100, 200, 3, 4]);
  expect(startsOf(jobs, 'fcfs')).toEqual([0, 100, 200, 200, 200]);
});

test("balanced learns that a user's jobs are shorter than they say", () => {
  const history = [
    [0, 1, 9000, 9000, 1],
    [9000, 1, 9000, 10, 2],
  ];
  const jobs = jobsOf([...history, [9100, 1, 100], [9101, 1, 3000, 3000, 1], [9102, 1, 9000, 10, 2]]);
  expect(startsOf(jobs, 'balanced', sitesOf(1)).slice(3)).toEqual([9210, 9200]);
});

test('under balanced a stream of short jobs does not starve a long one', () => {
  const stream = Array.from({ length: 400 }, (_, at) => [2 + 50 * at, 1, 60, 60, 2 + (at % 3)]);
  const [, start] = startsOf(jobsOf([[0, 1, 100], [1, 1, 5000, 5000, 1], ...stream]), 'balanced', sitesOf(1));
  expect(start).toBeGreaterThan(100);
  expect(start).toBeLessThan(5000);
});

test.each(['easy', 'balanced', 'tickets'])('the live broker starts every job when %s does', (policy) => {
  fc.assert(
    fc.property(workloads, (jobs) => {
      // No two events share a moment, since the order within one is the simulator's own.
      const apart = jobs.map((job, at) => ({
        ...job,
        submit: job.submit + at / 64,
        run: job.run - 1 / 2 ** (7 + (at % 30)),
      }));
      const queues = [{ name: 'q', ordering: policy === 'easy' ? 'fifo' : policy }];
      const grid = new Clock({ a: machine(8) }, { queues, defaultQueue: 'q' });
      const ids = [];
      const start = () => {
        for (const id of grid.start()) grid.ends.set(id, grid.now + 1000 * apart[ids.indexOf(id)].run);
      };
      for (const { submit, width, estimate, user } of [...apart, { submit: Infinity }]) {
        while (grid.ends.size && Math.min(...grid.ends.values()) < submit * 1000) {
          grid.pass();
          start();
        }
        if (!width) break;
        grid.now = submit * 1000;
        ids.push(grid.submit({ cpus: width, time: `${estimate}s` }, 1, ['root', 'ada', 'bob'][user])[0].id);
        start();
      }
      const simulated = startsOf(apart, policy, sitesOf(8)).map((at) => expect.closeTo(at, 3));
      expect(ids.map((id) => grid.starts.get(id) / 1000)).toEqual(simulated);
    }),
    { numRuns: 25 },
  );
});

test('every job runs once, after its submission, and no site is ever overfull', () => {
  const policies = fc.constantFrom('balanced', 'easy', 'fcfs', 'tickets', 'functional');
  fc.assert(
    fc.property(workloads, policies, fc.option(workloads), fc.boolean(), (jobs, policy, background, bindsEarly) => {
      const sites = [...sitesOf(3, 5), { name: '', processors: 8, background: background ?? [] }];
      const runs = runsOf(jobs, policy, sites, { bindsEarly });
      expect(runs.map(({ job }) => job)).toEqual(jobs);
      for (const { job, start, site } of runs) {
        const beside = runs.filter((run) => run.site === site && run.start <= start && run.start + run.job.run > start);
        expect(start).toBeGreaterThanOrEqual(job.submit);
        expect(sum(beside, (run) => run.job.width)).toBeLessThanOrEqual(sites[site].processors);
      }
    }),
  );
});

test("a job that is pending behind a site's own work moves to the site that frees first", () => {
  const busy = (processors, seconds) => ({ name: '', processors, background: jobsOf([[0, processors, seconds]]) });
  const sites = [busy(8, 1000), busy(4, 100)];
  expect(runsOf(jobsOf([[1, 2, 10]]), 'balanced', sites)).toMatchObject([{ start: 100, site: 1 }]);
  expect(runsOf(jobsOf([[1, 2, 10]]), 'balanced', sites, { bindsEarly: true })).toMatchObject([{ start: 1000 }]);
});
