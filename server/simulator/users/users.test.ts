import fc from 'fast-check';
import { expect, it } from 'vitest';
import { analyse } from '../analysis';
import { HOUR, SiteClock, WEEK } from '../analysis/rhythm';
import { combineWorkloads, originOf } from '../combine';
import { compare } from '../compare';
import { simulate } from '../simulate';
import type { Trace, TraceJob } from '../types';
import { fitUsers, reactingUsers, type UserModel } from '.';
import { dayAndNight, jobCharacteristics, workingRhythm } from './layers';
import { officeTrace } from './testing';
import { WorkingClock } from './working-clock';

const office = officeTrace(123_456_789, 5);

function submitted(model: UserModel, seed: number, processors = office.processors): TraceJob[] {
  const runs = simulate({ workload: reactingUsers(model, seed), sites: [{ name: 'a', processors }], policy: 'easy' });
  return runs.map(({ job }) => job).sort((a, b) => a.id - b.id);
}

const traces = fc
  .array(
    fc.record({
      user: fc.integer({ min: -1, max: 2 }),
      gap: fc.oneof(fc.nat(100), fc.nat(3 * HOUR), fc.nat(WEEK)),
      run: fc.integer({ min: 1, max: 2 * HOUR }),
      loggedWait: fc.integer({ min: -1, max: HOUR }),
      width: fc.integer({ min: 1, max: 4 }),
    }),
    { minLength: 1, maxLength: 30 },
  )
  .map((drawn): Trace => {
    let submit = 0;
    const jobs = drawn.map(({ gap, ...job }, id) => {
      submit += gap;
      return { ...job, id, submit, estimate: job.run, loggedRun: job.run };
    });
    return { jobs, processors: 4, skipped: [] };
  });

it('turns a reading of the working clock back into its time, across a change of the clocks', () => {
  const presence = fc.array(fc.integer({ min: 1, max: 10_000 }), { minLength: 168, maxLength: 168 });
  fc.assert(
    fc.property(presence, fc.nat(5 * WEEK), (weights, time) => {
      const clock = new WorkingClock(new SiteClock(office), weights);
      expect(clock.timeAt(clock.readingAt(time))).toBe(time);
    }),
  );
});

it("submits each user's own jobs, in order of time and within the trace, the same for the same seed", () => {
  fc.assert(
    fc.property(traces, fc.nat(), (trace, seed) => {
      const model = fitUsers(trace);
      const jobs = submitted(model, seed, 4);
      const times = jobs.map(({ submit }) => submit);
      expect(times).toEqual(times.toSorted((a, b) => a - b));
      for (const { user, run, width, submit } of jobs) {
        expect(trace.jobs).toContainEqual(expect.objectContaining({ user, run, width }));
        expect(submit).toBeGreaterThanOrEqual(trace.jobs.find((job) => job.user === user)!.submit);
        expect(submit).toBeLessThanOrEqual(model.until);
      }
      expect(submitted(model, seed, 4)).toEqual(jobs);
    }),
  );
});

it('holds a reaction back until the job before it has ended', () => {
  const job = { user: 1, width: 1, run: 100, estimate: 100, loggedRun: 100, loggedWait: 0 };
  const jobs = [0, 160, 3000].map((submit, id) => ({ ...job, id, submit, user: id < 2 ? 1 : 2 }));
  const users = reactingUsers(fitUsers({ jobs, processors: 1, skipped: [] }), 1);
  const first = users.take();
  expect(users.nextAt()).toBe(3000);
  users.ended?.(first, 1000);
  expect(users.take()).toMatchObject({ user: 1, submit: 1060 });
});

it.each([
  ['logged', office],
  ['unknown', { ...office, jobs: office.jobs.map((job) => ({ ...job, loggedWait: -1 })) }],
])(
  'reproduces the count and the rhythm of a trace with %s waits, and submits less on a smaller machine',
  (_, trace) => {
    const model = fitUsers(trace);
    const jobs = submitted(model, 1);
    expect(Math.abs(jobs.length / trace.jobs.length - 1)).toBeLessThan(0.15);
    const [logged, generated] = [analyse(trace).rhythm, analyse({ ...trace, jobs }).rhythm];
    expect(generated.daytime).toBeCloseTo(logged.daytime, 1);
    expect(generated.weekend).toBeCloseTo(logged.weekend, 1);
    expect(submitted(model, 2)).not.toEqual(jobs);
    expect(submitted(model, 1, 16).length).toBeLessThan(0.85 * jobs.length);
  },
);

it('submits the same on any machine without the layer of feedback', () => {
  const model = fitUsers(office, [dayAndNight, workingRhythm, jobCharacteristics]);
  expect(submitted(model, 1, 16)).toEqual(submitted(model, 1));
});

it('runs the rolling MILP under feedback', async () => {
  const trace = { ...office, processors: 24, jobs: office.jobs.slice(0, 40) };
  const { outcomes } = await compare(trace, { policies: ['milp', 'fcfs'], seeds: 1, extraProcessors: 0 });
  const [milp, fcfs] = outcomes.filter(({ feedback }) => feedback).map(({ figures }) => figures.inTime.mean);
  expect(milp).toBeGreaterThan(fcfs!);
});

it('lets the users of several traces react side by side', () => {
  const models = [fitUsers(officeTrace(111_111_111, 1)), fitUsers(officeTrace(222_222_222, 1))];
  const workload = combineWorkloads(models.map((model) => reactingUsers(model, 1)));
  const runs = simulate({ workload, sites: [{ name: 'a', processors: 10_000 }], policy: 'easy' });
  const second = runs.filter(({ job }) => originOf(job, 2).trace === 1).map(({ job }) => job.submit);
  expect(second).toEqual(submitted(models[1]!, 1, 10_000).map(({ submit }) => submit));
});

it('compares every policy on both machines, with intervals only under feedback', async () => {
  const progress: number[] = [];
  const { outcomes } = await compare(
    { ...officeTrace(987_654_321, 3), processors: 24 },
    { policies: ['fcfs', 'easy'], seeds: 3, extraProcessors: 64 },
    { onProgress: (done) => progress.push(done) },
  );
  const figures = (policy: string, processors: number, feedback: boolean) =>
    outcomes.find((one) => one.policy === policy && one.processors === processors && one.feedback === feedback)!
      .figures;
  expect(outcomes).toHaveLength(8);
  expect(figures('easy', 24, false).meanWait.margin).toBeNull();
  expect(figures('easy', 24, true).meanWait.margin).toBeGreaterThan(0);
  expect(figures('easy', 24, false).meanWait.mean).toBeLessThan(figures('fcfs', 24, false).meanWait.mean);
  expect(figures('easy', 88, false).jobsPerWeek).toEqual(figures('easy', 24, false).jobsPerWeek);
  expect(figures('easy', 88, true).jobsPerWeek.mean).toBeGreaterThan(figures('easy', 24, true).jobsPerWeek.mean);
  expect(progress).toEqual(progress.toSorted((a, b) => a - b));
  expect(progress.at(-1)).toBe(1);
});
