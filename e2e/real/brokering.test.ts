// The broker between real schedulers: load, outages, crashes and what sites do to jobs.
import { execSync } from 'node:child_process';
import { chmodSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import type { ResourceFile } from '../../server/model/resource';
import { causesOf, ended, logOf, reaches, run, stateOf, submit } from '../support/jobs';
import { scratch, startServer, type TestServer } from '../support/server';
import { runAs, runAsResource, SETUP } from '../support/testbed';

async function serverWith(...files: ResourceFile[]): Promise<TestServer> {
  const server = await startServer();
  onTestFinished(async () => void (await server.stop()));
  await server.api.resources.drain.mutate({ name: 'local', drained: true });
  for (const file of files) await server.api.resources.add.mutate({ file: { interval: '1s', ...file } });
  return server;
}

const asOperator = (kind: keyof typeof SETUP, command: string) =>
  execSync(`${SETUP[kind]}; ${command}`, { encoding: 'utf8' });
const nativeId = async ({ api }: TestServer, id: string) => (await api.jobs.attempts.query({ id })).at(-1).nativeId;

/** Someone else's job takes all of Slurm until the returned function is called. */
async function fillSlurm(): Promise<() => void> {
  const id = runAs('griduser2', `${SETUP.slurm}; sbatch --parsable -o /dev/null -c 8 --wrap 'sleep 280'`).trim();
  const free = () => void asOperator('slurm', `scancel ${id}`);
  onTestFinished(free);
  await expect.poll(() => asOperator('slurm', `squeue -h -j ${id} -o %T`)).toBe('RUNNING\n');
  return free;
}

/** A folder in which jobs note that they ran, and wait until the test lets them go. */
function gate() {
  const folder = scratch();
  chmodSync(folder, 0o777);
  const open = () => writeFileSync(join(folder, 'open'), '');
  onTestFinished(open);
  return {
    open,
    script: (name: string, then = '') =>
      `echo >>${folder}/${name}; until [ -e ${folder}/open ] || [ ! -d ${folder} ]; do sleep 0.3; done; ${then}`,
    runs: (name: string) => (existsSync(join(folder, name)) ? readFileSync(join(folder, name)).length : 0),
  };
}

test('with one cluster full and another idle, new jobs run on the idle one', async () => {
  const server = await serverWith(runAsResource('slurm'), runAsResource('sge'));
  await fillSlurm();
  const jobs = await Promise.all([1, 2, 3].map(() => run(server, { script: 'true' })));
  expect(jobs).toMatchObject(Array(3).fill({ state: 'succeeded', resource: 'sge' }));
});

test('a job pending at a full cluster moves when another can start it', async () => {
  const server = await serverWith(runAsResource('slurm'));
  await fillSlurm();
  const id = await submit(server, { script: 'echo ran' });
  await reaches(server, id, 'pending');
  const first = await nativeId(server, id);
  await server.api.resources.add.mutate({ file: runAsResource('sge') });
  expect(await ended(server, id)).toMatchObject({ state: 'succeeded' });
  expect(await causesOf(server, id)).toEqual(['slurm: withdrawn', 'sge: success']);
  expect(asOperator('slurm', `squeue -h -t all -j ${first} -o %T`)).toBe('CANCELLED\n');
});

test('while a scheduler is stopped its jobs keep their state, and the others go on', async () => {
  const server = await serverWith(runAsResource('slurm'), runAsResource('sge'));
  const { script, runs, open } = gate();
  const running = await submit(server, { resource: 'slurm', cpus: 7, script: script('a', 'exit 3') });
  await reaches(server, running, 'running');
  const pending = await submit(server, { resource: 'slurm', cpus: 2, script: script('b') });
  await reaches(server, pending, 'pending');

  const testbed = join(import.meta.dirname, '../testbed/slurm');
  onTestFinished(() => void execSync(`${testbed} start`));
  asOperator('slurm', 'scontrol shutdown slurmctld');
  await expect.poll(async () => (await server.api.resources.get.query({ name: 'slurm' })).state).toBe('stale');
  expect(await run(server, { script: 'true' })).toMatchObject({ state: 'succeeded', resource: 'sge' });
  expect([await stateOf(server, running), await stateOf(server, pending)]).toEqual(['running', 'pending']);

  execSync(`${testbed} start`);
  open();
  expect(await ended(server, running)).toMatchObject({ state: 'failed', exitCode: 3, attemptCount: 1 });
  expect(await ended(server, pending)).toMatchObject({ state: 'succeeded', attemptCount: 1 });
  expect([runs('a'), runs('b')]).toEqual([1, 1]);
});

test('after kill -9 with jobs queued, pending and running, each runs once and ends with its status', async () => {
  const kinds = ['slurm', 'sge', 'condor'] as const;
  let server = await serverWith(
    { name: 'here', kind: 'local', cpus: 4 },
    ...kinds.map((kind) => ({ ...runAsResource(kind), maxJobs: 4 })),
  );
  const { script, runs, open } = gate();
  const jobs = [];
  const submitRound = async () => {
    for (const resource of ['here', ...kinds]) {
      const [name, code] = [`job${jobs.length}`, jobs.length % 3];
      jobs.push({
        name,
        code,
        id: await submit(server, { resource, cpus: 3, script: script(name, `echo ${name}; exit ${code}`) }),
      });
    }
  };
  const crash = async () => {
    await server.kill();
    server = await startServer({ data: server.data });
  };
  for (let round = 0; round < 5; round++) {
    await submitRound();
    // Straight after a submission, so that some are caught on their way to the scheduler.
    if (round % 2) await crash();
  }
  const some = expect.toSatisfy((count) => count > 0);
  await expect
    .poll(() => server.api.jobs.counts.query({}))
    .toMatchObject({ queued: some, pending: some, running: some });
  await server.kill();
  open();
  server = await startServer({ data: server.data });
  await crash();

  for (const { id, name, code } of jobs) {
    expect(await ended(server, id)).toMatchObject({ state: code ? 'failed' : 'succeeded', exitCode: code });
    expect([runs(name), await logOf(server, id)]).toEqual([1, `${name}\n`]);
  }
  await server.stop();
});

test.each([
  ['slurm', 'scontrol update JobId=ID Requeue=1; scontrol requeue ID'],
  ['sge', 'qmod -f -rj ID'],
  ['condor', 'condor_vacate_job ID'],
] as const)('a job that %s pre-empts is run again, at no cost to its retries', async (kind, command) => {
  const server = await serverWith(runAsResource(kind));
  const { script, runs, open } = gate();
  const id = await submit(server, { script: script('a', 'echo done') });
  await expect.poll(() => runs('a')).toBe(1);
  await reaches(server, id, 'running');
  asOperator(kind, command.replaceAll('ID', await nativeId(server, id)));
  await expect.poll(() => runs('a')).toBe(2);
  open();
  expect(await ended(server, id)).toMatchObject({ state: 'succeeded' });
  expect([await causesOf(server, id), await logOf(server, id)]).toEqual([
    [`${kind}: preempted`, `${kind}: success`],
    'done\n',
  ]);
});

test("a job in Grid Engine's error state is withdrawn with the site's reason, and runs elsewhere", async () => {
  const broken = { ...runAsResource('sge'), directives: '-i /no/such/input' };
  const server = await serverWith(broken, runAsResource('slurm'));
  const { id, state } = await run(server, { script: 'true', rank: 'Kind == "sge"' });
  expect([state, ...(await causesOf(server, id))]).toEqual(['succeeded', 'sge: siteError', 'slurm: success']);
  const [first] = await server.api.jobs.attempts.query({ id });
  expect(first.outcome.message).toContain('/no/such/input');
});

test('a job that the site holds is withdrawn', async () => {
  const server = await serverWith({ ...runAsResource('slurm'), directives: '--begin=now+1day' });
  const id = await submit(server, { script: 'true', resource: 'slurm' });
  await reaches(server, id, 'pending');
  asOperator('slurm', `scontrol hold ${await nativeId(server, id)}`);
  expect(await ended(server, id)).toMatchObject({ state: 'failed', reason: expect.stringMatching(/held/i) });
});
