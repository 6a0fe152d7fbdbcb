import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@playwright/test';
import { startAgent, stopAgents } from '../support/agent';
import { PROXY_NAME, startNginx } from '../support/nginx';
import { freePort } from '../support/ports';
import { cli, scratch, startServer } from '../support/server';
import { fill, pickFiles, press, signIn, title } from './fixtures';

test.use({ ignoreHTTPSErrors: true });
test.afterEach(stopAgents);

test('the documented proxy carries sign-in, live updates, large files and an agent @real', async ({ page }) => {
  const port = await freePort();
  const [origin, url] = [`https://${PROXY_NAME}:${port}`, `https://127.0.0.1:${port}`];
  const server = await startServer({ env: { GRIDBROKER_ORIGIN: origin } });
  await using nginx = await startNginx(port, server.port);
  const trust = { NODE_EXTRA_CA_CERTS: nginx.certificate };
  const invited = await server.api.users.invite.mutate({ email: 'ada@example.org', role: 'admin' });
  const ada = { email: 'ada@example.org', password: 'a long password' };

  await page.goto(origin + invited.path);
  await fill(page, { Name: 'Ada', Password: ada.password });
  await press(page, 'Create account');
  await press(page, 'Sign out');
  await signIn(page, ada);
  await expect(title(page)).toHaveText('Overview');
  const guarded = { secure: true, httpOnly: true };
  expect(await page.context().cookies()).toMatchObject([guarded, guarded]);

  // An event is far smaller than a proxy's buffer.
  await page.evaluate(`new Promise((resolve) => {
    const events = new EventSource('/api/trpc/events.changes');
    events.onmessage = () => resolve(events.close());
  })`);

  const { name } = await startAgent({ by: server, url, env: trust, terms: { sharing: 'everyone' } });
  const content = randomBytes(64 * 1024 * 1024);
  const job = { script: 'cp in.bin out.bin; echo copied', inputs: ['in.bin'], outputs: ['out.bin'], resource: name };
  const cwd = scratch({ 'in.bin': content, 'job.json': JSON.stringify(job), 'other.bin': content.subarray(1) });
  const remote = { cwd, env: { ...trust, GRIDBROKER_URL: url, GRIDBROKER_TOKEN: server.token } };
  const submitted = await cli(['submit', 'job.json', '--wait', '--json'], remote);
  expect(JSON.parse(submitted.stdout)).toMatchObject({ state: 'succeeded', resource: name });
  await cli(['fetch', '1', 'fetched'], remote);
  expect(readFileSync(join(cwd, 'fetched/out.bin')).equals(content)).toBe(true);

  await page.goto(`${origin}/submit`);
  await fill(page, { Script: 'wc -c <other.bin' });
  await pickFiles(page, 'Add files', join(cwd, 'other.bin'));
  await press(page, 'Submit job');
  await expect(title(page)).toContainText('Succeeded');
  await expect(page.getByLabel('stdout', { exact: true })).toContainText(String(content.length - 1));

  const doctor = (env: object) => server.cli(['doctor'], { env: { ...env, GRIDBROKER_ORIGIN: url } });
  const [trusting, doubting] = await Promise.all([doctor(trust), doctor({})]);
  expect(trusting.stdout).toMatch(/ok +proxy/);
  expect(doubting.stdout).toMatch(/problem +proxy .*self.signed/);
  await stopAgents();
  await server.stop();
});
