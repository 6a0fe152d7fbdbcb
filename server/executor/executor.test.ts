import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { availableParallelism, tmpdir, totalmem } from 'node:os';
import { afterAll, expect, test, vi } from 'vitest';
import { converse, fileOf, launchOf, shell, stage } from '../../e2e/support/conversation';
import type { JobFile } from '../model/job-file';
import { taskDirectory } from '../model/launch';
import type { SubmittedTask } from '../translators/translator';
import { readMarks } from '../translators/wrapper';
import { executor, signal } from '.';

const workdir = mkdtempSync(`${tmpdir()}/executor-`);
afterAll(() => rmSync(workdir, { recursive: true }));

const until = (check: () => void) => vi.waitFor(check, { timeout: 25_000, interval: 100 });
const statusOf = (task: SubmittedTask) => converse(executor.status([task], {})).get(task.id);
const exitOf = (task: SubmittedTask) => converse(readMarks([task])).get(task.id)?.exit;
const ends = (task: SubmittedTask) => until(() => expect(statusOf(task)?.state).toBe('ended'));

function prepare(file: JobFile, indices?: number[]) {
  const launch = launchOf(workdir, file, { indices });
  const tasks = stage(executor, launch).map((task) => ({ ...task, nativeId: task.id }));
  return { launch, tasks, task: tasks[0]! };
}

function submit(file: JobFile, run = shell()): SubmittedTask {
  const { launch, task } = prepare(file);
  converse(executor.submit(launch), run);
  return task;
}

function isAlive(pid: string): boolean {
  try {
    return !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}

/** Leaves three processes that print their ids: a child, an orphan, and one that hides as well as it can. */
const SCATTER = `sleep 600 & echo $!
(sleep 600 & echo $!)
env -i setsid -f sh -c 'trap "" TERM; echo $$; exec sleep 600'
until [ $(wc -l <../stdout) = 3 ]; do sleep 0.1; done`;

async function scattered(task: SubmittedTask): Promise<string[]> {
  await until(() => expect(fileOf(task, 'stdout')).toMatch(/^(\d+\n){3}$/));
  return fileOf(task, 'stdout').trim().split('\n');
}

test('the survey describes this machine', () => {
  expect(converse(executor.survey({})).nodes).toMatchObject([
    { cpus: availableParallelism(), memoryBytes: totalmem() },
  ]);
});

test.each([
  ['kill -INT $$', { signal: 2 }],
  ['kill -PIPE $$', { signal: 13 }],
  ['exit 141', { code: 141 }],
])('%s is told from its look-alike', async (script, expected) => {
  const task = submit({ script });
  await ends(task);
  expect(exitOf(task)).toEqual({ at: expect.any(Number), ...expected });
});

test('an array runs, and is found by its token only once it was submitted', async () => {
  const { launch, tasks } = prepare({ script: 'echo $GRIDBROKER_INDEX', array: '5-6' }, [5, 6]);
  expect(converse(executor.find(launch))).toBeUndefined();
  const result = converse(executor.submit(launch));
  expect(converse(executor.find(launch))).toEqual(result);
  for (const task of tasks) await ends(task);
  expect(tasks.map((task) => fileOf(task, 'stdout'))).toEqual(['5\n', '6\n']);
  expect(converse(executor.find(launch))).toEqual(result);
});

test('a job gets only the listed variables', async () => {
  const task = submit({ command: ['env'] }, shell('export SECRET=1 TZ="a  b"'));
  await ends(task);
  expect(fileOf(task, 'stdout')).toMatch(/^TZ=a {2}b$/m);
  expect(fileOf(task, 'stdout')).not.toMatch(/SECRET|LC_ALL/);
});

test.concurrent('a cancel leaves no descendant alive, and spares other jobs', async () => {
  const [task, other] = [submit({ script: `${SCATTER}; wait` }), submit({ command: ['sleep', '600'] })];
  const pids = await scattered(task);
  expect([pids.every(isAlive), statusOf(task)?.state]).toEqual([true, 'running']);
  for (const _ of [1, 2]) converse(executor.cancel([task], {}));
  expect([pids.filter(isAlive), exitOf(task)?.interruption, statusOf(other)?.state]).toEqual([
    [],
    'stopped',
    'running',
  ]);
  converse(executor.cancel([other], {}));
});

test('a job that ends leaves no descendant alive', async () => {
  const task = submit({ script: SCATTER });
  await until(() => expect(exitOf(task)).toMatchObject({ code: 0 }));
  expect((await scattered(task)).filter(isAlive)).toEqual([]);
});

test('a job whose wrapper is killed ends, with all its processes', async () => {
  const task = submit({ script: `${SCATTER}; kill -KILL 0` });
  await ends(task);
  expect(statusOf(task)).toMatchObject({ verdict: 'finished', signal: 9 });
  expect((await scattered(task)).filter(isAlive)).toEqual([]);
});

test('wall time and memory are enforced', async () => {
  const fill = [process.execPath, '-e', 'globalThis.kept = Buffer.alloc(200e6, 1); setTimeout(() => {}, 600e3)'];
  const tasks = [
    submit({ command: ['sleep', '600'], time: '1s' }),
    submit({ command: fill, memory: '100M' }),
    submit({ command: ['sleep', '2'], memory: '100M' }),
  ];
  for (const task of tasks) await ends(task);
  expect(tasks.map((task) => exitOf(task)?.interruption)).toEqual(['walltime', 'memory', undefined]);
});

test('a job that lowers its limit on file locks is still measured, suspended and cancelled', async () => {
  const fill = `'${process.execPath}' -e 'globalThis.kept = Buffer.alloc(200e6, 1); setTimeout(() => {}, 600e3)'`;
  const greedy = submit({ script: `ulimit -x 9; ${fill}`, memory: '100M' });
  const task = submit({ script: 'ulimit -x 9; setsid -w sh -c "sleep 600 & echo \\$!; wait"' });
  await until(() => expect(fileOf(task, 'stdout')).toMatch(/^\d+\n$/));
  const pid = fileOf(task, 'stdout').trim();
  converse(signal([task], 'freeze'));
  await until(() => expect(readFileSync(`/proc/${pid}/stat`, 'utf8')).toContain(') T '));
  converse(executor.cancel([task], {}));
  await ends(greedy);
  expect([isAlive(pid), exitOf(greedy)?.interruption]).toEqual([false, 'memory']);
});

test("after a restart of the machine, a process with the wrapper's id is not the job", () => {
  const { task } = prepare({ script: 'true' });
  mkdirSync(`${taskDirectory(task)}/claim`);
  writeFileSync(`${taskDirectory(task)}/claim/owner`, `${process.pid} an-earlier-boot\n`);
  converse(executor.cancel([task], {}));
  expect(statusOf(task)).toMatchObject({ state: 'ended', verdict: 'nodeFailure' });
});
