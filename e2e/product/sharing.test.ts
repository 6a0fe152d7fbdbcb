import { afterAll, beforeAll, expect, test } from 'vitest';
import { parse } from 'yaml';
import { startServer, type TestServer } from '../support/server';
import { gate, jobFileOf, json, reaches, submit } from './support';

let server: TestServer;
const load = (input: string) => server.cli(['config', 'import', '-'], { input });

beforeAll(async () => {
  server = await startServer();
  await load('resources: [{name: local, cpus: 8}]\nprojects: [{name: sky}, {name: sea}]');
});
afterAll(() => server.stop());

test("a queue's slots hold, also after a setting was refused", async () => {
  expect((await load('queues: [{name: small, slots: 2}]')).stdout).toBe('Added queue small: {slots: 2}.\n');
  const refused = await load('queues:\n  - name: small\n    slots: 3\n    resources: [orion]\n');
  expect(refused).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('-:4: queues.0.resources: there is no resource "orion"'),
  });
  expect(parse((await server.cli(['config', 'export'])).stdout).queues).toEqual([{ name: 'small', slots: 2 }]);

  const { wait, open } = gate();
  const { id } = await json(
    server,
    'submit',
    jobFileOf({ script: wait, array: '1-3' }),
    '--queue',
    'small',
    '--project',
    'sky',
  );
  await expect.poll(async () => (await server.api.jobs.status.query({ id })).counts).toEqual({ running: 2, queued: 1 });
  expect((await json(server, 'why', id)).summary).toContain('small');
  await load('queues: [{name: small, slots: 3}]');
  await reaches(server, `${id}.3`, 'running');
  open();
  await reaches(server, id, 'succeeded');
  expect(await json(server, 'accounting', '--by', 'project')).toMatchObject([{ name: 'sky', attempts: 3 }]);
});

test('past usage, a changed job and the top of the queue outlast a crash', async () => {
  await load('queues: [{name: single, slots: 0}]');
  const job = { script: 'true', queue: 'single' };
  const [heavy, light] = [
    await submit(server, { ...job, project: 'sky' }),
    await submit(server, { ...job, project: 'sea' }),
  ];
  const [lowered, raised] = [
    await submit(server, { ...job, queue: 'small', requirements: 'false' }),
    await submit(server, { ...job, priority: -1023 }),
  ];
  await json(server, 'alter', lowered, '--queue', 'single', '--requirements', '', '--priority', '-1000');
  await json(server, 'top', raised);

  await server.kill();
  server = await startServer({ data: server.data });
  await load('queues: [{name: single, slots: 1}]');
  const expected = [raised, light, heavy, lowered];
  for (const id of expected) await reaches(server, id, 'succeeded');
  const { rows } = await server.api.jobs.list.query({ sort: 'started', limit: 4 });
  expect(rows.map(({ id }) => id).reverse()).toEqual(expected);

  const audit: { action: string }[] = await json(server, 'audit', '--limit', '3');
  expect(audit.map(({ action }) => action)).toEqual(['config.import', 'jobs.top', 'jobs.alter']);
  const { stdout } = await server.cli(['accounting', '--by', 'attempt', '--csv']);
  expect(stdout.trim().split('\r\n')).toHaveLength(1 + 3 + 4);
});
