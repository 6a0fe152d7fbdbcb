// Expressions that would never end, put to the live engine.
import { afterAll, beforeAll, expect, test } from 'vitest';
import { startAgent, stopAgents } from '../support/agent';
import { run, submit } from '../support/jobs';
import { startServer, type TestServer } from '../support/server';

let server: TestServer;
beforeAll(async () => {
  server = await startServer();
});
afterAll(stopAgents);

const NESTED = `${'('.repeat(100_000)}true${')'.repeat(100_000)}`;
const DOUBLING = `size([a0 = "x"; ${Array.from({ length: 60 }, (_, n) => `a${n + 1} = strcat(a${n}, a${n})`).join('; ')}].a60) > 0`;
const BACKTRACKING = `regexp("^(a+)+$", "${'a'.repeat(5000)}!")`;

test.for(['requirements', 'rank'])('nesting without end is refused as %s', async (key) => {
  await expect(submit(server, { script: 'true', [key]: NESTED })).rejects.toThrow(/longer than/);
  await expect(submit(server, { script: 'true', [key]: NESTED.slice(96_000, -96_000) })).rejects.toThrow(/nesting/);
});

test.for([
  ['a string that doubles', DOUBLING],
  ['a pattern that backtracks', BACKTRACKING],
])('%s matches nothing and ranks nothing, and other jobs go on', async ([, expression]) => {
  const { id } = await server.api.jobs.submit.mutate({ job: { script: 'true', requirements: expression } });
  expect(await run(server, { script: 'true', rank: expression })).toMatchObject({ state: 'succeeded' });
  expect(await server.api.jobs.why.query({ id })).toMatchObject({ runnable: false });
});

test("a machine whose policy never ends keeps no other user's job waiting", async () => {
  const ada = await server.addUser('Ada');
  const policy = { start: `RequestCpus > 0 && (RequestCpus < 0 || ${DOUBLING})`, rank: BACKTRACKING };
  const { name: resource } = await startAgent({ by: ada, url: server.url, policy });
  await expect(submit(ada, { resource, script: 'true' })).rejects.toThrow('No registered resource');
  expect(await run(server, { script: 'true' })).toMatchObject({ state: 'succeeded', resource: 'local' });
});
