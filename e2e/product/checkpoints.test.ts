import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { startAgent, stopAgents } from '../support/agent';
import { asLongAs, CONFIRM, counter, setRules, UNTIL_RESUMED } from '../support/counter';
import { causesOf, download, ended, logOf, outputsOf, reaches, submit } from '../support/jobs';
import { scratch, startServer, type TestServer } from '../support/server';
import { gate, json } from './support';

const place = (name: string, cpus: number) => ({ file: { name, kind: 'local', cpus } });
const until = (check: () => unknown) => vi.waitUntil(check, { timeout: 60_000, interval: 200 });
const speaks = (server: TestServer, id: string) => until(() => logOf(server, id));

async function expectUnbroken(server: TestServer, id: string, causes: string[]): Promise<void> {
  expect(await ended(server, id)).toMatchObject({ state: 'succeeded' });
  expect(await causesOf(server, id)).toEqual(causes);
  const log = await logOf(server, id);
  expect([log, await outputsOf(server, id)]).toEqual([asLongAs(log), { 'numbers.txt': log }]);
}

afterAll(stopAgents);

describe.concurrent('one server', () => {
  let server: TestServer;
  beforeAll(async () => {
    server = await startServer();
    for (const [name, cpus] of Object.entries({ wide: 16, narrow: 1, old: 1, serviced: 1 })) {
      await server.api.resources.add.mutate(place(name, cpus));
    }
    await setRules(server, [
      { name: 'park', when: 'JobName == "park" && Attempt == 1 && CpuTime > 0.05', action: 'hold' },
      { name: 'stop', when: 'JobName == "park" && !CanCheckpoint && WallTime > 1', action: 'cancel' },
      { name: 'again', when: 'JobName == "again" && Attempt == 1 && CpuTime > 0.05', action: 'requeue' },
      { name: 'nap', when: 'JobName == "nap" && WallTime < 6', action: 'suspend' },
    ]);
  });

  test('a migrated job is followed as one log, and its checkpoint is freed at the end', async () => {
    const id = await submit(server, { ...counter(UNTIL_RESUMED, CONFIRM), resource: 'wide' });
    await speaks(server, id);
    const following = server.cli(['logs', id, '--follow']);
    await json(server, 'migrate', id);
    await expectUnbroken(server, id, ['wide: checkpointed', 'wide: success']);
    expect((await following).stdout).toBe(await logOf(server, id));
    expect(await server.api.jobs.checkpoint.query({ id })).toBeNull();
  });

  test('a rule holds a job with a checkpoint, and passes over one without', async () => {
    const id = await submit(server, { ...counter(UNTIL_RESUMED), name: 'park', resource: 'wide' });
    const plain = await submit(server, { script: 'while sleep 0.01; do :; done', name: 'park', resource: 'wide' });
    await reaches(server, id, 'held');
    expect(await logOf(server, id)).toMatch(/^1\n/);
    const { url, hash } = (await server.api.jobs.checkpoint.query({ id }))!;
    expect(await download(server, url)).toContain('./state');
    await server.api.jobs.release.mutate({ ids: [id] });
    await expectUnbroken(server, id, ['wide: checkpointed', 'wide: success']);
    await until(() => !existsSync(join(server.data, 'files', hash.slice(0, 2), hash)));
    expect(await ended(server, plain)).toMatchObject({ reason: 'Cancelled by the rule "stop".', attemptCount: 1 });
  });

  test('a rule requeues a job, which goes on from its checkpoint', async () => {
    const id = await submit(server, { ...counter(UNTIL_RESUMED), name: 'again', resource: 'wide' });
    await expectUnbroken(server, id, ['wide: checkpointed', 'wide: success']);
    const [first] = await server.api.jobs.attempts.query({ id });
    expect(first.outcome.message).toContain('Requeued by the rule "again"');
  });

  test('a rule suspends a job while its condition holds', async () => {
    const { wait, open } = gate();
    const id = await submit(server, { script: wait, name: 'nap', resource: 'wide' });
    await reaches(server, id, 'suspended');
    open();
    expect(await ended(server, id)).toMatchObject({ state: 'succeeded', attemptCount: 1 });
  });

  const inMinutes = (minutes: number) => new Date(Date.now() + minutes * 60_000).toISOString();
  const maintenance = [{ name: 'disks', resource: 'serviced', from: inMinutes(10), to: inMinutes(60) }];

  test.each([
    ['old', ['resource', 'drain', 'old']],
    ['serviced', ['config', 'import', join(scratch({ 'c.json': JSON.stringify({ maintenance }) }), 'c.json')]],
  ])('a job moves off the closing resource %s', async (name, command) => {
    const rank = `Resource == "${name}"`;
    const id = await submit(server, { ...counter(UNTIL_RESUMED), requirements: `${rank} || Resource == "wide"`, rank });
    await speaks(server, id);
    await json(server, ...command);
    await expectUnbroken(server, id, [`${name}: checkpointed`, 'wide: success']);
  });

  test('a job of higher priority pre-empts only jobs that allow it', async () => {
    const urgent = { script: 'true', resource: 'narrow', priority: 10 };
    const saving = await submit(server, { ...counter(UNTIL_RESUMED), resource: 'narrow' });
    await speaks(server, saving);
    await ended(server, await submit(server, urgent));
    await expectUnbroken(server, saving, ['narrow: checkpointed', 'narrow: success']);

    for (const rerun of [true, undefined]) {
      const { wait, open } = gate();
      const id = await submit(server, { script: `echo up; ${wait}`, resource: 'narrow', rerun });
      await speaks(server, id);
      const other = await submit(server, urgent);
      if (rerun) await ended(server, other);
      else await until(async () => (await server.api.jobs.status.query({ id: other })).reason);
      open();
      await Promise.all([ended(server, id), ended(server, other)]);
      expect(await causesOf(server, id)).toEqual([...(rerun ? ['narrow: preempted'] : []), 'narrow: success']);
    }
  });

  test("a job is suspended on an agent, and its owner's eviction moves it", async () => {
    const agent = await startAgent({ by: server, url: server.url, args: ['--name', 'desk'] });
    const job = counter(UNTIL_RESUMED, CONFIRM);
    const id = await submit(server, {
      ...job,
      checkpoint: { ...job.checkpoint!, interval: '1s' },
      requirements: 'Resource == "desk" || Resource == "wide"',
      rank: 'Resource == "desk"',
    });
    expect(await until(() => server.api.jobs.checkpoint.query({ id }))).toMatchObject({ resource: 'desk' });
    await json(server, 'suspend', id);
    await reaches(server, id, 'suspended');
    await json(server, 'resume', id);
    await reaches(server, id, 'running');
    agent.setPolicy({ start: 'false', evict: 'true' });
    await expectUnbroken(server, id, ['desk: checkpointed', 'wide: success']);
  });

  test('a job that a command makes save and exit is started again in place', async () => {
    const command = 'kill -USR1 $GRIDBROKER_PID; until [ -s state ]; do sleep 0.05; done; sleep 1';
    const checkpoint = { command, files: 'state', interval: '2s' };
    const id = await submit(server, { ...counter(UNTIL_RESUMED), checkpoint, resource: 'wide' });
    await expectUnbroken(server, id, ['wide: success']);
  });

  test('a retry goes on from the checkpoint that an interval brought home', async () => {
    const job = counter(UNTIL_RESUMED, CONFIRM);
    const id = await submit(server, { ...job, checkpoint: { ...job.checkpoint!, interval: '1s' }, resource: 'wide' });
    expect(await until(() => server.api.jobs.checkpoint.query({ id }))).toMatchObject({ attempt: 1, resource: 'wide' });
    await server.api.jobs.cancel.mutate({ ids: [id] });
    await ended(server, id);
    await server.api.jobs.retry.mutate({ ids: [id] });
    await expectUnbroken(server, id, ['wide: cancelled', 'wide: success']);
  });
});

test('a suspension and a migration outlive the server', async () => {
  let server = await startServer();
  const restart = async (): Promise<void> => {
    await server.stop();
    server = await startServer({ data: server.data });
  };
  const { wait, open } = gate();
  const id = await submit(server, counter(UNTIL_RESUMED, `${wait}; exit 0`));
  await speaks(server, id);
  await json(server, 'suspend', id);
  await restart();
  await reaches(server, id, 'suspended');
  await json(server, 'resume', id);
  await reaches(server, id, 'running');
  await json(server, 'migrate', id);
  await restart();
  open();
  await expectUnbroken(server, id, ['local: checkpointed', 'local: success']);
});
