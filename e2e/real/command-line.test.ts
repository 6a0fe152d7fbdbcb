import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { jobFileOf, json } from '../product/support';
import { startServer, type TestServer } from '../support/server';
import { authorise, SETUP, SSH, sshResource, TYPED_LOGIN } from '../support/testbed';

let server: TestServer;
beforeAll(async () => {
  server = await startServer();
});
afterAll(() => server.stop());

const add = (file: object) => server.cli(['resource', 'add', '-'], { input: JSON.stringify(file) });

test('an admin confirms the host keys, and a user runs a job under their own login', async () => {
  const { host, port, identityFile } = SSH;
  const ssh = { host, port, identityFile, user: 'griduser' };
  const added = await add({ name: 'orion', kind: 'slurm', setup: SETUP.slurm, ssh });
  expect(added.stderr).toContain('gridbroker resource trust orion');
  expect((await server.cli(['resource', 'trust', 'orion'], { input: 'no\n' })).status).toBe(2);
  const trusted = await server.cli(['resource', 'trust', 'orion'], { input: 'yes\n' });
  expect([trusted.status, trusted.stderr]).toEqual([0, expect.stringContaining('SHA256:')]);

  const ada = await server.addUser('Ada');
  const { publicKey } = await json(ada, 'resource', 'connect', 'orion', '--user', 'griduser2');
  onTestFinished(authorise('griduser2', publicKey));
  await json(ada, 'resource', 'login', 'orion');
  const { id } = await json(ada, 'submit', jobFileOf({ command: ['whoami'], memory: '50M', time: '1m' }), '--wait');
  expect((await ada.cli(['logs', id])).stdout).toBe('griduser2\n');

  await json(ada, 'resource', 'disconnect', 'orion');
  expect(await json(ada, 'resource', 'show', 'orion')).toMatchObject({ usable: false });
  await json(server, 'resource', 'share', 'orion', '--user', ada.email);
  expect(await json(ada, 'resource', 'show', 'orion')).toMatchObject({ usable: true, sharesAccount: true });
});

test('a typed code signs in', async () => {
  const added = await add({ ...sshResource('slurm'), name: 'vega', ssh: { ...TYPED_LOGIN.ssh, user: 'griduser' } });
  expect(added.stderr).toContain('gridbroker resource login vega');
  const { status, stdout, stderr } = await server.cli(['resource', 'login', 'vega'], {
    input: `${TYPED_LOGIN.answer}\n`,
  });
  expect([status, stderr]).toEqual([0, expect.stringMatching(TYPED_LOGIN.prompt)]);
  expect(stdout + stderr + server.log()).not.toContain(TYPED_LOGIN.answer);
  await expect.poll(async () => (await json(server, 'resource', 'show', 'vega')).state).toBe('ready');
});
