// Machines that are misconfigured, broken or untruthful.

import { afterAll, beforeAll, test } from 'vitest';
import { startAgent, startProxy, stopAgents } from '../support/agent';
import { run, submit } from '../support/jobs';
import { startServer, type TestServer } from '../support/server';

let server: TestServer;
beforeAll(async () => {
  server = await startServer();
});
afterAll(stopAgents);

const agentWith = (more: Partial<Parameters<typeof startAgent>[0]> = {}) =>
  startAgent({ by: server, url: server.url, ...more });

test.concurrent("a machine's attributes cannot pass it off as another resource", async ({ expect }) => {
  const { name } = await agentWith({ policy: { attributes: { resource: 'local', Kind: 'local', Lab: 'posing' } } });
  const job = { script: 'true', requirements: 'Lab == "posing"' };
  await expect(submit(server, { ...job, resource: 'local' })).rejects.toThrow('No registered resource');
  expect(await run(server, { ...job, resource: name })).toMatchObject({ state: 'succeeded' });
});

test.concurrent('a machine that keeps refusing a job does not use it up', async ({ expect }) => {
  const proxy = await startProxy(server.url);
  const { name: resource } = await agentWith({ url: proxy.url });
  let firstAt: number | undefined;
  proxy.meddle = (orders) => {
    if (orders.claims.length) firstAt ??= Date.now();
    if (Date.now() - (firstAt ?? 0) < 5000) orders.ticket = 'wrong';
  };
  const { state, attemptCount } = await run(server, { resource, script: 'true' });
  expect([state, attemptCount < 6]).toEqual(['succeeded', true]);
});

test.concurrent('a machine can miss only the outputs that the job names', async ({ expect }) => {
  const proxy = await startProxy(server.url);
  const { name: resource } = await agentWith({ url: proxy.url });
  proxy.meddle = ({ claims }) => {
    for (const { launch } of claims) launch.spec.outputs.push('invented');
  };
  const { reason } = await run(server, { resource, script: 'true', outputs: 'absent' });
  expect(reason).toBe('Exited with status 0, but did not write "absent".');
});

test.concurrent('an ad with very long attributes is refused', async ({ expect }) => {
  const agent = await agentWith();
  const attributes = Object.fromEntries(Array.from({ length: 100 }, (_, n) => [`A${n}`, 'x'.repeat(400)]));
  agent.setPolicy({ attributes });
  await expect.poll(() => agent.log).toContain('attributes that are too long');
});
