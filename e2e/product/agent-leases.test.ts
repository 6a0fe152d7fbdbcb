// Claims and leases: whatever dies or is cut off, no job is lost, and none runs twice at once.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, test, vi } from 'vitest';
import { openScratch, startAgent, startProxy, stopAgents } from '../support/agent';
import { ended, logOf, reaches, run, stateOf, submit } from '../support/jobs';
import { type Client, cli, startServer, type TestServer } from '../support/server';

// They run together, so each one's time includes the work of all.
vi.setConfig({ testTimeout: 360_000 });

let server: TestServer;
beforeAll(async () => {
  server = await startServer();
});
afterAll(stopAgents);

const LEASE = ['--lease', '4s'];
const attemptsOf = (client: Client, id: string) => client.api.jobs.attempts.query({ id });
/** Of those that started. Under load, a claim with so short a lease may first come too late. */
const causesOf = async (client: Client, id: string) =>
  (await attemptsOf(client, id)).filter(({ startedAt }) => startedAt).map(({ outcome }) => outcome?.cause);

/** A job that keeps writing which process it is, until it is told to end. */
async function beating(client: Client, requirements: string) {
  const shared = openScratch();
  const script = `until [ -e ${shared}/end ]; do echo $$ >>${shared}/beats; sleep 0.2; done; echo done`;
  const id = await submit(client, { script, requirements });
  const beats = () => (existsSync(`${shared}/beats`) ? readFileSync(`${shared}/beats`, 'utf8').trim().split('\n') : []);
  /** The processes in the order in which they wrote. One that wrote again after another would appear twice. */
  const turns = () => beats().filter((pid, at, all) => pid !== all[at - 1]);
  await vi.waitUntil(() => turns().length, { timeout: 60_000 });
  await reaches(client, id, 'running');
  return { id, turns, end: () => writeFileSync(`${shared}/end`, '') };
}

function stateOfProcess(pid: string | undefined): string {
  try {
    return /\) (\S)/.exec(readFileSync(`/proc/${pid}/stat`, 'utf8'))![1]!;
  } catch {
    // It is gone, perhaps just now.
    return 'Z';
  }
}

const inGroup = (group: string, url = server.url, args = LEASE) =>
  startAgent({ by: server, url, args, policy: { attributes: { Group: group } } });

test.concurrent('a killed agent that comes back within the lease takes its job up again', async ({ expect }) => {
  const agent = await inGroup('back', server.url, []);
  const job = await beating(server, 'Group == "back"');
  await agent.stop('SIGKILL');
  await agent.start();
  job.end();
  expect(await ended(server, job.id)).toMatchObject({ state: 'succeeded', attemptCount: 1 });
  expect([await logOf(server, job.id), job.turns().length]).toEqual(['done\n', 1]);
});

test.concurrent("a dead agent's job is killed before it starts elsewhere, and a late report changes nothing", async ({
  expect,
}) => {
  const agent = await inGroup('dead');
  const job = await beating(server, 'Group == "dead"');
  await agent.stop('SIGKILL');
  const other = await inGroup('dead', server.url, []);
  await expect.poll(job.turns).toHaveLength(2);
  expect(stateOfProcess(job.turns()[0])).toBe('Z');
  expect((await server.api.resources.get.query({ name: agent.name })).state).toBe('stale');
  await agent.start();
  job.end();
  expect(await ended(server, job.id)).toMatchObject({ state: 'succeeded', resource: other.name });
  expect([await causesOf(server, job.id), job.turns().length]).toEqual([['lost', 'success'], 2]);
});

test.concurrent('an agent that is cut off keeps running, and reports later', async ({ expect }) => {
  const proxy = await startProxy(server.url);
  await inGroup('brief', proxy.url, []);
  const job = await beating(server, 'Group == "brief"');
  proxy.isCut = true;
  job.end();
  await expect.poll(() => stateOfProcess(job.turns()[0])).toBe('Z');
  proxy.isCut = false;
  expect(await ended(server, job.id)).toMatchObject({ state: 'succeeded', attemptCount: 1 });
});

test.concurrent('past the lease its job is stopped, and never goes on once it runs elsewhere', async ({ expect }) => {
  const proxy = await startProxy(server.url);
  await inGroup('cut', proxy.url);
  const job = await beating(server, 'Group == "cut"');
  proxy.isCut = true;
  const other = await inGroup('cut', server.url, []);
  await expect.poll(job.turns).toHaveLength(2);
  proxy.isCut = false;
  await expect.poll(() => stateOfProcess(job.turns()[0])).toBe('Z');
  job.end();
  expect(await ended(server, job.id)).toMatchObject({ state: 'succeeded', resource: other.name });
  expect([await causesOf(server, job.id), job.turns().length]).toEqual([['lost', 'success'], 2]);
});

test.concurrent('a server that is dead for longer than the lease costs the job nothing', async ({ expect }) => {
  const first = await startServer();
  const agent = await startAgent({ by: first, url: first.url, args: LEASE });
  const job = await beating(first, 'Kind == "agent"');
  await first.kill();
  await expect.poll(() => stateOfProcess(job.turns()[0])).toBe('T');
  // Longer than the server's margin and the guard's delay.
  await sleep(7000);
  const second = await startServer({ data: first.data, port: first.port });
  job.end();
  await ended(second, job.id);
  expect(await causesOf(second, job.id)).toEqual(['success']);
  expect([await logOf(second, job.id), job.turns().length]).toEqual(['done\n', 1]);
  await agent.stop();
});

test.concurrent('an agent that is stopped hands its job back, at no cost to its retries', async ({ expect }) => {
  const agent = await inGroup('stopped', server.url, []);
  const job = await beating(server, 'Group == "stopped"');
  expect(await agent.stop()).toBe(0);
  expect([await causesOf(server, job.id), stateOfProcess(job.turns()[0])]).toEqual([['preempted'], 'Z']);
  job.end();
  await agent.start();
  expect(await ended(server, job.id)).toMatchObject({ state: 'succeeded', attemptCount: 2 });
});

test.concurrent.for([
  ['forged', "is not the one in the machine's ad"],
  ['reused', "is not the one in the machine's ad"],
  ['stale', 'has expired'],
] as const)('a %s ticket is refused, and the job is queued again', async ([kind, reason], { expect }) => {
  const proxy = await startProxy(server.url);
  const agent = await inGroup(kind, proxy.url, kind === 'stale' ? ['--lease', '6s'] : []);
  const resource = agent.name;
  let spent: string | undefined;
  proxy.meddle = (orders) => {
    if (orders.claims.length) spent = orders.ticket;
  };
  await run(server, { resource, script: 'true' });
  // Under load, that job's first claim may have been refused too.
  const logged = agent.log.length;
  proxy.meddle = async (orders) => {
    if (!orders.claims.length || agent.log.includes('Refused', logged)) return;
    if (kind === 'stale') await sleep(4700);
    else orders.ticket = kind === 'reused' ? spent : 'f'.repeat(32);
  };
  const shared = openScratch();
  const job = await run(server, { resource, script: `echo ran >>${shared}/runs` });
  expect([job.state, readFileSync(`${shared}/runs`, 'utf8')]).toEqual(['succeeded', 'ran\n']);
  expect((await attemptsOf(server, job.id))[0]).toMatchObject({
    startedAt: null,
    outcome: { cause: 'withdrawn', message: expect.stringContaining(reason) },
  });
});

test.concurrent('a claim whose reply is lost is made again, and runs once', async ({ expect }) => {
  const proxy = await startProxy(server.url);
  const { name: resource } = await inGroup('lossy', proxy.url, []);
  let claims = 0;
  proxy.meddle = (orders) => {
    if (orders.claims.length && !claims++) throw new Error('lost');
  };
  expect(await run(server, { resource, script: 'true' })).toMatchObject({ state: 'succeeded', attemptCount: 1 });
  expect(claims).toBeGreaterThan(1);
});

test.concurrent('one that comes back with another work directory still finds its job', async ({ expect }) => {
  const agent = await inGroup('moved', server.url, []);
  const job = await beating(server, 'Group == "moved"');
  await agent.stop('SIGKILL');
  agent.workdir = openScratch();
  await agent.start();
  job.end();
  expect(await ended(server, job.id)).toMatchObject({ state: 'succeeded', attemptCount: 1 });
});

test.concurrent('an agent that fails at every start does not prolong the lease', async ({ expect }) => {
  const agent = await inGroup('failing');
  const job = await beating(server, 'Group == "failing"');
  await agent.stop('SIGKILL');
  writeFileSync(`${agent.directory}/gpus.json`, 'damaged');
  const restart = ['agent', '--dir', agent.directory, '--workdir', agent.workdir];
  while ((await stateOf(server, job.id)) === 'running') {
    const [{ status }] = await Promise.all([cli(restart), sleep(2000)]);
    expect(status).toBe(1);
  }
  const state = stateOfProcess(job.turns()[0]);
  job.end();
  expect(state).toBe('Z');
});
