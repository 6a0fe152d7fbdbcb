import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { chmodSync, existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { scratch, spawnCli, startServer, type TestServer } from '../support/server';
import { gate, jobFileOf, json, reaches, submit } from './support';

let server: TestServer;
beforeAll(async () => {
  server = await startServer();
});
afterAll(() => server.stop());

const read = (...path: string[]): string => readFileSync(join(...path), 'utf8');

test('inputs go in, and outputs and logs come back byte for byte', async () => {
  const noise = randomBytes(300_000);
  const elsewhere = scratch({ 'calib/flat.txt': 'flat\n' });
  const file = jobFileOf(
    {
      command: ['./run.sh'],
      inputs: ['run.sh', 'data/', '*.csv', join(elsewhere, 'calib')],
      outputs: ['out/*'],
    },
    {
      'run.sh': '#!/bin/sh\nmkdir out; cat *.csv calib/flat.txt >"out/a b"; cat data/deep/noise; echo warned >&2\n',
      'data/deep/noise': noise,
      'a.csv': 'a\n',
      'é $(x).csv': 'é\n',
    },
  );
  chmodSync(join(dirname(file), 'run.sh'), 0o755);
  const job = await json(server, 'submit', file, '--wait');
  expect(job).toMatchObject({ state: 'succeeded', exitCode: 0, resource: 'local' });
  expect(await json(server, 'status', job.id)).toEqual(job);
  expect((await server.cli(['logs', job.id])).bytes.equals(noise)).toBe(true);
  expect((await server.cli(['logs', job.id, '--stderr'])).stdout).toBe('warned\n');

  const into = join(scratch(), 'new');
  expect((await json(server, 'fetch', job.id, into)).files).toEqual(['out/a b']);
  expect(read(into, 'out/a b')).toBe('a\né\nflat\n');
});

test('a failure has its exit code, and cancels what comes after it', async () => {
  const { wait, open } = gate();
  const first = await submit(server, { script: `${wait}; exit 3` });
  const second = await submit(server, { script: 'true', after: [first] });
  open();
  const { status, stdout } = await server.cli(['wait', first, '--json']);
  expect([status, JSON.parse(stdout)]).toMatchObject([1, { state: 'failed', exitCode: 3 }]);
  await reaches(server, second, 'cancelled');
});

test('an array is fetched by index, and only its failures are retried', async () => {
  const script = `echo $GRIDBROKER_INDEX >n; [ $GRIDBROKER_INDEX != 2 ] || exit 1`;
  const id = await submit(server, { script, array: '1-3', outputs: ['n'] });
  expect((await server.cli(['wait', id])).stdout).toContain('failed (2 succeeded, 1 failed)');
  const into = scratch();
  await json(server, 'fetch', id, into);
  expect(['1', '2', '3'].map((index) => read(into, index, 'n'))).toEqual(['1\n', '2\n', '3\n']);

  expect(await json(server, 'retry', id, '--failed', '--memory', '64M')).toMatchObject({ count: 1 });
  await server.cli(['wait', id]);
  const jobs: { attemptCount: number }[] = await json(server, 'list', id);
  expect(jobs.map((job) => job.attemptCount)).toEqual([1, 2, 1]);
});

test('logs --follow shows output as it comes, and ends with the job', async () => {
  const { wait, open } = gate();
  const id = await submit(server, { script: `echo before; ${wait}; echo after` });
  const follower = spawnCli(['logs', id, '--follow', '--data', server.data]);
  let seen = '';
  follower.stdout.on('data', (chunk) => (seen += chunk));
  await expect.poll(() => seen).toBe('before\n');
  open();
  const [status] = await once(follower, 'close');
  expect([status, seen]).toEqual([0, 'before\nafter\n']);
});

test('jobs are held, released and cancelled', async () => {
  const { wait } = gate();
  const first = await submit(server, { script: wait });
  const second = await submit(server, { script: 'true', after: [first] });
  await json(server, 'hold', second);
  expect(await json(server, 'list', '--state', 'held')).toMatchObject([{ id: second }]);
  await json(server, 'release', second);
  await reaches(server, second, 'waiting');

  await reaches(server, first, 'running');
  expect((await server.cli(['wait', first, '--timeout', '1s'])).status).toBe(1);
  expect((await server.cli(['release', first])).status).toBe(1);
  await json(server, 'cancel', first);
  await reaches(server, first, 'cancelled');
});

test('a job that nothing could run is explained, and refused by --wait', async () => {
  const file = jobFileOf({ script: 'true', cpus: 100_000 });
  expect((await server.cli(['submit', file, '--wait'])).status).toBe(2);
  const { stdout, stderr } = await server.cli(['submit', file]);
  expect(stderr).toContain('Warning');
  expect((await server.cli(['why', stdout.trim()])).stdout).toMatch(/^local.* never .*100,?000/m);
  await json(server, 'cancel', stdout.trim());
});

test('the same key gives the same submission', async () => {
  const args = ['submit', jobFileOf({ script: 'true' }), '--key', 'nightly-1'];
  expect((await json(server, ...args)).id).toBe((await json(server, ...args)).id);
});

test('an unchanged Grid Engine array script runs', async () => {
  const cwd = scratch({ 'sweep.sh': '#!/bin/sh\r\n#$ -t 4-5\r\n#$ -l h_rt=60\r\necho task $SGE_TASK_ID\r\n' });
  const { id } = await json(server, 'submit', join(cwd, 'sweep.sh'), '--wait');
  expect((await server.cli(['logs', `${id}.5`])).stdout).toBe('task 5\n');
});

test('fetch does not follow links out of its directory', async () => {
  const script = 'mkdir sub; echo new | tee file >sub/file';
  const { id } = await json(server, 'submit', jobFileOf({ script, outputs: ['file', 'sub'] }), '--wait');
  const outside = scratch({ file: 'old\n' });
  const into = scratch();
  symlinkSync(join(outside, 'file'), join(into, 'file'));
  symlinkSync(outside, join(into, 'sub'));
  const { status, stderr } = await server.cli(['fetch', id, into]);
  expect([status, stderr]).toEqual([1, expect.stringContaining('sub is in the way')]);
  expect([read(outside, 'file'), read(into, 'file')]).toEqual(['old\n', 'new\n']);
});

test.each([
  ['command: [a\ncpus: 2', 'job.yaml:3: malformed YAML'],
  ['script: a\nmemroy: 1G', 'job.yaml:3: memroy: unknown key; did you mean "memory"?'],
  ['script: a\nmemory: lots', 'job.yaml:3: memory: "lots" is not a size'],
  ['script: a\noutputs: [../b]', 'job.yaml:3: outputs.0: "../b" leaves the job\'s directory'],
  ['  - absent\nscript: a', /job.yaml:3: inputs.1: .*absent: no such file/],
  ['  - "*.fits"\nscript: a', /job.yaml:3: inputs.1: no file in .* matches "\*.fits"/],
])('%j exits with 2 and stores nothing', async (rest, message) => {
  const inputs = rest.startsWith(' ') ? 'inputs:\n  - job.yaml\n' : 'inputs: [job.yaml]\n';
  const cwd = scratch({ 'job.yaml': inputs + rest });
  const files = join(server.data, 'files');
  const stored = async () => [
    (await server.api.jobs.list.query({})).rows[0]?.id,
    existsSync(files) && readdirSync(files, { recursive: true }).length,
  ];
  const before = await stored();
  const { status, stdout, stderr } = await server.cli(['submit', 'job.yaml'], { cwd });
  expect([status, stdout]).toEqual([2, '']);
  expect(stderr).toMatch(message);
  expect(await stored()).toEqual(before);
});

test.each([
  ['script: a\nmemory: lots', [], '-:2: memory: "lots" is not a size'],
  ['script: a', ['--time', '5'], '--time: '],
  ['script: a\nenv: text', ['--env', 'A=1'], '-:2: env: expected a mapping'],
  ['script: a\nneeds: &self [*self]', [], '-:2: malformed YAML: *self is part of itself'],
  ['---\n- script: a', [], '-: expected a mapping'],
])('%j %j, which has no inputs, is refused alike with and without a server', async (input, flags, message) => {
  for (const data of [server.data, scratch()]) {
    const { status, stderr } = await server.cli(['submit', '-', '--data', data, ...flags], { input });
    expect([status, stderr]).toEqual([2, expect.stringContaining(message)]);
  }
});

test('a job is named after its file, and fetch says why it brings nothing', async () => {
  const workdir = scratch();
  chmodSync(workdir, 0o755);
  for (const [job, message] of [
    [{ script: 'true' }, 'no file that its "outputs" name'],
    [{ script: 'true', workdir }, `stay on its resource, in ${workdir}`],
  ] as const) {
    const { id, name } = await json(server, 'submit', jobFileOf(job), '--wait');
    expect(name).toBe('job.json');
    const { status, stderr } = await server.cli(['fetch', id, scratch()]);
    expect([status, stderr]).toEqual([0, expect.stringContaining(message)]);
  }
});

test("the server's objections have their place in the file too", async () => {
  const { status, stderr } = await server.cli(['submit', '-'], { input: 'script: a\nafter: [999999]' });
  expect([status, stderr]).toEqual([2, expect.stringMatching(/^-:2: after/)]);
  expect((await server.cli(['status', '999999'])).status).toBe(2);
});
