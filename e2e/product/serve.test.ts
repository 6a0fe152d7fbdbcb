import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { cli, scratch, spawnCli, startServer, type TestServer } from '../support/server';
import { gate, json, reaches, submit } from './support';

const processes = (): { pid: number; parent: number }[] =>
  [...execFileSync('ps', ['-Ao', 'pid=,ppid=,stat='], { encoding: 'utf8' }).matchAll(/(\d+) +(\d+) +[^Z ]/g)].map(
    ([, pid, parent]) => ({ pid: Number(pid), parent: Number(parent) }),
  );
const engineOf = (server: TestServer) => processes().find(({ parent }) => parent === server.pid)?.pid;
const isAlive = (pid?: number): boolean => processes().some((process) => process.pid === pid);
const health = async (server: TestServer): Promise<number> => (await fetch(`${server.url}/healthz`)).status;

test('a first start is private, healthy and alone in its directory, and stops cleanly', async () => {
  const server = await startServer({ data: join(scratch(), 'new') });
  expect(server.url).toMatch(/^http:\/\/127\.0\.0\.1:/);
  await expect.poll(() => health(server)).toBe(200);
  const page = await fetch(server.setupLink!);
  expect([page.status, page.headers.get('content-security-policy')]).toEqual([
    200,
    expect.stringContaining('frame-ancestors'),
  ]);
  expect([server.data, join(server.data, 'server.json')].map((path) => statSync(path).mode & 0o077)).toEqual([0, 0]);

  const second = await cli(['serve', '--port', '0', '--data', server.data]);
  expect([second.status, second.stderr]).toEqual([1, expect.stringContaining('already using')]);
  const samePort = await cli(['serve', '--port', String(server.port), '--data', scratch()]);
  expect([samePort.status, samePort.stderr]).toEqual([1, expect.stringContaining('port is in use')]);
  expect(await json(server, 'resource', 'list')).toMatchObject([{ name: 'local', kind: 'local' }]);

  const token = server.setupLink!.split('#')[1]!;
  await server.api.accounts.redeem.mutate({
    token,
    name: 'Admin',
    email: 'admin@example.org',
    password: 'long enough',
  });
  const engine = engineOf(server);
  expect(isAlive(engine)).toBe(true);
  // A paused engine keeps the server stopping until the second signal has come.
  process.kill(engine!, 'SIGSTOP');
  process.kill(server.pid, 'SIGTERM');
  await expect.poll(() => server.log()).toContain('Stopping');
  const stopped = server.stop();
  process.kill(engine!, 'SIGCONT');
  expect(await stopped).toBe(0);
  expect(isAlive(engine)).toBe(false);
  expect((await server.cli(['list'])).status).toBe(1);

  const again = await startServer({ data: server.data });
  expect(again.setupLink).toBeNull();
  await again.stop();
});

test('a directory that all users share is left as it is', async () => {
  const shared = scratch();
  chmodSync(shared, 0o1777);
  expect((await cli(['serve', '--port', '0', '--data', shared])).status).toBe(2);
  expect(statSync(shared).mode & 0o7777).toBe(0o1777);
});

test.each([
  ['GRIDBROKER_ORIGIN', 'grid.example.org', '"grid.example.org" is not'],
  ['DATABASE_URL', 'mysql://grid', 'must start with postgresql://'],
])('a wrong %s ends the start with status 2, after which systemd does not try again', async (name, value, cause) => {
  const { status, stderr } = await cli(['serve', '--port', '0', '--data', scratch()], { env: { [name]: value } });
  expect([status, stderr]).toEqual([2, expect.stringContaining(`${name}: ${cause}`)]);
});

test('a dead engine is replaced, and a killed server loses no job and no waiter', async () => {
  const server = await startServer();
  const { wait, open } = gate();
  const running = await submit(server, { script: `echo once; ${wait}; exit 7` });
  await reaches(server, running, 'running');

  const first = engineOf(server)!;
  process.kill(first, 'SIGKILL');
  const duringRestart = await submit(server, { script: 'true', after: [running] });
  await expect.poll(() => engineOf(server) ?? first).not.toBe(first);
  await expect.poll(() => health(server)).toBe(200);

  const waiter = spawnCli(['wait', running, '--json', '--data', server.data]);
  const result = Promise.all([text(waiter.stdout), once(waiter, 'close')]);
  await once(waiter.stderr, 'data');
  const engine = engineOf(server);
  await server.kill();
  await expect.poll(() => isAlive(engine)).toBe(false);
  open();

  const restarted = await startServer({ data: server.data });
  const [stdout, [status]] = await result;
  expect([status, JSON.parse(stdout)]).toMatchObject([1, { state: 'failed', exitCode: 7, attemptCount: 1 }]);
  expect((await restarted.cli(['logs', running])).stdout).toBe('once\n');
  await reaches(restarted, duringRestart, 'cancelled');
  await restarted.stop();
});
