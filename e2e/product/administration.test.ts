import { afterAll, beforeAll, expect, test } from 'vitest';
import { cli, startServer, type TestServer, type TestUser } from '../support/server';
import { jobFileOf, json, reaches, submit } from './support';

let server: TestServer;
let ada: TestUser;
beforeAll(async () => {
  server = await startServer();
  ada = await server.addUser('Ada');
});
afterAll(() => server.stop());

test('a resource is added, tested, edited, drained and removed', async () => {
  const added = await server.cli(['resource', 'add', '-', '--json'], { input: 'name: spare\nkind: local' });
  expect(JSON.parse(added.stdout)).toMatchObject({ name: 'spare', state: 'ready' });
  const steps: { ok: boolean }[] = await json(server, 'resource', 'test', 'spare');
  expect(new Set(steps.map(({ ok }) => ok))).toEqual(new Set([true]));

  const { stdout: file } = await server.cli(['resource', 'show', 'spare', '--yaml']);
  await server.cli(['resource', 'edit', '-'], { input: `${file}description: Under the desk\n` });
  expect((await server.cli(['resource', 'show', 'spare'])).stdout).toContain('Under the desk');

  await json(server, 'resource', 'drain', 'spare');
  const id = await submit(server, { script: 'true', resource: 'spare' });
  expect((await json(server, 'why', id)).rows).toContainEqual(
    expect.objectContaining({ resource: 'spare', verdict: 'unavailable' }),
  );
  await json(server, 'resource', 'resume', 'spare');
  await reaches(server, id, 'succeeded');
  await json(server, 'resource', 'remove', 'spare');
  expect(await json(server, 'resource', 'list')).toMatchObject([{ name: 'local' }]);
});

test('a bad resource file is refused with its place', async () => {
  const { status, stderr } = await server.cli(['resource', 'add', '-'], { input: 'name: x\nkind: lsf' });
  expect([status, stderr]).toEqual([2, expect.stringContaining('-:2: kind: "lsf" is not one of')]);
});

test("a user elsewhere sees the queue, but not another's logs or the registry's controls", async () => {
  const { id } = await json(server, 'submit', jobFileOf({ name: 'a\u001b[2Jb', script: 'echo secret' }), '--wait');
  expect((await ada.cli(['list'])).stdout).toContain('a?[2Jb');
  await server.api.jobs.submit.mutate({ job: { script: 'true', name: 'n'.repeat(200) } });
  expect((await ada.cli(['list'])).stdout).toContain(` ${'n'.repeat(47)}… `);
  for (const args of [
    ['logs', id],
    ['resource', 'drain', 'local'],
    ['user', 'invite', 'x@example.org'],
  ]) {
    expect(await ada.cli(args)).toMatchObject({ status: 1, stdout: '' });
  }
});

test('a token works until it is revoked or its user is disabled', async () => {
  const { id, token } = await json(ada, 'token', 'create', 'laptop');
  const env = { GRIDBROKER_URL: `${server.url}/`, GRIDBROKER_TOKEN: token };
  expect((await cli(['token', 'list'], { env })).stdout).toContain('laptop');
  await json(ada, 'token', 'revoke', String(id));
  expect((await cli(['list'], { env })).status).toBe(1);

  await json(server, 'user', 'disable', ada.email);
  expect((await ada.cli(['list'])).status).toBe(1);
  await json(server, 'user', 'enable', ada.email);
  expect((await ada.cli(['list'])).status).toBe(0);
});

test('an invitation is a link to this server', async () => {
  const { url } = await json(server, 'user', 'invite', 'new@example.org');
  const [page, token] = url.split('#');
  expect(page).toBe(`${server.url}/invite`);
  expect(await server.api.accounts.link.mutate({ token })).toEqual({ kind: 'invitation', email: 'new@example.org' });
});
