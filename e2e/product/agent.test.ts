// Joining, running jobs, and what an agent's credential reaches.
import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, test } from 'vitest';
import { openScratch, startAgent, stopAgents, TestAgent } from '../support/agent';
import { causesOf, download, ended, logOf, outputsOf, reaches, run, submit } from '../support/jobs';
import { cli, scratch, startServer, type TestServer, type TestUser } from '../support/server';

let server: TestServer;
let ada: TestUser;
beforeAll(async () => {
  server = await startServer();
  ada = await server.addUser('Ada');
});
afterAll(stopAgents);

const agentWith = (more: Partial<Parameters<typeof startAgent>[0]> = {}) =>
  startAgent({ by: server, url: server.url, ...more });
const names = async () => (await server.api.resources.list.query()).map(({ name }) => name);

test.concurrent("the printed line joins one machine, once, which takes only its owner's jobs", async ({ expect }) => {
  const { stdout: line } = await ada.cli(['agent', 'token', '--name', 'desk']);
  const [, token, url] = /^GRIDBROKER_JOIN=(\S+) gridbroker agent --server (\S+)\n$/.exec(line)!;
  const agent = await new TestAgent({ by: ada, url: url!, args: ['--cpus', '3', '--memory', '1G'] }).start(token);
  expect(readFileSync(`/proc/${agent.pid}/cmdline`, 'utf8')).not.toContain(token);
  expect(await ada.api.resources.get.query({ name: 'desk' })).toMatchObject({
    kind: 'agent',
    state: 'ready',
    nodes: [{ cpus: 3, memoryBytes: 2 ** 30 }],
    partitions: [{ attributes: { OpSys: 'LINUX', KeyboardIdle: expect.any(Number), ClockMin: expect.any(Number) } }],
  });
  const job = await run(ada, { script: 'env' });
  expect(job).toMatchObject({ state: 'succeeded', resource: 'desk' });
  expect(await logOf(server, job.id)).not.toMatch(/gb[ja]_/);
  await expect(submit(server, { script: 'true', resource: 'desk' })).rejects.toThrow(/no login/);
  await expect(new TestAgent({ by: ada, url: url! }).start(token)).rejects.toThrow('unknown, used or expired');

  expect(await agent.stop()).toBe(0);
  expect((await ada.api.resources.get.query({ name: 'desk' })).state).toBe('stale');
  expect((await agent.start(token)).name).toBe('desk');
});

test.concurrent('a token expires, can be revoked, and serves others only if an admin made it', async ({ expect }) => {
  const old = await ada.api.agents.createToken.mutate({ expires: '1s' });
  const revoked = await ada.api.agents.createToken.mutate({});
  expect((await ada.cli(['agent', 'revoke', `${revoked.id}`])).status).toBe(0);
  await expect.poll(async () => (await ada.api.agents.tokens.query()).map(({ id }) => id)).not.toContain(old.id);
  for (const { token } of [old, revoked]) {
    const args = ['agent', '--server', server.url, '--dir', scratch(), '--token-file', '-'];
    expect(await cli(args, { input: `${token}\r\n` })).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('expired'),
    });
  }
  await expect(ada.api.agents.createToken.mutate({ sharing: 'everyone' })).rejects.toThrow('Only an admin');
});

test.concurrent('logs are live, and long logs, short logs and outputs are all stored', async ({ expect }) => {
  const [{ name: resource }, shared] = [await agentWith(), openScratch()];
  const script = `seq 100000 | tee long; echo short | tee short >&2; until [ -e ${shared}/go ]; do sleep 0.05; done`;
  const id = await submit(server, { resource, script, outputs: ['long', 'short'] });
  await expect.poll(() => logOf(server, id, 'stderr')).toBe('short\n');
  await run(server, { resource: 'local', script: `touch ${shared}/go` });
  expect(await ended(server, id)).toMatchObject({ state: 'succeeded' });
  const long = `${Array.from({ length: 100_000 }, (_, at) => at + 1).join('\n')}\n`;
  expect(await outputsOf(server, id)).toEqual({ long, short: 'short\n' });
  expect(await logOf(server, id)).toBe(long);
  expect(await download(server, `/api/jobs/${id}/logs/stderr?offset=1&length=3`)).toBe('hor');
  const folder = scratch();
  await server.cli(['fetch', id, folder, '--logs']);
  expect(readFileSync(join(folder, `${id}.stderr`), 'utf8')).toBe('short\n');
  expect(await run(server, { resource, script: 'true', outputs: 'absent' })).toMatchObject({ cause: 'missingOutput' });
});

test.concurrent('jobs that run together have GPUs of their own, and memory is enforced', async ({ expect }) => {
  const gpus = ['GPU-a', 'GPU-b', 'GPU-c'].map((id) => ({ id, type: 'a100' }));
  const [{ name: resource }, shared] = [await agentWith({ policy: { cpus: 4, gpus } }), openScratch()];
  const script = `echo "$CUDA_VISIBLE_DEVICES"; touch ${shared}/$$; until [ $(ls ${shared} | wc -l) = 3 ]; do sleep 0.05; done`;
  const env = { CUDA_VISIBLE_DEVICES: 'GPU-a' };
  const jobs = await Promise.all([1, 'a100:2', 0].map((gpus) => run(server, { resource, script, gpus, env })));
  const given = await Promise.all(jobs.map(async ({ id }) => (await logOf(server, id)).match(/GPU-./g) ?? []));
  expect(given.map(({ length }) => length)).toEqual([1, 2, 0]);
  expect(given.flat().sort()).toEqual(['GPU-a', 'GPU-b', 'GPU-c']);
  expect(
    await run(server, { resource, script: 'head -c 200m /dev/zero | tail | sleep 60', memory: '50M' }),
  ).toMatchObject({
    cause: 'memory',
  });
});

test.concurrent('short jobs each run once, never more at a time than there are slots, and leave no files', async ({
  expect,
}) => {
  const [agent, shared] = [await agentWith({ args: ['--cpus', '2'] }), openScratch()];
  const script = `echo "+ $GRIDBROKER_INDEX" >>${shared}/log; echo - >>${shared}/log`;
  expect(await run(server, { resource: agent.name, script, array: '1-200' })).toMatchObject({
    counts: { succeeded: 200 },
  });
  const lines = readFileSync(`${shared}/log`, 'utf8').trim().split('\n');
  expect([lines.length, new Set(lines).size]).toEqual([400, 201]);
  let atOnce = 0;
  for (const line of lines) {
    atOnce += line === '-' ? -1 : 1;
    expect(atOnce).toBeLessThanOrEqual(2);
  }
  await expect
    .poll(() => readdirSync(agent.workdir, { recursive: true }).filter((path) => path.includes('runs/')))
    .toEqual([]);
});

test.concurrent("a credential reaches only the agent's own attempts", async ({ expect }) => {
  const [mine, other] = [await agentWith(), await agentWith()];
  const cwd = scratch({
    secret: 'private',
    'job.yaml': `{script: sleep 200, inputs: secret, resource: ${other.name}}`,
  });
  const { id } = JSON.parse((await server.cli(['submit', 'job.yaml', '--json'], { cwd })).stdout);
  await reaches(server, id, 'running');
  await mine.stop();
  const attempt = (await server.api.jobs.attempts.query({ id }))[0]!.id;
  const hash = createHash('sha256').update('private').digest('hex');
  const call = (agent: TestAgent, path: string, body: object) => {
    const { credential } = JSON.parse(readFileSync(join(agent.directory, 'identity.json'), 'utf8'));
    const headers = { authorization: `Bearer ${credential}`, 'content-type': 'application/json' };
    return fetch(`${server.url}/api/${path}`, { method: 'POST', headers, body: JSON.stringify(body) });
  };
  expect(await (await call(other, 'agent/inputs', { attempt, hashes: [hash] })).text()).toContain('private');
  expect((await call(mine, 'agent/inputs', { attempt, hashes: [hash] })).status).toBe(403);
  expect((await call(mine, 'agent/files', {})).status).toBe(403);
  expect((await call(mine, 'trpc/jobs.list', {})).status).toBe(401);

  const empty = {
    sequence: 0,
    now: Date.now(),
    ticket: 't',
    backlog: 0,
    held: [],
    reports: [],
    answers: [],
    answering: [],
    waits: false,
  };
  const { session } = (await (await call(mine, 'agent/sync', empty)).json()) as { session: string };
  const report = { id: attempt, startedAt: 1, exit: { at: 2, code: 0 }, logs: {}, outputs: [], unmatched: [] };
  const stolen = { ...report, outputs: [{ path: 'x', hash, size: 7, executable: false, receipt: hash }] };
  expect((await call(mine, 'agent/sync', { ...empty, session, reports: [stolen] })).status).toBe(403);
  expect((await call(mine, 'agent/sync', { ...empty, session, reports: [report] })).status).toBe(200);
  expect(await causesOf(server, id)).toEqual([`${other.name}: undefined`]);

  await server.api.resources.remove.mutate({ name: other.name, abandon: true });
  expect(await other.exited).toBe(2);
});

test.concurrent('a transient agent leaves the registry when it is idle, out of time, or dead', async ({ expect }) => {
  const ways = [
    ['--exit-idle', '1s'],
    ['--for', '1s'],
    ['--lease', '4s'],
  ];
  const [idle, timed, dead] = await Promise.all(ways.map((way) => agentWith({ args: ['--transient', ...way] })));
  await dead!.stop('SIGKILL');
  expect(await Promise.all([idle!.exited, timed!.exited])).toEqual([0, 0]);
  expect(await names()).not.toContain(idle!.name);
  expect(await names()).not.toContain(timed!.name);
  await expect.poll(names).not.toContain(dead!.name);
});

test.concurrent('install joins, and writes a unit that holds no token', async ({ expect }) => {
  const { token } = await server.api.agents.createToken.mutate({ name: 'served' });
  const [units, agent] = [scratch(), new TestAgent({ by: server, url: server.url })];
  const args = ['--server', server.url, '--dir', agent.directory, '--workdir', agent.workdir, '--preset', 'when-idle'];
  const { status } = await cli(['agent', 'install', ...args, '--unit-dir', units], { env: { GRIDBROKER_JOIN: token } });
  const unit = readFileSync(join(units, 'gridbroker-agent.service'), 'utf8');
  expect([status, unit.includes(token)]).toEqual([0, false]);
  expect(unit).toContain(
    `"agent" "--dir" "${agent.directory}" "--workdir" "${agent.workdir}" "--preset" "when-idle"\n`,
  );
  expect((await agent.start()).name).toBe('served');
});

test.concurrent('a slip in the policy is named, and does not spend the token', async ({ expect }) => {
  const { token } = await server.api.agents.createToken.mutate({});
  const agent = new TestAgent({ by: server, url: server.url });
  agent.setPolicy({ hours: 'Mon-Fry', idel: '5m' });
  await expect(agent.start(token)).rejects.toThrow(/policy.yaml.*"fry" is not a day.*did you mean "idle"/s);
  agent.setPolicy({});
  await agent.start(token);
});
