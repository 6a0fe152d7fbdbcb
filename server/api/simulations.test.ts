import { afterAll, beforeAll, expect, it } from 'vitest';
import { readSwf } from '../simulator/swf';
import { someAttempt } from '../store/fixtures';
import { addSimulation } from '../store/simulations';
import { type Client, type TestApi, testApi } from './testing';

let server: TestApi;
beforeAll(async () => {
  server = await testApi();
});
afterAll(() => server.close());

it("exports a user's own history, and everyone's to an operator", async () => {
  const { db } = server;
  const [ada, bob] = [await server.addUser('ada'), await server.addUser('bob')];
  const operator = await server.addUser('olga', 'operator');
  const history = async ({ fetch }: Client, query = '') => (await fetch(`/api/history.swf${query}`)).text();
  expect(await history(ada)).toContain('No job that you may see');

  const at = (seconds: number): Date => new Date(1_800_000_000_000 + 1000 * seconds);
  for (const [owner, submitted, started, ended, launch] of [
    [ada, 0, 30, 130, { cpus: 4, timeSeconds: 600 }],
    [bob, 10, 50, 70, { cpus: 2, timeSeconds: null }],
  ] as const) {
    const { id } = await owner.api.jobs.submit.mutate({ job: { script: 'true' } });
    await someAttempt(db, id, {});
    await db.submission.update({ where: { id: Number(id) }, data: { createdAt: at(submitted) } });
    const times = { createdAt: at(started), startedAt: at(started), endedAt: at(ended) };
    await db.attempt.updateMany({ where: { jobId: id }, data: times });
    await db.launch.updateMany({ where: { attempts: { some: { jobId: id } } }, data: launch });
  }
  await db.event.create({ data: { submissionId: 2, jobId: '2', at: at(40), state: 'queued', message: 'Released.' } });

  expect(readSwf(await history(operator))).toMatchObject({
    processors: 4,
    startTime: 1_800_000_000,
    jobs: [
      { user: 1, submit: 0, loggedWait: 30, run: 100, width: 4, estimate: 600 },
      { user: 2, submit: 40, loggedWait: 10, run: 20, width: 2, estimate: 100 },
    ],
  });
  expect(readSwf(await history(bob)).jobs).toMatchObject([{ width: 2 }]);
  expect(readSwf(await history(operator, `?from=${Number(at(100))}`)).jobs).toMatchObject([{ width: 4 }]);
});

it('limits unfinished simulations, and frees the place of one whose server has stopped', async () => {
  const user = await server.addUser('cleo');
  const trace = { name: 'a.swf', hash: 'a'.repeat(64) };
  const start = () => user.api.simulations.create.mutate({ trace });
  const plan = { policies: [], seeds: 0, extraProcessors: 0 };
  for (const _ of [1, 2, 3]) await addSimulation(server.db, user.id, { trace, plan });
  await expect(start()).rejects.toThrow('You have 3 unfinished simulations');
  await server.db.simulation.update({ where: { id: 1 }, data: { reportedAt: new Date(0) } });
  expect(await user.api.simulations.get.query({ id: 1 })).toMatchObject({
    state: 'failed',
    error: expect.stringContaining('server stopped'),
  });
  await expect(start()).rejects.toThrow('a.swf is not among your uploads');
  expect(await (await server.addUser('dan')).api.simulations.list.query()).toEqual([]);
});
