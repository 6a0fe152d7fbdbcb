// Jobs that depend on others, at a site that misbehaves on demand.
import { expect, test } from 'vitest';
import { becomes, exit, rig, row, running, site, started, until } from '../../e2e/faults/scripted';
import { explainJob } from './explanations';

test('a chain waits, runs after a success, and is cancelled after a failure', async () => {
  const first = await running();
  const second = await rig.submit({ after: first });
  const third = await rig.submit({ after: second });
  const fourth = await rig.submit({ after: [first, third], array: '1-2' });
  expect(await row(second)).toMatchObject({ state: 'waiting' });
  exit(0);
  await becomes(second, { state: 'pending' });
  exit(1);
  await becomes(third, { state: 'cancelled', reason: 'Job 2, which it comes after, failed.' });
  await becomes(`${fourth}.2`, { state: 'cancelled', cause: 'predecessor' });
});

const failTask = (id) => {
  const job = [...site.jobs.values()].find(({ launch }) => launch.jobs[0].id === id);
  Object.assign(job, { marks: { started, exit: { at: 0, code: 1 } }, status: { state: 'ended', verdict: 'finished' } });
};

test('a task that is lost after its workflow has stopped ends too', async () => {
  const id = await rig.submitWorkflow({ onFailure: 'stop', tasks: { a: { script: 'a' }, b: { script: 'b' } } });
  await until(() => site.jobs.size).toBe(2);
  for (const job of site.jobs.values()) Object.assign(job, { marks: { started }, status: { state: 'running' } });
  await becomes(`${id}.b`, { state: 'running' });
  failTask(`${id}.a`);
  await becomes(`${id}.a`, { state: 'failed' });
  await rig.command({ kind: 'abandon', resource: 1, by: 'admin' });
  await becomes(`${id}.b`, { state: 'cancelled' });
});

test('a restart while a failed task is collected starts nothing more of a workflow that stops', async () => {
  const tasks = { a: { script: 'a' }, b: { script: 'b' } };
  const id = await rig.submitWorkflow({ onFailure: 'stop', maxRunning: 1, algorithm: 'topological', tasks });
  await becomes(`${id}.a`, { state: 'pending' });
  site.collect.mockRejectedValue(new Error('timed out'));
  failTask(`${id}.a`);
  await becomes(`${id}.a`, { attempts: [{ phase: 'collecting' }] });
  await rig.engine.stop();
  site.collect.mockClear();
  await rig.start();
  await until(() => site.collect.mock.calls.length).toBeGreaterThan(1);
  site.collect.mockReset();
  await becomes(`${id}.b`, { state: 'cancelled', attemptCount: 0 });
});

test('an array that waits long at its planned resource has its plan weighed again', async () => {
  const id = await rig.submitWorkflow({ maxRunning: 1, tasks: { a: { script: 'a', array: '1-2', estimate: '3s' } } });
  await becomes(`${id}.a.1`, { state: 'pending' });
  expect((await explainJob(rig.engine, `${id}.a.2`))?.summary).toMatch(/its turn.* The workflow's plan has it on a\.$/);
  await until(() =>
    rig.store.db.event.count({ where: { message: { startsWith: 'Task a was to start' } } }),
  ).toBeGreaterThan(0);
});

test('a workflow tells a drained resource from a lost one', async () => {
  const { db } = rig.store;
  await becomes(`${await rig.submitWorkflow({ tasks: { a: { script: 'a' } } })}.a`, { state: 'pending' });
  await db.resource.updateMany({ data: { drained: true } });
  await rig.command({ kind: 'registry' });
  await until(() => db.event.count({ where: { message: { startsWith: 'a was drained.' } } })).toBe(1);
});
