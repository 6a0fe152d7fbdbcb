import { spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import fc from 'fast-check';
import { afterAll, describe, expect, test, vi } from 'vitest';
import { awkwardText } from '../../../e2e/support/awkward';
import { addInput, converse, fileOf, launchOf, replay, stage, tasksOf } from '../../../e2e/support/conversation';
import type { JobFile } from '../../model/job-file';
import { inputDirectory, type Launch, launchDirectory, type Task, taskDirectory } from '../../model/launch';
import { CLAIM_TAKEN } from '../../model/native';
import { MiB } from '../../model/units';
import { type Dialect, JOB_FILE, readMarks, withdrawByClaim, wrapperFiles } from '.';

const workdir = mkdtempSync(`${tmpdir()}/wrapper it's-`);
afterAll(() => rmSync(workdir, { recursive: true }));

const dialect: Dialect = { index: '$1', mpiLauncher: 'env RANKS={ranks}', hosts: "printf 'a 2\\nb 2\\na 2\\n'" };
const prepare = (launch: Launch) => stage({ files: () => wrapperFiles(launch, dialect) }, launch);
const marksOf = (task: Task) => converse(readMarks([task])).get(task.id)!;

function start(task: Task, command = ['sh']) {
  const env = { PATH: process.env.PATH, HOME: workdir } as unknown as NodeJS.ProcessEnv;
  const words = [...command.slice(1), `${launchDirectory(task)}/${JOB_FILE}`, `${task.slot}`];
  const child = spawn(command[0]!, words, { env, stdio: 'ignore' });
  return { child, status: once(child, 'exit').then(([status]) => status) };
}

async function run(file: JobFile, rest: Parameters<typeof launchOf>[2] = {}, command?: string[]) {
  const task = prepare(launchOf(workdir, file, rest)).at(-1)!;
  const status = await start(task, command).status;
  const { at, ...exit } = marksOf(task).exit!;
  return { task, status, exit, stdout: fileOf(task, 'stdout'), stderr: fileOf(task, 'stderr') };
}

const hasPrinted = (task: Task, text: string) => vi.waitFor(() => expect(fileOf(task, 'stdout')).toBe(text), 20_000);

describe.concurrent.each([[['sh']], [['bash', '--posix']]])('under %s', (command) => {
  test.each([
    ['exit 0', 0, { code: 0 }],
    ['exit 3', 1, { code: 3 }],
    ['exit 75', 1, { code: 75 }],
    ['exit 99', 1, { code: 99 }],
    ['exit 137', 1, { code: 137 }],
    ['exit 130', 1, { code: 130 }],
    ['exit 141', 1, { code: 141 }],
    ['kill -INT $$', 1, { signal: 2 }],
    ['kill -PIPE $$', 1, { signal: 13 }],
    ['kill -KILL $$', 1, { signal: 9 }],
    ['kill -TERM $$', 1, { signal: 15 }],
    ['kill -SEGV $$', 1, { signal: 11 }],
  ])('%s', async (script, status, exit) => {
    const result = await run({ script: `echo out; echo err >&2; ${script}`, time: '1h' }, {}, command);
    expect(result).toMatchObject({ status, stdout: 'out\n', stderr: 'err\n' });
    expect(result.exit).toEqual(exit);
  });

  test('a command that traps the signal and exits 0 still ran out of time', async () => {
    const result = await run({ script: "trap 'exit 0' TERM; sleep 600 & wait", time: '3s' }, {}, command);
    expect(result).toMatchObject({ status: 1, exit: { code: 0, interruption: 'walltime' } });
  });

  test('a command that ignores the signal is killed', async () => {
    const result = await run({ script: "trap '' TERM; sleep 600", time: '3s' }, {}, command);
    expect(result.exit).toEqual({ signal: 9, interruption: 'walltime' });
  });

  test('signals to the wrapper alone reach the command', async () => {
    const script = "trap 'echo warned' USR1; trap 'echo saved; exit 0' TERM; echo up; while :; do sleep 0.1; done";
    const [task] = prepare(launchOf(workdir, { script }));
    const { child, status } = start(task!, command);
    await hasPrinted(task!, 'up\n');
    child.kill('SIGUSR1');
    await hasPrinted(task!, 'up\nwarned\n');
    child.kill('SIGTERM');
    expect(await status).toBe(1);
    expect(fileOf(task!, 'stdout')).toBe('up\nwarned\nsaved\n');
    expect(marksOf(task!).exit).toMatchObject({ code: 0, interruption: 'stopped' });
  });

  test('the command starts with no signal ignored', async () => {
    const { stdout } = await run({ command: ['grep', 'SigIgn', '/proc/self/status'], time: '1h' }, {}, command);
    expect(Number.parseInt(stdout.trim().slice(-4), 16)).toBe(0);
  });
});

test('names, arguments, variables and file names arrive byte for byte', async () => {
  const show = 'printf "%s\\0" "$JOB_NAME" "$VALUE" "$@"; find . -type f -print0';
  const property = fc.asyncProperty(
    awkwardText,
    awkwardText,
    fc.array(awkwardText),
    awkwardText,
    async (name, VALUE, words, file) => {
      const path = `${file}d/${file}f`;
      const { stdout } = await run(
        { name, command: ['sh', '-c', show, 'sh', ...words], env: { VALUE }, origin: { kind: 'sge' } },
        { inputs: [addInput(workdir, path, 'x', true)] },
      );
      expect(stdout.split('\0')).toEqual([name, VALUE, ...words, `./${path}`, '']);
    },
  );
  await fc.assert(property, { numRuns: 30 });
});

describe('the claim', () => {
  test('lets one of several copies run, and the others touch nothing', async () => {
    const [task] = prepare(launchOf(workdir, { script: 'echo once' }));
    const statuses = await Promise.all([1, 2, 3].map(() => start(task!).status));
    expect(statuses.sort()).toEqual([0, CLAIM_TAKEN, CLAIM_TAKEN]);
    const marks = marksOf(task!);
    expect(await start(task!).status).toBe(CLAIM_TAKEN);
    expect([marksOf(task!), fileOf(task!, 'stdout')]).toEqual([marks, 'once\n']);
  });

  test('is won by a withdrawal or by the job, with the same answer each time', async () => {
    const tasks = prepare(launchOf(workdir, { script: 'true', array: '1-2' }, { indices: [1, 2] }));
    const unstaged = tasksOf(launchOf(workdir, { script: 'true' }));
    await start(tasks[0]!).status;
    for (const _ of [1, 2]) expect(converse(withdrawByClaim([...tasks, ...unstaged]))).toEqual([tasks[1], ...unstaged]);
    expect(await start(tasks[1]!).status).toBe(CLAIM_TAKEN);
    expect(readdirSync(taskDirectory(tasks[1]!))).toEqual(['claim']);
  });
});

describe('marks', () => {
  test('are read for 20,000 tasks in one call', async () => {
    const before = Date.now() - 1000;
    const { task } = await run({ script: 'true' });
    const others = Array.from({ length: 20_000 }, (_, slot) => ({ id: `x.${slot}`, token: 'x', slot, workdir }));
    const marks = converse(readMarks([...others, task]));
    expect([marks.size, marks.get('x.7')]).toEqual([20_001, {}]);
    const { started, exit } = marks.get(task.id)!;
    const times = [before, started!.at, exit!.at, Date.now()];
    expect(times).toEqual(times.toSorted());
  });

  test('throw when the work directory is away or the reply is not theirs', () => {
    const tasks = tasksOf(launchOf(`${workdir}/unmounted`, { script: 'true' }));
    expect(() => converse(readMarks(tasks))).toThrow(/unmounted/);
    expect(() => replay(readMarks(tasks), 'Welcome!')).toThrow(/cannot read/);
  });
});

describe('the directory', () => {
  test('has copies of small inputs, and read-only links to large ones', async () => {
    const small = addInput(workdir, 'bin/tool', '#!/bin/sh\necho tool', true);
    const large = { ...addInput(workdir, 'large', 'data'), size: 64 * MiB };
    const { stdout } = await run(
      { script: 'bin/tool; echo spoilt >bin/tool; test -L large && cat large' },
      { inputs: [small, large] },
    );
    expect(stdout).toBe('tool\ndata');
    expect(readFileSync(`${inputDirectory(workdir)}/${small.hash}`, 'utf8')).toContain('echo tool');
    expect(statSync(`${inputDirectory(workdir)}/${large.hash}`).mode & 0o222).toBe(0);
  });

  test("may be the user's own, to which nothing is added", async () => {
    mkdirSync(`${workdir}/my data`);
    writeFileSync(`${workdir}/my data/stdout`, 'mine');
    const { stdout } = await run({ script: 'cat stdout', workdir: '~/my data', origin: { kind: 'pbs' } });
    expect([stdout, readdirSync(`${workdir}/my data`)]).toEqual(['mine', ['stdout']]);
  });
});

test.each([
  [{ workdir: '/no/such' }, {}, 'could not enter the working directory'],
  [{}, { inputs: [{ path: 'a', hash: 'absent', size: 1, executable: false }] }, 'could not put the inputs in place'],
  [{ modules: ['no-such/1'] }, {}, 'could not load the modules'],
  [{ setup: ['false', 'true'] }, {}, 'could not run the setup lines'],
  [{ setup: 'exit 0' }, {}, 'could not run the setup lines'],
  [{ setup: 'if' }, {}, 'could not run the setup lines'],
])('the command does not run after %j %j', async (file, rest, setupError) => {
  const result = await run({ command: ['touch', `${workdir}/ran`], ...file }, rest);
  expect(result).toMatchObject({ status: 1, exit: { setupError } });
  expect(existsSync(`${workdir}/ran`)).toBe(false);
});

test.each<[JobFile, string]>([
  [{ script: '#!/usr/bin/awk -f\nBEGIN { print "awk" }' }, 'awk\n'],
  [{ script: 'words=(a b); echo ${words[1]}' }, 'b\n'],
  [{ setup: ['source /dev/null', 'export B=$A$#'], env: { A: 'a' }, command: ['printenv', 'B'] }, 'a0\n'],
  [{ env: { UID: 'u', GROUPS: 'a,b', RANDOM: '4' }, command: ['printenv', 'UID', 'GROUPS', 'RANDOM'] }, 'u\na,b\n4\n'],
  [{ mpi: true, cpus: 4, ranks: 2, command: ['printenv', 'RANKS'] }, '2\n'],
])('%j prints %j', async (file, stdout) => {
  expect(await run(file)).toMatchObject({ stdout, status: 0 });
});

test('a missing program is the exit status that a shell gives it', async () => {
  expect((await run({ command: ['no-such-program'] })).exit).toEqual({ code: 127 });
});

test.each<[NonNullable<JobFile['origin']>['kind'], JobFile, string, string]>([
  [
    'sge',
    { cpus: 2 },
    '$SGE_TASK_ID $SGE_TASK_FIRST $SGE_TASK_LAST $SGE_TASK_STEPSIZE $NSLOTS $JOB_ID',
    '30 10 90 10 2 41',
  ],
  [
    'slurm',
    { cpus: 4 },
    '$SLURM_ARRAY_TASK_ID $SLURM_CPUS_PER_TASK $SLURM_NTASKS ${SLURM_SUBMIT_DIR##*/}',
    '30 4 1 work',
  ],
  ['slurm', { cpus: 6, ranks: 6 }, '$SLURM_JOB_NODELIST $SLURM_NNODES $SLURM_CPUS_ON_NODE', 'a,b 2 4'],
  ['pbs', { cpus: 6, ranks: 3 }, '$PBS_ARRAY_INDEX ${PBS_O_WORKDIR##*/} $(cat "$PBS_NODEFILE")', '30 work a a b'],
  ['torque', { cpus: 6, ranks: 3 }, '$PBS_ARRAYID $PBS_NP $(cat "$PBS_NODEFILE")', '30 6 a a a a b b'],
  ['condor', {}, '$GRIDBROKER_INDEX $GRIDBROKER_JOB', '30 41.30'],
])("a %s script sees its own variables, with the user's index", async (kind, file, words, expected) => {
  const { stdout } = await run(
    { ...file, script: `echo ${words}`, array: '10-90:10', origin: { kind } },
    { indices: [20, 30] },
  );
  expect(stdout).toBe(`${expected}\n`);
});

test.each([
  [{}, { id: '41.add' }],
  [{ array: '7-8' }, { id: '41.add2.7', index: 7 }],
])('a task of a workflow is told its own id', async (file, job) => {
  const { stdout } = await run({ ...file, script: 'echo $GRIDBROKER_JOB' }, { jobs: [job] });
  expect(stdout).toBe(`${job.id}\n`);
});
