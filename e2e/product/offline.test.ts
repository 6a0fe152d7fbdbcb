import { expect, test } from 'vitest';
import { cli, scratch } from '../support/server';

const cwd = scratch({
  'job.yaml': 'name: fit\ncommand: [echo, a b]\ncpus: 4\nmemory: 8G\ntime: 90m\nenv: {A: 1}\ninputs: [absent.txt]\n',
  'old.sh': '#!/bin/sh\n#SBATCH --cpus-per-task=2 --mem=512\n#SBATCH --time=10\n#SBATCH --mail-type=END\necho hello\n',
});
const asJob = async (...args: string[]) =>
  JSON.parse((await cli(['translate', ...args, '--to', 'job', '--json'], { cwd })).stdout);

test('flags override the file', async () => {
  expect(await asJob('job.yaml')).toMatchObject({ cpus: 4, memoryBytes: 8 * 2 ** 30, timeSeconds: 5400 });
  const job = await asJob('job.yaml', '--memory-per-cpu', '1G', '--env', 'B=x=y', '--after', '1', '--after', '2');
  expect(job).toMatchObject({ memoryPerCpuBytes: 2 ** 30, env: { A: '1', B: 'x=y' }, after: ['1', '2'] });
  expect(job.memoryBytes).toBe(4 * 2 ** 30);
});

test('a script becomes a job file, with its notes apart', async () => {
  const { stdout, stderr } = await cli(['translate', 'old.sh', '--to', 'job'], { cwd });
  expect(stderr).toContain('mail-type');
  expect(stderr).toContain('sees only the files');
  expect((await asJob('old.sh', '--inputs', 'data')).notes.join()).not.toContain('sees only the files');
  const again = await cli(['translate', '-', '--to', 'job', '--json'], { input: stdout });
  expect(JSON.parse(again.stdout)).toMatchObject({ cpus: 2, memoryBytes: 512 * 2 ** 20, timeSeconds: 600 });
});

test.each(['slurm', 'pbs', 'torque', 'sge', 'condor'])('a job keeps its size through %s', async (kind) => {
  const { stdout } = await cli(['translate', 'job.yaml', '--to', kind], { cwd });
  const back = await cli(['translate', '-', '--from', kind, '--to', 'job', '--json'], { input: stdout });
  expect(JSON.parse(back.stdout)).toMatchObject({ cpus: 4, timeSeconds: 5400 });
});

test.each([
  [['nonsense'], 'unknown command'],
  [['status'], 'missing required argument'],
  [['serve', '--port', '99999'], 'from 0 to 65535'],
  [['translate', 'job.yaml', '--to', 'lsf'], 'Allowed choices'],
  [['translate', 'nothing.yaml', '--to', 'job'], 'nothing.yaml: no such file'],
  [['translate', 'job.yaml', '--to', 'job', '--time', '5'], '--time: 5 has no unit'],
])('%j is bad input', async (args, message) => {
  const { status, stdout, stderr } = await cli([...args, '--json'], { cwd });
  expect([status, stderr]).toEqual([2, expect.stringContaining(message)]);
  expect(JSON.parse(stdout).error).toContain(message);
});

test('help needs no server, and a command that needs one says so', async () => {
  const help = await cli(['resource', 'add', '--help']);
  expect([help.status, help.stdout]).toEqual([0, expect.stringContaining('--own-key')]);
  const status = await cli(['status', '1']);
  expect([status.status, status.stderr]).toEqual([1, expect.stringContaining('No server')]);
});

test('the schemas know the keys and the short form of a list', async () => {
  const job = JSON.parse((await cli(['schema', 'job'])).stdout);
  expect(job.additionalProperties).toBe(false);
  expect(job.properties.inputs.anyOf).toMatchObject([{ type: 'array' }, { type: expect.arrayContaining(['string']) }]);
  expect(JSON.parse((await cli(['schema', 'resource'])).stdout).required).toEqual(['name', 'kind']);
});

test('classad eval is wired in', async () => {
  expect((await cli(['classad', 'eval', 'a + 1', '--my', '[a = 2]'])).stdout).toBe('3\n');
});
