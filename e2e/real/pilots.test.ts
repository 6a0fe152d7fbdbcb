import { execSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { globSync } from 'glob';
import { beforeAll, expect, test } from 'vitest';
import type { PilotInput } from '../../server/model/pilots';
import type { ResourceInput } from '../../server/model/resource';
import { causesOf, ended, logOf, reaches, run, submit } from '../support/jobs';
import { scratch, startServer, type TestServer } from '../support/server';
import { runAs, runAsResource, SETUP } from '../support/testbed';

const POLL = { timeout: 60_000, interval: 200 };
const short = { time: '1m', resource: 'slurm' };

let server: TestServer;
beforeAll(async () => {
  server = await startServer();
  await server.api.resources.add.mutate({ file: runAsResource('slurm') });
});

function switchOn(settings: Partial<PilotInput> = {}, site: Partial<ResourceInput> = {}) {
  const { runAs, ...resource } = runAsResource('slurm');
  const pilots = { server: server.url, node: process.execPath, cpus: 2, most: 1, idle: '2s', time: '15m', ...settings };
  return server.api.resources.update.mutate({
    name: 'slurm',
    config: { ...resource, ...site, interval: '1s', pilots },
  });
}

const fleet = async () => (await server.api.pilots.list.query({ resource: 'slurm' }))[0]!;
const pilots = async () => (await fleet()).pilots;
const inSlurm = (id: string) => runAs('griduser', `${SETUP.slurm}; squeue -h -o %i`).split('\n').includes(id);
const nativeIdOf = async (id: string) => (await server.api.jobs.attempts.query({ id }))[0]!.nativeId;

async function firstPilot() {
  await expect.poll(async () => (await pilots())[0]?.nativeId, POLL).toBeTruthy();
  return (await pilots())[0]!.nativeId!;
}

test('short jobs share one pilot, which outlives the server, keeps its token to itself and leaves when idle', async () => {
  await switchOn();
  const gate = `${runAs('griduser', 'mktemp -d').trim()}`;
  const waiter = await submit(server, { ...short, script: `until [ -e ${gate}/open ]; do sleep 0.1; done; id -un` });
  const array = await submit(server, { ...short, script: 'true', array: '1-20' });
  const pilot = await firstPilot();
  await reaches(server, waiter, 'running');

  const [{ token }] = (await pilots()) as [Awaited<ReturnType<typeof pilots>>[0]];
  const home = runAs('griduser', `dirname "$(find . -path '*/runs/${token}/job.sh')" | xargs realpath`).trim();
  const secret = readFileSync(`${home}/1/work/join-token`, 'utf8');
  expect(secret).toMatch(/^gbj_/);
  const scripts = globSync(`${home}/*`, { nodir: true }).map((path) => readFileSync(path, 'utf8'));
  expect(scripts.join()).toContain('--token-file');
  expect(scripts.join() + execSync('ps -eww -o args')).not.toContain(secret);

  await server.kill();
  server = await startServer({ data: server.data, port: server.port });
  expect(await pilots()).toMatchObject([{ nativeId: pilot, state: 'running' }]);
  runAs('griduser', `touch ${gate}/open`);
  expect(await ended(server, array)).toMatchObject({ state: 'succeeded' });
  expect(await ended(server, waiter)).toMatchObject({ state: 'succeeded', resource: 'slurm' });
  expect(await logOf(server, waiter)).toBe('griduser\n');
  expect(await server.api.jobs.attempts.query({ id: waiter })).toHaveLength(1);
  expect(await nativeIdOf(`${array}.20`)).not.toMatch(/^\d+(_\d+)?$/);
  runAs('griduser', `rm -r ${gate}`);

  await expect.poll(pilots, POLL).toEqual([]);
  expect(inSlurm(pilot)).toBe(false);
  expect((await fleet()).pause).toBeNull();
});

test('the job of a pilot that the site cancels runs again in the next', async () => {
  await switchOn();
  const mark = `${runAs('griduser', 'mktemp -u').trim()}`;
  const id = await submit(server, { ...short, script: `rmdir ${mark} || { mkdir ${mark}; echo begun; sleep 50; }` });
  await reaches(server, id, 'running');
  await expect.poll(() => logOf(server, id), POLL).toBe('begun\n');
  runAs('griduser', `${SETUP.slurm}; scancel ${await firstPilot()}`);
  await ended(server, id);
  expect(await causesOf(server, id)).toEqual(['slurm: preempted', 'slurm: success']);
  await expect.poll(pilots, POLL).toEqual([]);
});

test('a pilot whose reply was lost is found, and cancelled once nothing waits for it', async () => {
  const loseReply = `sbatch() { command sbatch "$@" >/dev/null; echo 'Socket timed out on send/recv operation' >&2; return 1; }`;
  await switchOn({ idle: '1s' }, { directives: '--begin=now+1day', setup: [SETUP.slurm, loseReply] });
  const id = await submit(server, { ...short, script: 'true' });
  const pilot = await firstPilot();
  expect(inSlurm(pilot)).toBe(true);
  await server.api.jobs.cancel.mutate({ ids: [id] });
  await expect.poll(pilots, POLL).toEqual([]);
  expect(inSlurm(pilot)).toBe(false);
  expect(await server.api.agents.tokens.query()).toEqual([]);
});

test('where the nodes have no Node.js, jobs go the ordinary way', async () => {
  await switchOn({ node: `${scratch()}/node` });
  const job = await run(server, { ...short, script: 'true' });
  expect(job.state).toBe('succeeded');
  expect(await nativeIdOf(job.id)).toMatch(/^\d+$/);
  expect((await fleet()).pause?.reason).toContain('has no Node.js');
});

test('"Test connection" says whether the nodes reach the server', async () => {
  const other = await startServer();
  await other.stop();
  const lastStep = async () => (await server.api.logins.test.mutate({ id: (await fleet()).login })).at(-1);
  await switchOn({ server: other.url });
  expect(await lastStep()).toMatchObject({ ok: false, detail: expect.stringMatching(/cannot reach.*ECONNREFUSED/) });
  expect((await fleet()).pause).not.toBeNull();
  await switchOn();
  expect(await lastStep()).toMatchObject({ name: 'Check the node for pilots', ok: true });
});

test('a pilot starts for jobs that give their memory, where that limits its address space', async () => {
  const pilots = { server: server.url, node: process.execPath, cpus: 2, most: 1, idle: '1s', time: '15m' };
  await server.api.resources.add.mutate({ file: { ...runAsResource('sge'), interval: '1s', pilots } });
  const job = await run(server, { script: 'true', time: '1m', memory: '100M', resource: 'sge' });
  const fleet = async () => (await server.api.pilots.list.query({ resource: 'sge' }))[0]!;
  expect([job.state, (await fleet()).pause]).toEqual(['succeeded', null]);
  expect(await nativeIdOf(job.id)).not.toMatch(/^\d+$/);
  await expect.poll(async () => (await fleet()).pilots, POLL).toEqual([]);
});
