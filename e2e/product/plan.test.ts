import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { cli, scratch } from '../support/server';

const recorded = JSON.stringify({
  schemaVersion: '1.5',
  workflow: {
    specification: {
      tasks: [
        { id: 'split', parents: [], inputFiles: ['raw'], outputFiles: ['left', 'right'] },
        { id: 'a', parents: ['split'], inputFiles: ['raw', 'left'] },
        { id: 'b', parents: ['split'], inputFiles: ['right'] },
      ],
      files: [
        { id: 'raw', sizeInBytes: 9000 },
        { id: 'left', sizeInBytes: 5000 },
        { id: 'right', sizeInBytes: 200 },
      ],
    },
    execution: {
      tasks: Object.entries({ split: 4, a: 40, b: 10 }).map(([id, runtimeInSeconds]) => ({ id, runtimeInSeconds })),
    },
  },
});
const platform = `
remoteLink: {bytesPerSecond: 100, latencySeconds: 1}
machines:
  - {id: fast, site: north, speed: 2}
  - {id: slow, site: south}
`;
const cwd = scratch({
  'run.json': recorded,
  'run.json.gz': gzipSync(recorded),
  'windows.json': `\uFEFF${JSON.stringify(JSON.parse(recorded), null, 2).replaceAll('\n', '\r\n')}`,
  'cut.json.gz': gzipSync(recorded).subarray(0, 50),
  'platform.yaml': platform,
});
const plan = (args: string[], input?: string) => cli(['plan', '--platform', 'platform.yaml', ...args], { cwd, input });
const json = async (args: string[], input?: string) => JSON.parse((await plan([...args, '--json'], input)).stdout);

test.each(['run.json', 'run.json.gz', 'windows.json'])('plans %s', async (file) => {
  expect(await json([file])).toEqual({
    algorithm: 'best',
    makespan: 22,
    lowerBound: 22,
    criticalPath: { end: 22, tasks: ['split', 'a'] },
    tasks: [
      { id: 'split', machine: 'fast', start: 0, end: 2 },
      { id: 'a', machine: 'fast', start: 2, end: 22 },
      { id: 'b', machine: 'slow', start: 5, end: 15 },
    ],
  });
});

test('plans a workflow file, with its algorithm, arrays and pinned tasks', async () => {
  const workflow = `
algorithm: heft
tasks:
  fit: {script: fit, array: 1-3, estimate: 10s}
  add: {script: add, after: [fit], resource: south}
`;
  const { stdout, stderr } = await plan(['-'], workflow);
  expect(stderr).toContain('1 task without an estimate');
  expect(stdout).toMatch(/0\.000 +10\.000 +fast +fit#1\n.*slow +fit#2\n11\.000 +71\.000 +slow +add\n\nAlgorithm +heft/);
});

test('shows the algorithms side by side', async () => {
  const { stdout } = await plan(['run.json', '--compare']);
  expect(stdout).toMatch(/^best +22\.000 s +\+0\.0%/m);
  expect(stdout).toMatch(/^topological +93\.000 s/m);
  expect(stdout).toContain('22.000 s: split > a');
});

test('shows rescheduling beside restarting', async () => {
  const { stdout } = await plan(['run.json', '--fail', 'slow@10']);
  expect(stdout).toMatch(
    /reschedule +27\.000 s +\+22\.7% +1 +5\.000 s\nbest +restart +37\.000 s +\+68\.2% +3 +15\.000 s/,
  );
  expect(await json(['run.json', '--fail', 'slow@10'])).toMatchObject({ makespan: 27, restarted: { makespan: 37 } });
});

test.each([
  [['-'], recorded.replace('"parents":[]', '"parents":["b"]'), 'form a cycle: split after b after split'],
  [['-'], recorded.replace('"id":"b","run', '"id":"c","run'), 'has no runtimeInSeconds for "b"'],
  [['-'], recorded.replace(':40', ':-1'), 'workflow.execution.tasks.1.runtimeInSeconds'],
  [['-'], recorded.slice(0, -9), 'malformed JSON'],
  [['-'], '{"schemaVersion": "1.4", "workflow": {"tasks": []}}', 'older than WfFormat 1.5'],
  [['-'], 'tasks:\n  a:\n    script: x\n    resource: east', ':4: tasks.a.resource: the platform has no site "east"'],
  [['cut.json.gz'], '', 'cut.json.gz: damaged gzip'],
  [['run.json', '--fail', 'slow'], '', 'is not MACHINE@SECONDS'],
  [['run.json', '--fail', 'other@1'], '', 'no machine "other"'],
  [['run.json', '--fail', 'slow@1', '--fail', 'fast@3'], '', 'no machine is left'],
  [['run.json', '--platform', '-'], platform.replace('slow', 'fast'), 'two machines are named "fast"'],
  [['run.json', '--platform', '-'], platform.replace('speed: 2', 'speed: 0'), ':4: machines.0.speed'],
  [['run.json', '--platform', '-'], platform.replace('remote', 'local'), 'remoteLink: is required'],
])('refuses bad input %#', async (args, input, message) => {
  expect(await plan(args, input)).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
});
