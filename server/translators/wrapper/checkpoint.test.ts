import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { afterAll, describe, expect, test, vi } from 'vitest';
import { addInput, converse, fileOf, launchOf, stage } from '../../../e2e/support/conversation';
import { asLongAs, CONFIRM, counter, UNTIL_RESUMED } from '../../../e2e/support/counter';
import type { CheckpointFile } from '../../model/checkpoint';
import type { JobFile } from '../../model/job-file';
import { CHECKPOINT_FILE, launchDirectory, type Task, taskDirectory, withCheckpoints } from '../../model/launch';
import { type Dialect, instruct, JOB_FILE, readMarks, wrapperFiles } from '.';
import { leavingAge } from './checkpoint';

const workdir = mkdtempSync(`${tmpdir()}/checkpoint it's-`);
afterAll(() => rmSync(workdir, { recursive: true }));

const dialect: Dialect = { index: '$1', mpiLauncher: '' };
const marksOf = (task: Task) => converse(readMarks([task])).get(task.id)!;
const archiveOf = (task: Task) => `${taskDirectory(task)}/${CHECKPOINT_FILE}`;
const packed = (task: Task, name: string) => execFileSync('tar', ['-xOf', archiveOf(task), name]).toString();
const until = (check: () => unknown) => vi.waitFor(() => expect(check()).toBeTruthy(), 30_000);
const withCheckpoint = (job: JobFile, more: Partial<CheckpointFile>): JobFile => ({
  ...job,
  checkpoint: { ...job.checkpoint!, ...more },
});

describe.concurrent.each([['sh'], ['bash']])('under %s', { timeout: 60_000 }, (shell) => {
  function start(file: JobFile, from?: Task) {
    const launch = launchOf(workdir, file);
    if (from) {
      launch.jobs[0]!.checkpoint = addInput(workdir, 'archive', readFileSync(archiveOf(from)));
      launch.inputs = withCheckpoints([], launch.jobs);
    }
    const task = stage({ files: () => wrapperFiles(launch, dialect) }, launch)[0]!;
    const child = spawn(shell, [`${launchDirectory(task)}/${JOB_FILE}`], { stdio: 'ignore' });
    return { task, exit: once(child, 'exit').then(() => marksOf(task).exit) };
  }

  async function leave(file: JobFile) {
    const { task, exit } = start(file);
    await until(() => fileOf(task, 'stdout'));
    converse(instruct([task], 'leave'));
    return { task, exit: await exit };
  }

  const byCommand = {
    signal: undefined,
    command: 'kill -USR1 $GRIDBROKER_PID; until [ -e done ]; do sleep 0.05; done',
  };

  test.each([
    ['exits', counter(UNTIL_RESUMED, 'exit 85')],
    ['confirms', counter(UNTIL_RESUMED, CONFIRM)],
    ['has a command', withCheckpoint(counter(UNTIL_RESUMED, 'touch done; sleep 600'), byCommand)],
  ])('a job that %s goes on with its state, outputs and log', async (_, job) => {
    const first = await leave(job);
    expect(first.exit).toMatchObject({ interruption: 'checkpointed' });
    const { task, exit } = start(job, first.task);
    expect(await exit).toEqual({ at: expect.any(Number), code: 0 });
    const count = Number(packed(first.task, './state')) + 5;
    expect(fileOf(task, 'stdout')).toMatch(new RegExp(`^1\n.*\n${count}\n$`, 's'));
    expect(fileOf(task, 'stdout')).toBe(asLongAs(fileOf(task, 'stdout')!));
    expect(fileOf(task, 'work/numbers.txt')).toBe(fileOf(task, 'stdout'));
    expect(fileOf(task, 'stderr')).toBe('');
  });

  test('a job that exits at each interval is started again in place', async () => {
    const { task, exit } = start(withCheckpoint(counter(UNTIL_RESUMED), { interval: '1s', grace: '30s' }));
    expect(await exit).toMatchObject({ code: 0 });
    expect(marksOf(task).vitals!.saved).toBeGreaterThan(0);
    expect(fileOf(task, 'stdout')).toBe(asLongAs(fileOf(task, 'stdout')!));
  });

  test.each([
    ['late', 'sleep 600'],
    ['failed', 'exit 1'],
    ['failed', 'kill -KILL $$'],
  ])('a half-written checkpoint does not replace a good one (%s: %s)', async (cause, mishap) => {
    const script = `trap '[ ! -e state ] || { printf ha >state; ${mishap}; }; echo whole >state; ${CONFIRM}' USR1
while :; do sleep 0.05; done`;
    const { task, exit } = start({
      script,
      checkpoint: { signal: 'USR1', files: 'state', interval: '1s', grace: '3s' },
    });
    await until(() => marksOf(task).vitals?.trouble);
    converse(instruct([task], 'leave'));
    expect((await exit)!.interruption).not.toBe('checkpointed');
    expect(marksOf(task).vitals).toMatchObject({ saved: 1, trouble: { cause } });
    expect([fileOf(task, 'work/state'), packed(task, './state')]).toEqual(['ha', 'whole\n']);
  });

  test('a job that does not catch the signal is not killed by it', async () => {
    const script = 'until [ -e ../go ]; do sleep 0.05; done';
    const { task, exit } = start({ script, checkpoint: { signal: 'USR1', files: 'x', interval: '1s', grace: '1s' } });
    await until(() => marksOf(task).vitals?.trouble?.cause === 'deaf');
    writeFileSync(`${taskDirectory(task)}/go`, '');
    expect(await exit).toEqual({ at: expect.any(Number), code: 0 });
  });

  test('an exit with nothing saved is not a success', async () => {
    const script = "trap 'exit 0' USR1; echo up; while :; do sleep 0.05; done";
    const { task, exit } = await leave({ script, checkpoint: { signal: 'USR1', files: 'state' } });
    expect(exit).toMatchObject({ interruption: 'stopped' });
    expect([marksOf(task).vitals!.trouble!.cause, existsSync(archiveOf(task))]).toEqual(['empty', false]);
  });

  test('patterns and awkward names are packed as text', async () => {
    const script = `mkdir -p 'a b/c'; touch 'a b/c/d' '$(x).1' ./-n other; trap 'exit 0' USR1; echo up; while :; do sleep 0.05; done`;
    const { task } = await leave({
      script,
      checkpoint: { signal: 'USR1', files: ['a b/**', '$(x).?', '-n', 'a b/c'] },
    });
    const names = execFileSync('tar', ['-tf', archiveOf(task)])
      .toString()
      .split('\n');
    expect(names.filter((name) => name.startsWith('./'))).toEqual([
      './$(x).1',
      './-n',
      './a b/',
      './a b/c/',
      './a b/c/d',
    ]);
  });

  test('a job leaves before its time limit', async () => {
    const { exit } = start({ ...counter('true'), time: '8s' });
    expect(await exit).toMatchObject({ interruption: 'checkpointed' });
  });

  test('any job can be suspended and resumed, and tells its cpu time', async () => {
    const { task, exit } = start({ script: 'echo $$; until [ -e ../go ]; do sleep 0.01; done' });
    await until(() => marksOf(task).vitals?.cpuSeconds);
    converse(instruct([task], 'suspend'));
    await until(() => marksOf(task).vitals?.isSuspended);
    await until(() => /\) T /.test(readFileSync(`/proc/${Number(fileOf(task, 'stdout'))}/stat`, 'utf8')));
    writeFileSync(`${taskDirectory(task)}/go`, '');
    converse(instruct([task], 'resume'));
    expect(await exit).toMatchObject({ code: 0 });
  });
});

test("junk in one job's marks hides no other job's", () => {
  const launch = launchOf(workdir, { script: 'true', array: '1-2' }, { indices: [1, 2] });
  const [spoilt, sound] = stage({ files: () => wrapperFiles(launch, dialect) }, launch) as [Task, Task];
  for (const [name, junk] of Object.entries({ started: 'hello\n', exit: '5 what\n', vitals: '\0\0\0' })) {
    writeFileSync(`${taskDirectory(spoilt)}/${name}`, junk);
  }
  writeFileSync(`${taskDirectory(sound)}/started`, '5.0 node\n');
  expect([...converse(readMarks([spoilt, sound])).values()]).toEqual([{}, { started: { at: 5000, node: 'node' } }]);
});

test.each([
  [60, 3600, 3420],
  [60, 100, 50],
  [10, 600, 530],
])('with %i s of grace and %i s of time, a job leaves at %i s', (graceSeconds, timeSeconds, age) => {
  expect(leavingAge({ files: [], graceSeconds }, timeSeconds)).toBe(age);
});
