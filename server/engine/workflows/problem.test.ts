import { expect, test } from 'vitest';
import { type Prospect, solve } from './problem';

const task = (name: string, rest: Partial<Prospect> = {}): Prospect => ({
  ...{ name, after: [], jobs: 1, cpus: 1, seconds: 10, bytes: 0, resources: ['a', 'b'], ...rest },
});
const plan = (tasks: Prospect[], maxRunning?: number) =>
  solve({ tasks, maxRunning, at: 0, algorithm: 'heft', cpus: new Map(Object.entries({ a: 2, b: 2 })) });

test('an array fills the resources, or the cap, and is pinned to none if it spreads', () => {
  expect(plan([task('x', { jobs: 7 })])).toMatchObject({ makespanSeconds: 20, tasks: [{ resource: undefined }] });
  expect(plan([task('x', { jobs: 160 })], 2).makespanSeconds).toBe(800);
  expect(plan([task('x', { jobs: 3, resources: ['b'] })]).tasks).toMatchObject([{ resource: 'b', end: 20_000 }]);
});

test('a successor goes where its large input lies, and a finished task is not planned again', () => {
  const done = task('done', { bytes: 1e10, resources: ['b'], settled: { resource: 'b', start: 0, end: 0 } });
  expect(plan([task('other'), done, task('next', { after: ['done'] })]).tasks).toMatchObject([
    { name: 'other' },
    { name: 'next', resource: 'b' },
  ]);
});

test('a task that no resource could run holds up only its successors', () => {
  const { tasks } = plan([task('odd', { resources: [] }), task('next', { after: ['odd'] })]);
  expect(tasks.map(({ resource }) => resource)).toEqual([undefined, 'a']);
});

test('a large array is not kept to the one resource that has room for all its parts', () => {
  const cpus = new Map(Object.entries({ a: 64, b: 64 }));
  const { tasks } = solve({ tasks: [task('x', { jobs: 10_000 })], at: 0, algorithm: 'heft', cpus });
  expect(tasks).toMatchObject([{ resource: undefined }]);
});

test('arrays with many edges between them are planned in fewer parts', () => {
  const after = Array.from({ length: 300 }, (_, at) => `a${at}`);
  const tasks = after.flatMap((name) => [task(name, { jobs: 16 }), task(`after-${name}`, { jobs: 16, after })]);
  expect(plan(tasks).makespanSeconds).toBeCloseTo((600 * 16 * 10) / 4, 0);
});
