import { existsSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import type { JobFile } from '../../server/model/job-file';
import { taskDirectory } from '../../server/model/launch';
import { CLAIM_TAKEN } from '../../server/model/native';
import { GiB } from '../../server/model/units';
import { condor } from '../../server/translators/condor';
import { slurm } from '../../server/translators/slurm';
import type { SubmittedTask } from '../../server/translators/translator';
import { readMarks } from '../../server/translators/wrapper';
import { addInput, fileOf } from '../support/conversation';
import { site, until, workdir } from '../support/scheduler';
import { MODULE, SETUP } from '../support/testbed';

const SITES = {
  Slurm: { ...site(slurm, SETUP.slurm, 'short', {}), never: '--begin=now+1day' },
  HTCondor: { ...site(condor, SETUP.condor, 'pool', { sharedFilesystem: true }), never: 'requirements = false' },
  'HTCondor with file transfer': {
    ...site(condor, SETUP.condor, 'pool', { sharedFilesystem: false }),
    never: 'requirements = false',
  },
};

const hasPrinted = (task: SubmittedTask, text: string) => until(() => expect(fileOf(task, 'stdout')).toBe(text));

describe.concurrent.each(Object.entries(SITES))('%s', (_, { translator, settings, never, ...at }) => {
  const exitOf = (task: SubmittedTask) => at.talk(readMarks([task])).get(task.id)?.exit;

  test('surveys the pool', () => {
    const survey = at.talk(translator.survey({}));
    expect(survey.nodes).toMatchObject([{ up: true, cpus: 8, memoryBytes: 16 * GiB, gpus: 2 }]);
    expect(survey.partitions.find(({ isDefault }) => isDefault)?.nodes).toEqual([survey.nodes[0]!.name]);
    expect(survey.settings.maxArraySize).toBeGreaterThanOrEqual(1000);
  });

  test('runs a chunk of an array with inputs and modules, and finds it by its token', async () => {
    const script = `echo $SGE_TASK_ID $${MODULE.variable}; mkdir out; cp 'a, b/c' out/copy; exit $((SGE_TASK_ID - 5000))`;
    const [tasks, launch] = at.submit(
      { script, array: '5000-5003:3', origin: { kind: 'sge' }, outputs: ['out'], modules: [MODULE.name] },
      { indices: [5000, 5003], inputs: [addInput(workdir, 'a, b/c', 'input')] },
    );
    for (const [slot, task] of tasks.entries()) {
      expect(await at.reaches(task, 'ended')).toMatchObject({ verdict: 'finished', exitCode: slot });
      expect([fileOf(task, 'stdout'), fileOf(task, 'work/out/copy')]).toEqual([
        `${5000 + 3 * slot} ${MODULE.value}\n`,
        'input',
      ]);
      expect(exitOf(task)?.code).toBe(3 * slot);
    }
    expect(at.talk(translator.find(launch))).toMatchObject({ nativeIds: tasks.map(({ nativeId }) => nativeId) });
    expect(at.talk(translator.find({ ...launch, token: 'neversent' }))).toBeUndefined();
    for (const verb of ['hold', 'release', 'cancel'] as const) at.act(verb, tasks);
    expect(at.talk(translator.withdraw(tasks, settings))).toEqual([]);
  });

  test('holds, releases, withdraws and cancels jobs that wait', async () => {
    const [tasks] = at.submit(
      { script: 'true', array: '1-2' },
      { indices: [1, 2], settings: { ...settings, directives: [never] } },
    );
    const [first, second] = tasks as [SubmittedTask, SubmittedTask];
    for (const _ of [1, 2]) at.act('hold', [first]);
    // An earlier job had the same id.
    for (const verb of ['hold', 'cancel'] as const) at.act(verb, [{ ...second, token: 'earlier' }]);
    at.act('release', [{ ...first, token: 'earlier' }]);
    expect(tasks.map((task) => at.status(task)?.state)).toEqual(['held', 'pending']);
    for (const _ of [1, 2]) at.act('release', [first]);
    expect(at.status(first)?.state).toBe('pending');
    for (const _ of [1, 2]) expect(at.talk(translator.withdraw([second], settings))).toEqual([second]);
    for (const _ of [1, 2]) at.act('cancel', tasks);
    for (const task of tasks) await until(() => expect(at.status(task)?.state).toMatch(/ended|gone/));
  });

  test('brings back logs and outputs after a cancel', async () => {
    const task = at.submit({ script: 'echo part >part; echo up; sleep 600', outputs: ['part'] })[0][0]!;
    await hasPrinted(task, 'up\n');
    at.act('hold', [task]);
    expect([at.status(task)?.state, at.talk(translator.withdraw([task], settings))]).toEqual(['running', []]);
    at.act('cancel', [task]);
    expect(await at.reaches(task, 'ended')).toMatchObject({ verdict: 'cancelled' });
    expect([fileOf(task, 'stdout'), fileOf(task, 'work/part')]).toEqual(['up\n', 'part\n']);
  });

  test('brings back logs and outputs after a time-out', async () => {
    const task = at.submit({ script: 'echo part >part; echo up; sleep 600', outputs: ['part'], time: '3s' })[0][0]!;
    await at.reaches(task, 'ended');
    expect([exitOf(task)?.interruption, fileOf(task, 'stdout'), fileOf(task, 'work/part')]).toEqual([
      'walltime',
      'up\n',
      'part\n',
    ]);
  });
});

describe.concurrent('Slurm alone', () => {
  const at = SITES.Slurm;

  test("keeps srun working under the user's index and variables", async () => {
    const script = 'srun sh -c \'echo "$SLURM_ARRAY_TASK_ID $WORD"\'';
    const file: JobFile = { script, ranks: 2, env: { WORD: 'a,b' }, array: '7000-7001', origin: { kind: 'slurm' } };
    const task = at.submit(file, { indices: [7000, 7001] })[0][1]!;
    await at.reaches(task, 'ended');
    expect(fileOf(task, 'stdout')).toBe('7001 a,b\n7001 a,b\n');
  });

  test('starts ranks, and gives a PBS script its node file', async () => {
    const task = at.submit({ script: 'cat "$PBS_NODEFILE"', mpi: true, cpus: 2, origin: { kind: 'pbs' } })[0][0]!;
    await at.reaches(task, 'ended');
    expect(fileOf(task, 'stdout')).toBe('node1\n'.repeat(4));
  });

  test('reports a kill for memory', async () => {
    const task = at.submit({ command: ['perl', '-e', '$x = "a" x 200e6; sleep 600'], memory: '50M' })[0][0]!;
    expect(await at.reaches(task, 'ended')).toMatchObject({ verdict: 'memory' });
  });

  test('a withdrawn job that starts does nothing', async () => {
    const { launch, tasks } = at.prepare({ script: 'true' });
    at.talk(slurm.withdraw(tasks, {}));
    const { nativeIds } = at.talk(slurm.submit(launch)) as { nativeIds: string[] };
    expect(await at.reaches({ ...tasks[0]!, nativeId: nativeIds[0]! }, 'ended')).toMatchObject({
      exitCode: CLAIM_TAKEN,
    });
    expect(existsSync(`${taskDirectory(tasks[0]!)}/started`)).toBe(false);
  });

  test('rejects what no node can hold', () => {
    const result = at.talk(slurm.submit(at.prepare({ script: 'true', memory: '1T' }).launch));
    expect(result).toMatchObject({ result: 'rejected', reason: expect.stringMatching(/^Memory specification/) });
  });
});

describe.concurrent('HTCondor alone', () => {
  const at = SITES['HTCondor with file transfer'];

  test('does not rerun an evicted job', async () => {
    const task = at.submit({ script: 'echo up; sleep 600' })[0][0]!;
    await hasPrinted(task, 'up\n');
    at.run(`condor_vacate_job ${task.nativeId}`);
    expect(await at.reaches(task, 'ended')).toMatchObject({ verdict: 'preempted', lingers: true });
    expect(at.run(`condor_q ${task.nativeId} -af 'NumJobStarts' -af Requirements`).stdout).toMatch(/^1 false/);
    at.act('cancel', [task]);
  });

  test('reports a job whose input cannot be sent as stuck', async () => {
    const task = at.submit(
      { script: 'true' },
      { inputs: [{ path: 'a', hash: 'absent', size: 1, executable: false }] },
    )[0][0]!;
    expect(await at.reaches(task, 'stuck')).toMatchObject({ reason: expect.stringMatching(/absent/) });
    const withdrawal = condor.withdraw([task], at.settings);
    // The answer of condor_rm is enough, and the history tells it from a person's cancellation.
    expect(withdrawal.next(at.run(withdrawal.next().value))).toEqual({ done: true, value: [task] });
    expect(await at.reaches(task, 'ended')).toMatchObject({ exitCode: CLAIM_TAKEN });
  });

  test('rejects a description that it cannot read', () => {
    const { launch } = at.prepare({ script: 'true' }, { settings: { directives: ['requirements = Memory >'] } });
    expect(at.talk(condor.submit(launch))).toMatchObject({
      result: 'rejected',
      reason: expect.stringMatching(/Parse error/),
    });
  });
});
