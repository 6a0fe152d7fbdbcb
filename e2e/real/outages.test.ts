// What breaks between the broker and a cluster, and must heal by itself.
import { randomBytes } from 'node:crypto';
import { chmodSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { beforeAll, expect, test } from 'vitest';
import { ended, outputsOf, reaches, run, submit } from '../support/jobs';
import { relayTo } from '../support/relay';
import { scratch, startServer, type TestServer } from '../support/server';
import { runAsResource, SETUP, SSH, sshResource } from '../support/testbed';

const BYTES = 2_000_000;

let server: TestServer;
beforeAll(async () => {
  server = await startServer();
});

const resourceOf = (name: string) => server.api.resources.get.query({ name });

test('a connection cut amid the inputs, and again amid the outputs, loses nothing and runs the job once', async () => {
  const relay = await relayTo(SSH.port);
  const text = randomBytes(BYTES / 2).toString('hex');
  const folder = scratch({ known_hosts: relay.hostKey, data: text, runs: '' });
  for (const path of ['.', 'runs']) chmodSync(`${folder}/${path}`, 0o777);
  const file = sshResource('slurm');
  const ssh = { ...file.ssh, port: relay.port, knownHostsFile: `${folder}/known_hosts` };
  await server.api.resources.add.mutate({ file: { ...file, ssh, interval: '1s' } });
  const script = `echo >>${folder}/runs; cp data copy`;
  writeFileSync(`${folder}/job.json`, JSON.stringify({ script, inputs: 'data', outputs: 'copy', resource: file.name }));

  const cuts = [relay.dropAfter(BYTES / 4, 'sent'), relay.dropAfter(BYTES / 4, 'received')];
  const { id } = JSON.parse((await server.cli(['submit', `${folder}/job.json`, '--json'])).stdout);
  expect(await ended(server, id)).toMatchObject({ state: 'succeeded' });
  await Promise.all(cuts);
  expect(await server.api.jobs.attempts.query({ id })).toMatchObject([
    { outcome: { cause: 'withdrawn', message: expect.stringContaining('Its inputs could not be sent') } },
    { outcome: { cause: 'success' } },
  ]);
  expect(relay.connections()).toBeGreaterThanOrEqual(3);
  expect(readFileSync(`${folder}/runs`, 'utf8')).toBe('\n');
  expect((await outputsOf(server, id)).copy === text).toBe(true);
});

test('while qstat hangs its resource is stale and its job is left alone, and both recover', async () => {
  const folder = scratch();
  chmodSync(folder, 0o777);
  const hanging = `qstat() { [ ! -e ${folder}/hang ] || sleep 600; command qstat "$@"; }`;
  const file = { ...runAsResource('sge'), setup: [SETUP.sge, hanging], interval: '1s', timeout: '5s' };
  await server.api.resources.add.mutate({ file });
  const script = `until [ -e ${folder}/open ] || [ ! -d ${folder} ]; do sleep 0.2; done; exit 3`;
  const id = await submit(server, { script, resource: 'sge' });
  await reaches(server, id, 'running');

  writeFileSync(`${folder}/hang`, '');
  await expect
    .poll(() => resourceOf('sge'))
    .toMatchObject({ state: 'stale', logins: [{ message: expect.stringContaining('no answer within 5 s') }] });
  expect(await run(server, { script: 'true', resource: 'local' })).toMatchObject({ state: 'succeeded' });
  await reaches(server, id, 'running');
  writeFileSync(`${folder}/open`, '');
  rmSync(`${folder}/hang`);
  expect(await ended(server, id)).toMatchObject({ state: 'failed', exitCode: 3 });
  expect((await server.api.jobs.attempts.query({ id })).filter(({ startedAt }) => startedAt)).toHaveLength(1);
  await expect.poll(() => resourceOf('sge')).toMatchObject({ state: 'ready' });
});
