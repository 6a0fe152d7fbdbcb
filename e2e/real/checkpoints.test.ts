import { beforeAll, test } from 'vitest';
import { asLongAs, counter, setRules, UNTIL_RESUMED } from '../support/counter';
import { causesOf, ended, logOf, outputsOf, reaches, submit } from '../support/jobs';
import { startServer, type TestServer } from '../support/server';
import { runAsResource, sshResource } from '../support/testbed';

const RESOURCES = [
  runAsResource('slurm'),
  sshResource('sge', 'griduser2'),
  runAsResource('torque'),
  runAsResource('condor'),
  { ...runAsResource('condor'), name: 'condor-transfer', sharedFilesystem: false },
];

let server: TestServer;
beforeAll(async () => {
  server = await startServer();
  await Promise.all(RESOURCES.map((file) => server.api.resources.add.mutate({ file: { ...file, interval: '1s' } })));
  const rule = { name: 'long', when: 'JobName == "count" && Kind == "slurm" && CpuTime > 0.3', action: 'migrate' };
  await setRules(server, [rule]);
});

test.concurrent('a rule checkpoints a job on Slurm, and it goes on under Grid Engine', async ({ expect }) => {
  const busy = 'sleep 0.02; for i in {1..3000}; do :; done';
  const id = await submit(server, {
    ...counter(UNTIL_RESUMED, 'exit 0', busy),
    name: 'count',
    requirements: 'Kind == "slurm" || Kind == "sge"',
    rank: 'Kind == "slurm"',
  });
  expect(await ended(server, id)).toMatchObject({ state: 'succeeded' });
  expect(await causesOf(server, id)).toEqual(['slurm: checkpointed', 'sge-ssh: success']);
  const log = await logOf(server, id);
  const before = (await server.cli(['logs', id, '--attempt', '1'])).stdout;
  expect(before).toBe(asLongAs(before));
  expect(log).toBe(asLongAs(`${before}\n\n\n\n\n`));
  expect(await outputsOf(server, id)).toEqual({ 'numbers.txt': log });
});

test.concurrent.for(RESOURCES)('$name: a job is suspended, resumed and migrated', async ({ name }, { expect }) => {
  const id = await submit(server, { ...counter(UNTIL_RESUMED), resource: name });
  await expect.poll(() => logOf(server, id), { timeout: 60_000 }).not.toBe('');
  await server.api.jobs.suspend.mutate({ ids: [id] });
  await reaches(server, id, 'suspended');
  await server.api.jobs.resume.mutate({ ids: [id] });
  await reaches(server, id, 'running');
  await server.api.jobs.migrate.mutate({ ids: [id] });
  await ended(server, id);
  expect(await causesOf(server, id)).toEqual([`${name}: checkpointed`, `${name}: success`]);
  const log = await logOf(server, id);
  expect([log, await outputsOf(server, id)]).toEqual([asLongAs(log), { 'numbers.txt': log }]);
});
