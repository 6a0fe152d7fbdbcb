// A server whose data directory is a small file system. Needs root, to mount it.
import { execFileSync, spawnSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { MiB } from '../../server/model/units';
import { gate, jobFileOf } from '../product/support';
import { startAgent, stopAgents } from '../support/agent';
import { healthOf } from '../support/health';
import { ended, outputsOf, reaches, run, submit } from '../support/jobs';
import { scratch, spawnCli, startServer } from '../support/server';

test('transfers pause below the reserve, a full disk loses nothing, and both heal', async () => {
  const disk = scratch();
  execFileSync('mount', ['-t', 'tmpfs', '-o', 'size=64m', 'tmpfs', disk]);
  onTestFinished(async () => {
    await stopAgents();
    execFileSync('umount', ['--lazy', disk]);
  });
  const server = await startServer({ data: join(disk, 'data'), env: { GRIDBROKER_DISK_RESERVE: '24M' } });
  const agent = await startAgent({ by: server, url: server.url });
  const status = (id: string) => server.api.jobs.status.query({ id });

  execFileSync('fallocate', ['-l', '42M', join(disk, 'filler')]);
  await expect.poll(() => healthOf(server)).toMatchObject({ status: 200, disk: 'low' });
  const writing = { script: 'seq 300000 >out', outputs: 'out' };
  const waiting = await Promise.all(['local', agent.name].map((resource) => submit(server, { ...writing, resource })));
  await expect.poll(async () => (await status(waiting[0]!)).reason).toContain('low on disk space');
  await expect.poll(() => agent.log).toContain('low on disk space');
  const file = jobFileOf({ script: 'test -s in', inputs: 'in' }, { in: randomBytes(4 * MiB) });
  const uploader = spawnCli(['submit', file, '--wait', '--data', server.data]);
  const uploaded = once(uploader, 'close');
  let told = '';
  uploader.stderr.on('data', (chunk) => (told += chunk));
  await expect.poll(() => told).toContain('low on disk space');
  expect((await run(server, { script: 'true', resource: 'local' })).state).toBe('succeeded');

  rmSync(join(disk, 'filler'));
  expect((await uploaded)[0], told).toBe(0);
  for (const id of waiting) {
    expect(await ended(server, id)).toMatchObject({ state: 'succeeded', attemptCount: 1 });
    expect((await outputsOf(server, id)).out).toMatch(/\n300000\n$/);
  }

  // Something else takes the reserve too.
  const { wait, open } = gate();
  const running = await submit(server, { script: `${wait}; echo kept >out`, outputs: 'out', resource: 'local' });
  await reaches(server, running, 'running');
  spawnSync('dd', ['if=/dev/zero', `of=${join(disk, 'filler')}`, 'bs=4k']);
  const accepted = [running];
  const submitLarge = async () => accepted.push(await submit(server, { script: `true # ${'x'.repeat(90_000)}` }));
  await expect.poll(() => submitLarge().catch(String)).toEqual(expect.stringContaining('disk is full'));
  open();
  await expect.poll(() => server.log()).toContain('disk is full');
  rmSync(join(disk, 'filler'));
  for (const id of accepted) expect((await ended(server, id)).state).toBe('succeeded');
  expect([(await status(running)).attemptCount, await outputsOf(server, running)]).toEqual([1, { out: 'kept\n' }]);
  await stopAgents();
  await server.stop();
});
