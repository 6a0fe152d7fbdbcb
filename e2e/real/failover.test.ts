// Two servers on one PostgreSQL database, each with a host name of its own.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from 'pg';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { subscribe } from '../../bench/traffic';
import { gate, json } from '../product/support';
import { openScratch, startAgent, stopAgents } from '../support/agent';
import { enginePid, healthOf, onHost } from '../support/health';
import { causesOf, ended, logOf, outputsOf, reaches, run, submit } from '../support/jobs';
import { type OwnPostgres, startPostgres } from '../support/postgres';
import { cli, scratch, startServer, type TestServer } from '../support/server';

let postgres: OwnPostgres;
let env: { DATABASE_URL: string };
const data = scratch();

const serveOn = (host: string, address: string) =>
  startServer({
    data,
    env,
    args: ['--peer-address', address],
    under: onHost(host),
  });
const leads = (server: TestServer) =>
  expect.poll(() => healthOf(server)).toMatchObject({ status: 200, role: 'leader' });

/** The leader first. */
async function byRole(servers: TestServer[]): Promise<[TestServer, TestServer]> {
  let roles: string[] = [];
  const look = async () => (roles = await Promise.all(servers.map(async (server) => (await healthOf(server)).role)));
  await expect.poll(async () => (await look()).toSorted()).toEqual(['leader', 'standby']);
  return [servers[roles.indexOf('leader')]!, servers[roles.indexOf('standby')]!];
}

beforeAll(async () => {
  postgres = await startPostgres();
  env = { DATABASE_URL: postgres.url };
});
afterAll(async () => {
  await stopAgents();
  await postgres.stop();
});

test('work goes on through a paused leader, a restarted database and a clean stop', async () => {
  const servers = await Promise.all([serveOn('alpha', '127.0.0.2'), serveOn('beta', '127.0.0.3')]);
  const [first, second] = await byRole(servers);
  expect(await first.api.users.list.query()).toHaveLength(1);

  // The standby's web server carries an agent, live waits and live updates.
  let news = '';
  const stream = await subscribe(second, 'events.follow', (line) => (news += line));
  await expect.poll(() => news).toContain('[]');
  const agent = await startAgent({ by: second, url: second.url });
  const tally = join(openScratch(), 'tally');
  const { wait, open } = gate();
  const counting = (name: string, resource: string) =>
    submit(second, { resource, script: `echo ${name} >>${tally}; ${wait}; echo done` });
  const [onLocal, onAgent] = [await counting('local', 'local'), await counting('agent', agent.name)];
  await Promise.all([onLocal, onAgent].map((id) => reaches(second, id, 'running')));
  await expect.poll(() => news.match(/"state":"running"/g)).toHaveLength(2);

  // The leader is paused with the lease's row locked, as in the middle of a commit.
  const paused = enginePid(first);
  const commit = new Client(postgres.url).on('error', () => {});
  await commit.connect();
  await commit.query('BEGIN; UPDATE "Lease" SET epoch = epoch');
  process.kill(paused, 'SIGSTOP');
  try {
    const meanwhile = await submit(first, { resource: agent.name, script: 'true' });
    await leads(second);
    await expect(commit.query('COMMIT')).rejects.toThrow();
    await expect.poll(() => healthOf(first)).toMatchObject({ status: 200, role: 'standby' });
    await expect
      .poll(async () => JSON.stringify(await second.api.resources.get.query({ name: 'local' })))
      .toMatch(/its jobs are on (alpha|beta)/);
    open();
    for (const id of [onAgent, meanwhile]) expect((await ended(first, id)).state).toBe('succeeded');
    expect((await first.api.jobs.status.query({ id: onLocal })).state).toBe('running');
  } finally {
    process.kill(paused, 'SIGCONT');
  }

  // It wakes, gives up, and its successor on that machine takes the lead back for the job there.
  expect((await ended(second, onLocal)).state).toBe('succeeded');
  await expect.poll(() => news.match(/"state":"succeeded"/g)).toHaveLength(3);
  stream[Symbol.dispose]();
  expect(first.log()).toContain('The engine ended with status 1');
  expect(readFileSync(tally, 'utf8').trim().split('\n').sort()).toEqual(['agent', 'local']);
  expect([await causesOf(second, onLocal), await logOf(second, onLocal)]).toEqual([['local: success'], 'done\n']);

  const later = gate();
  const across = await submit(first, { resource: 'local', script: `${later.wait}; echo kept >out`, outputs: 'out' });
  await reaches(first, across, 'running');
  const { email, password } = await second.addUser('Bob');
  const signedIn = await fetch(`${second.url}/api/trpc/accounts.signIn`, {
    method: 'POST',
    headers: { origin: second.url, 'content-type': 'application/json' },
    body: JSON.stringify({ email, password }),
  });
  const cookie = signedIn.headers.getSetCookie()[0]!.split(';')[0]!;
  await postgres.stop();
  expect((await fetch(`${second.url}/api/v1/jobs`, { headers: { cookie } })).status).toBe(503);
  for (const path of ['healthz', 'readyz']) {
    expect(await healthOf(second, path)).toMatchObject({ status: 503, database: 'unreachable' });
  }
  await expect(submit(second, { script: 'true' })).rejects.toThrow('The database does not answer');
  later.open();
  await postgres.start();
  await expect.poll(async () => (await healthOf(second)).status).toBe(200);
  expect(await ended(second, across)).toMatchObject({ state: 'succeeded', attemptCount: 1 });

  const [leader, standby] = await byRole(servers);
  await stopAgents();
  expect(await leader.stop()).toBe(0);
  await leads(standby);
  expect((await run(standby, { resource: 'local', script: 'true' })).state).toBe('succeeded');

  const stranger = await cli(['serve', '--port', '0', '--data', scratch()], { env });
  expect([stranger.status, stranger.stderr]).toEqual([1, expect.stringContaining('another data directory')]);

  // From PostgreSQL to SQLite, while it runs.
  const [archive, copy] = [join(scratch(), 'backup.tar'), scratch()];
  expect(await cli(['backup', archive, '--data', data], { env })).toMatchObject({ status: 0 });
  const jobs = await standby.api.jobs.list.query({});
  expect(await standby.stop()).toBe(0);
  expect(await cli(['restore', archive, '--data', copy])).toMatchObject({ status: 0 });
  const restored = await startServer({ data: copy });
  expect((await restored.api.jobs.list.query({})).rows).toEqual(jobs.rows);
  expect([restored.token, await outputsOf(restored, across)]).toEqual([standby.token, { out: 'kept\n' }]);
  expect(await json(restored, 'resource', 'list')).toHaveLength(2);

  // And back, with a job that SQLite has recorded.
  const { id } = await run(restored, { resource: 'local', script: 'echo back >out', outputs: 'out' });
  const [again, moved, admin] = [join(scratch(), 'backup.tar'), scratch(), new Client(postgres.url)];
  expect(await cli(['backup', again, '--data', copy])).toMatchObject({ status: 0 });
  const { rows } = await restored.api.jobs.list.query({});
  await restored.stop();
  await admin.connect();
  await admin.query('CREATE DATABASE moved').finally(() => admin.end());
  const there = { DATABASE_URL: postgres.url.replace('/postgres?', '/moved?') };
  expect(await cli(['restore', again, '--data', moved], { env: there })).toMatchObject({ status: 0 });
  const back = await startServer({ data: moved, env: there });
  expect([(await back.api.jobs.list.query({})).rows, await outputsOf(back, id)]).toEqual([rows, { out: 'back\n' }]);
  expect(await run(back, { resource: 'local', script: 'true' })).toMatchObject({
    id: `${+id + 1}`,
    state: 'succeeded',
  });
  await back.stop();
});
