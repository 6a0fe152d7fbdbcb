// The owner's policy, and what other users' jobs can see. Needs root, bubblewrap and keyutils.
import { readdirSync, readFileSync, utimesSync } from 'node:fs';
import { afterAll, beforeAll, test } from 'vitest';
import { openScratch, startAgent, startProxy, stopAgents } from '../support/agent';
import { ended, logOf, outputsOf, reaches, run, stateOf, submit } from '../support/jobs';
import { scratch, startServer, type TestServer, type TestUser } from '../support/server';

let server: TestServer;
let ada: TestUser;
let bob: TestUser;
beforeAll(async () => {
  server = await startServer();
  [ada, bob] = [await server.addUser('Ada'), await server.addUser('Bob')];
});
afterAll(stopAgents);

const shared = (policy: object, more: Partial<Parameters<typeof startAgent>[0]> = {}) =>
  startAgent({ by: server, url: server.url, terms: { sharing: 'everyone' }, policy, ...more });
const outcomesOf = async (id: string) => (await server.api.jobs.attempts.query({ id })).map(({ outcome }) => outcome);
const why = async (id: string) => JSON.stringify(await server.api.jobs.why.query({ id }));
const today = (offset: number) => ['Sun', 'Mon', 'Tue', 'Wed', 'Thu', 'Fri', 'Sat'][(new Date().getDay() + offset) % 7];

test.concurrent('an untrusted user is not matched, and is refused even if the server insists', async ({ expect }) => {
  const proxy = await startProxy(server.url);
  const { name: resource } = await shared({ untrusted: 'BOB@example.org' }, { url: proxy.url });
  await expect(submit(bob, { resource, script: 'true' })).rejects.toThrow(/bob@example.org/);
  let claims = 0;
  proxy.meddle = ({ claims: [claim] }) => {
    if (claim && !claims++) claim.user = bob;
  };
  const { id } = await run(ada, { resource, script: 'true' });
  expect(await outcomesOf(id)).toMatchObject([
    { cause: 'withdrawn', message: expect.stringContaining("does not take this user's jobs") },
    { cause: 'success' },
  ]);
});

test.concurrent("sharing a machine on the server does not override its owner's default", async ({ expect }) => {
  const { name } = await startAgent({ by: server, url: server.url });
  const { logins } = await server.api.resources.get.query({ name });
  await server.api.logins.share.mutate({ id: logins[0]!.id, sharing: 'everyone' });
  await expect(submit(ada, { resource: name, script: 'true' })).rejects.toThrow(/OwnerId/);
});

test.concurrent('a job waits through closed hours, and is evicted when they come again', async ({ expect }) => {
  const agent = await shared({ hours: today(3) });
  const id = await submit(ada, { resource: agent.name, script: 'sleep 200' });
  await expect.poll(() => why(id)).toContain('outside the hours');
  expect(await outcomesOf(id)).toEqual([]);
  agent.setPolicy({ hours: `${today(0)}-${today(1)}` });
  await reaches(server, id, 'running');
  agent.setPolicy({ hours: today(3) });
  await reaches(server, id, 'queued');
  expect(await outcomesOf(id)).toMatchObject([{ cause: 'preempted', message: expect.stringContaining('Evicted') }]);
});

test.concurrent('a returning owner suspends a job, which resumes if they go and is evicted if they stay', async ({
  expect,
}) => {
  const keyboard = `${scratch({ keyboard: '' })}/keyboard`;
  const lastUsed = (secondsAgo: number) =>
    utimesSync(keyboard, Date.now() / 1000 - secondsAgo, Date.now() / 1000 - secondsAgo);
  const policy = { idle: '1m', activity: keyboard };
  const agent = await shared(policy);
  const id = await submit(ada, { resource: agent.name, script: 'while echo beat; do sleep 0.05; done' });
  await expect.poll(() => why(id)).toContain('Its owner is using it');
  lastUsed(100);
  await reaches(server, id, 'running');

  lastUsed(0);
  await reaches(server, id, 'suspended');
  const grows = async () => {
    const before = await logOf(server, id);
    await run(server, { resource: 'local', script: 'sleep 0.3' });
    return (await logOf(server, id)) !== before;
  };
  await expect.poll(grows).toBe(false);
  lastUsed(100);
  await expect.poll(grows).toBe(true);
  expect(await stateOf(server, id)).toBe('running');

  agent.setPolicy({ ...policy, evictAfter: '1s' });
  lastUsed(0);
  await reaches(server, id, 'queued');
  expect(await outcomesOf(id)).toMatchObject([{ cause: 'preempted' }]);
});

test.concurrent('a machine that prefers a user gets their job', async ({ expect }) => {
  const attributes = { Lab: 'optics' };
  const agents = await Promise.all([bob, ada].map(({ email }) => shared({ attributes, prefer: email })));
  const job = { script: 'true', requirements: 'Lab == "optics"' };
  expect([(await run(bob, job)).resource, (await run(ada, job)).resource]).toEqual(agents.map(({ name }) => name));
});

test.concurrent.for([
  ['a sandbox', {}],
  ['a sandbox under a named account', { account: 'griduser2' }],
] as const)("in %s a job reads neither the owner's files nor another user's", async ([, policy], { expect }) => {
  const home = openScratch({ diary: 'secret' });
  const agent = await shared({ ...policy, cpus: 2 }, { env: { HOME: home } });
  const resource = agent.name;
  const cwd = scratch({
    input: 'secret',
    'job.yaml': `{script: "cp input kept; echo ready; sleep 3", inputs: input, resource: ${resource}}`,
  });
  const first = JSON.parse((await ada.cli(['submit', 'job.yaml', '--json'], { cwd })).stdout).id;
  await expect.poll(() => logOf(server, first)).toBe('ready\n');

  const script = `cat ${home}/diary ${agent.directory}/identity.json; grep -rhx secret ${agent.workdir}
ln -s ${home}/diary link; echo own >own; echo end`;
  const { id, state } = await run(bob, { resource, script, outputs: '*' });
  expect([state, await logOf(server, id), await outputsOf(server, id)]).toEqual([
    'succeeded',
    'end\n',
    { own: 'own\n' },
  ]);
  expect(readFileSync(`${home}/diary`, 'utf8')).toBe('secret');
  expect((await ended(server, first)).state).toBe('succeeded');
});

test.concurrent("under an account, a job leaves neither a process nor a file for the next user's turn", async ({
  expect,
}) => {
  const { name: resource, workdir } = await shared({ account: 'griduser2' });
  const outside = openScratch();
  // Lowering the limit on file locks sheds the mark by which the executor knows a job's processes.
  const script = `mkdir -p ${outside}; echo left >${outside}/note; ulimit -x 5
for n in $(seq 50); do grep -rhx secret ${workdir} >>${outside}/seen; sleep 0.2; done &>/dev/null &`;
  expect((await run(ada, { resource, script: `#!/bin/bash\n${script}` })).state).toBe('succeeded');
  const next = `echo secret >own; sleep 1; cat ${outside}/note ${outside}/seen; echo end`;
  expect(await logOf(server, (await run(bob, { resource, script: next })).id)).toBe('end\n');
  expect(readdirSync(outside)).toEqual([]);
});

test.concurrent('an account without the sandbox serves only the owner', async ({ expect }) => {
  const policy = { account: 'griduser2', sandbox: false };
  await expect(shared(policy)).rejects.toThrow("other users' jobs need the sandbox");
  const { name: resource } = await shared({ ...policy, trusted: [] });
  expect(await logOf(server, (await run(server, { resource, script: 'id -un' })).id)).toBe('griduser2\n');
  await expect(submit(ada, { resource, script: 'true' })).rejects.toThrow(/OwnerId/);
});

test.concurrent.for([
  ['are closed to a job in a sandbox', {}, 'end\n'],
  ["stay open to the owner's job without one", { trusted: [] }, 'secret\nlisted\nadded\nend\n'],
] as const)("the keys of the owner's session %s", async ([, policy, log], { expect }) => {
  // The key is the jobs' account's, as it is when the owner runs the agent without root.
  const addKey = 'keyctl chown "$(keyctl add user diary secret @s)" "$(id -u nobody)"';
  const under = ['keyctl', 'session', '-', 'sh', '-c', `${addKey} && exec "$@"`, 'sh'];
  const { name: resource } = await shared(policy, { under });
  const script = `keyctl print "$(keyctl request user diary)"; grep -q diary /proc/keys && echo listed
keyctl add user note text @s >&2 && echo added; echo end`;
  expect(await logOf(server, (await run(server, { resource, script })).id)).toBe(log);
});

test.concurrent('a job in a sandbox gets its period of grace, and is held to its time', async ({ expect }) => {
  const { name: resource } = await shared({});
  const job = await run(ada, {
    resource,
    script: "trap 'sleep 0.3; echo saved; exit' TERM; sleep 200 & wait",
    time: '2s',
  });
  expect([job.cause, await logOf(server, job.id)]).toEqual(['walltime', 'saved\n']);
});
