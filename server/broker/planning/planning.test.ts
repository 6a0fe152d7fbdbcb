import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { ALGORITHMS, type Algorithm } from '../../model/workflow';
import { planFailures } from './failure';
import { type Platform, planWorkflow, type Task } from './index';
import { faultsOf, makespanIfKept } from './testing';
import { Timeline } from './timeline';

const task = (id: string, seconds: number, after: Record<string, number> = {}): Task => ({
  id,
  seconds,
  after: Object.entries(after).map(([id, bytes]) => ({ id, bytes })),
});
const link = { bytesPerSecond: 1, latencySeconds: 0 };
const platformOf = (...speeds: number[]): Platform => ({
  machines: speeds.map((speed, at) => ({ id: `m${at}`, site: 'a', speed })),
  localLink: link,
  remoteLink: link,
});
const places = (tasks: Task[], platform: Platform, algorithm: Algorithm) =>
  planWorkflow(tasks, platform, { algorithm }).tasks.map(({ id, machine, start }) => `${id} ${machine} ${start}`);

const amount = fc.oneof(
  fc.nat(3),
  fc.nat(10_000).map((n) => n / 97),
);
const sometimes = <Value>(value: fc.Arbitrary<Value>) =>
  fc.oneof({ arbitrary: fc.constant(undefined), weight: 5 }, { arbitrary: value, weight: 1 });
const anyLink = fc.record({
  bytesPerSecond: fc.constantFrom(0.3, 10, Infinity),
  latencySeconds: fc.constantFrom(0, 0.1),
});
const anyMachine = fc.record({
  site: fc.constantFrom('a', 'b'),
  speed: fc.constantFrom(0.5, 1, 3),
});
const anyPlatform = fc.record({
  machines: fc
    .array(anyMachine, { minLength: 1, maxLength: 5 })
    .map((all) => all.map((m, at) => ({ ...m, id: `m${at}` }))),
  localLink: anyLink,
  remoteLink: anyLink,
});
const anyTask = fc.record({
  seconds: amount,
  after: fc.array(fc.tuple(fc.nat(), amount), { maxLength: 3 }),
  machines: sometimes(fc.subarray(['m1', 'm2', 'm3']).map((ids) => ['m0', ...ids])),
  place: fc.nat(),
});
const anyTasks = fc.array(anyTask, { maxLength: 30, size: 'max' }).map((all) =>
  all
    .map((own, at) => {
      const after = at ? own.after.map(([n, bytes]) => ({ id: `t${n % at}`, bytes })) : [];
      return { ...own, id: `t${at}`, after };
    })
    .sort((a, b) => a.place - b.place),
);
const effort = 0.002;

describe.each(ALGORITHMS)('%s', (algorithm) => {
  test('gives valid plans, the same every time', () => {
    fc.assert(
      fc.property(anyTasks, anyPlatform, (tasks, platform) => {
        const plan = planWorkflow(tasks, platform, { algorithm, effort });
        expect(faultsOf(tasks, platform, plan.tasks)).toEqual([]);
        expect(plan.makespan).toBe(Math.max(0, ...plan.tasks.map(({ end }) => end)));
        expect(planWorkflow(tasks, platform, { algorithm, effort })).toEqual(plan);
      }),
    );
  });

  test('plans the rest around what has started, without a lost machine and with a new one', () => {
    fc.assert(
      fc.property(anyTasks, anyPlatform, fc.nat(100), (tasks, before, percent) => {
        const { tasks: previous, makespan } = planWorkflow(tasks, before, { algorithm: 'heft' });
        const now = (makespan * percent) / 100;
        const fixed = previous.filter(({ start, end, machine }) => end <= now || (start < now && machine !== 'm1'));
        const platform = { ...before, machines: [...before.machines, { id: 'new', site: 'c', speed: 2 }] };
        const progress = { now, fixed, previous, lost: ['m1'] };
        const plan = planWorkflow(tasks, platform, { algorithm, effort, progress });
        expect(faultsOf(tasks, platform, plan.tasks)).toEqual([]);
        expect(
          plan.tasks
            .filter(({ start, machine }) => start < now || machine === 'm1')
            .every((slot) => fixed.includes(slot)),
        ).toBe(true);
        expect(plan.tasks).toEqual(expect.arrayContaining(fixed));
        if (algorithm === 'best') expect(plan.makespan).toBeLessThanOrEqual(makespanIfKept(tasks, platform, progress));
      }),
    );
  });

  test('plans a chain that is 100,000 deep', () => {
    const chain = Array.from({ length: 100_000 }, (_, at) => task(`t${at}`, 1, at ? { [`t${at - 1}`]: 0 } : {}));
    const plan = planWorkflow(chain.reverse(), platformOf(1), { algorithm });
    expect([plan.makespan, plan.criticalPath.tasks.length]).toEqual([100_000, 100_000]);
  });
});

test('best is never worse than HEFT, nor better than the bound of any plan', () => {
  fc.assert(
    fc.property(anyTasks, anyPlatform, (tasks, platform) => {
      const { makespan } = planWorkflow(tasks, platform, { effort });
      expect(makespan).toBeLessThanOrEqual(planWorkflow(tasks, platform, { algorithm: 'heft' }).makespan);
      for (const algorithm of ALGORITHMS) {
        expect(planWorkflow(tasks, platform, { algorithm, effort }).lowerBound).toBeLessThanOrEqual(makespan + 1e-9);
      }
    }),
  );
});

test('best finds the even split that longest-first misses', () => {
  const tasks = [3, 3, 2, 2, 2].map((seconds, at) => task(`t${at}`, seconds));
  expect(planWorkflow(tasks, platformOf(1, 1), { algorithm: 'heft' }).makespan).toBe(7);
  expect(planWorkflow(tasks, platformOf(1, 1))).toMatchObject({ makespan: 6, lowerBound: 6 });
});

test('best keeps the branches of a join together when their outputs are large', () => {
  const tasks = [task('a', 2), task('b', 2), task('join', 1, { a: 100, b: 100 })];
  expect(planWorkflow(tasks, platformOf(1, 1), { algorithm: 'heft' }).makespan).toBe(103);
  expect(planWorkflow(tasks, platformOf(1, 1)).makespan).toBe(5);
});

test('the level algorithms order each level in their own way, and take the machine that is free first', () => {
  const tasks = [task('late', 8, { mid: 0 }), task('mid', 2), task('long', 3), task('short', 1)];
  const platform = platformOf(1, 1);
  expect(places(tasks, platform, 'topological')).toEqual(['mid m0 0', 'long m1 0', 'short m0 2', 'late m0 3']);
  expect(places(tasks, platform, 'longest-first')).toEqual(['mid m1 0', 'long m0 0', 'short m1 2', 'late m0 3']);
  expect(places(tasks, platform, 'shortest-first')).toEqual(['short m0 0', 'mid m1 0', 'long m0 1', 'late m1 2']);
});

test('HEFT puts a short task into an earlier gap', () => {
  const tasks = [task('a', 4), task('b', 9, { a: 1 }), task('c', 8, { a: 1 }), task('small', 2)];
  expect(places(tasks, platformOf(1, 1), 'heft')).toEqual(['small m1 0', 'a m0 0', 'b m0 4', 'c m1 5']);
});

test('a timeline finds the gap that a plain scan finds', () => {
  const requests = fc.array(
    fc.tuple(
      fc.nat(2000),
      amount.map((n) => n / 7),
    ),
    { minLength: 200, maxLength: 300 },
  );
  fc.assert(
    fc.property(requests, (all) => {
      const timeline = new Timeline();
      const busy: [number, number][] = [];
      for (const [ready, duration] of all) {
        let start = ready;
        for (const [from, to] of busy) if (start + duration > from) start = Math.max(start, to);
        expect(timeline.earliestStart(ready, duration)).toBe(start);
        timeline.occupy(start, start + duration);
        busy.push([start, start + duration]);
        busy.sort((a, b) => a[0] - b[0] || a[1] - b[1]);
      }
    }),
    { numRuns: 20 },
  );
});

test('the bound counts the work that must fit between a fork and its join', () => {
  const middle = ['a', 'b', 'c', 'd'].map((id) => task(id, id === 'b' ? 12 : 8, { fork: 0 }));
  const tasks = [task('fork', 4), ...middle, task('join', 2, { a: 0, b: 0, c: 0, d: 0 })];
  expect(planWorkflow(tasks, platformOf(2, 1), { algorithm: 'topological' })).toMatchObject({
    criticalPath: { end: 9, tasks: ['fork', 'b', 'join'] },
    lowerBound: expect.closeTo(2 + 36 / 3 + 1),
  });
});

test('a moved task waits for its inputs to be sent again', () => {
  const tasks = [task('a', 1), task('b', 6, { a: 4 })];
  const fixed = [{ id: 'a', machine: 'm0', start: 0, end: 1 }];
  const headedFor = (machine: string) => ({ now: 10, fixed, previous: [{ id: 'b', machine, start: 5, end: 11 }] });
  expect(planWorkflow(tasks, platformOf(1, 2), { progress: headedFor('m1') }).makespan).toBe(13);
  expect(planWorkflow(tasks, platformOf(1, 2), { progress: headedFor('m0') }).makespan).toBe(16);
  expect(makespanIfKept(tasks, platformOf(1, 2), { ...headedFor('m1'), lost: ['m1'] })).toBe(Infinity);
});

test('rescheduling repeats the interrupted task, and restarting repeats all', () => {
  const tasks = [task('a', 10), task('b', 10, { a: 1 })];
  expect(planFailures(tasks, platformOf(2, 1), 'best', [{ machine: 'm0', at: 7 }])).toMatchObject({
    undisturbed: { makespan: 10 },
    rescheduled: { plan: { makespan: 18 }, repeatedTasks: 1, lostSeconds: 2 },
    restarted: { plan: { makespan: 27 }, repeatedTasks: 2, lostSeconds: 7 },
  });
  expect(planFailures(tasks, platformOf(2, 1), 'best', [{ machine: 'm0', at: 10 }]).restarted.plan.makespan).toBe(10);
});

test.each([
  [[task('x', 1, { a: 0 }), task('a', 1, { b: 0 }), task('b', 1, { a: 0 })], 'form a cycle: a after b after a'],
  [[task('a', 1, { a: 0 })], 'form a cycle: a after a'],
  [[task('a', 1, { z: 0 })], '"a" comes after "z", but there is no such task'],
  [[task('a', 1), task('a', 2)], 'two tasks are named "a"'],
  [[{ ...task('a', 1), machines: ['gone'] }], 'no machine is left that can run "a"'],
])('refuses bad graph %#', (tasks, message) => {
  expect(() => planWorkflow(tasks, platformOf(1))).toThrow(message);
});
