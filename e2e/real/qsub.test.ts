// What is particular to Grid Engine and to Slurm's Torque commands. The contract suite has what all kinds share.
import { describe, expect, test } from 'vitest';
import { GiB } from '../../server/model/units';
import { sge } from '../../server/translators/sge';
import { torque } from '../../server/translators/torque';
import { site } from '../support/scheduler';
import { SETUP } from '../support/testbed';

const SITES = {
  'Grid Engine': site(sge, SETUP.sge, 'short.q', { parallelEnvironment: 'smp' }),
  Torque: site(torque, SETUP.torque, 'short', {}),
};

describe.concurrent.each(Object.entries(SITES))('%s', (_, { translator, ...at }) => {
  test('surveys the cluster', () => {
    const { nodes, partitions } = at.talk(translator.survey({}));
    expect(nodes).toMatchObject([{ up: true, cpus: 8, memoryBytes: 16 * GiB, gpus: 2 }]);
    expect(partitions.map(({ maxTimeSeconds }) => maxTimeSeconds)).toEqual([600, 86_400]);
  });

  test('reports a kill for memory, and still finds the job by its token', async () => {
    const script = `for n in 1 2 3 4; do perl -e '$x = "a" x 30e6; sleep 600' & done; wait`;
    const [[task], launch] = at.submit({ script });
    expect(await at.reaches(task!, 'ended')).toMatchObject({ verdict: 'memory' });
    expect(at.talk(translator.find(launch))).toMatchObject({ nativeIds: [task!.nativeId] });
    expect(at.talk(translator.find({ ...launch, token: 'neverused' }))).toBeUndefined();
    for (const verb of ['hold', 'release', 'cancel'] as const) at.act(verb, [task!]);
  });

  test('rejects more time than the queue allows', () => {
    const result = at.talk(translator.submit(at.prepare({ script: 'true', time: '1h' }).launch));
    expect(result).toMatchObject({ result: 'rejected', reason: expect.stringMatching(/suitable queues|time limit/) });
  });
});

describe.concurrent('Grid Engine alone', () => {
  const at = SITES['Grid Engine'];
  const waiting = (directive: string) => ({ indices: [1, 2, 3], settings: { directives: [directive] } });

  test("discovers the site's names", () => {
    expect(at.talk(sge.survey({})).settings).toMatchObject({
      memoryAttribute: 'h_vmem',
      gpuAttribute: 'gpu',
      gpuPer: 'slot',
      parallelEnvironment: 'smp',
      mpiEnvironment: 'mpi',
    });
  });

  test('shares one GPU among three slots', async () => {
    const [[task]] = at.submit({ script: 'true', cpus: 3, gpus: 1 });
    expect(await at.reaches(task!, 'ended')).toMatchObject({ verdict: 'finished', exitCode: 0 });
  });

  test('holds and cancels single tasks of an array', () => {
    const [tasks] = at.submit({ script: 'true', array: '1-3' }, waiting('-a 203701010000'));
    at.act('hold', tasks.slice(0, 2));
    at.act('cancel', tasks.slice(0, 1));
    // An earlier array had the same ids.
    const earlier = tasks.map((task) => ({ ...task, token: 'earlier' }));
    for (const verb of ['hold', 'release', 'cancel'] as const) at.act(verb, earlier);
    const states = tasks.map((task) => at.status(task)?.state);
    at.act('cancel', tasks);
    expect(states).toEqual(['gone', 'held', 'pending']);
  });

  test("gives the site's reason for a job in error", async () => {
    const [tasks] = at.submit({ script: 'true', array: '1-3' }, waiting('-i /nonexistent'));
    const news = await at.reaches(tasks[0]!, 'stuck').finally(() => at.act('cancel', tasks));
    expect(news).toMatchObject({ reason: expect.stringContaining("can't open /nonexistent") });
  });
});

describe('Torque alone', () => {
  const at = SITES.Torque;

  test('sends Slurm no arrays', () => {
    expect(at.talk(torque.survey({})).settings).toEqual({ maxArraySize: 1 });
    const { launch } = at.prepare({ script: 'true', array: '1-2' }, { indices: [1, 2] });
    expect(at.talk(torque.submit(launch)).result).toBe('rejected');
  });

  test("gets the cpus and memory that Slurm's qsub would drop", () => {
    const file = { script: 'true', cpus: 3, ranks: 3, memory: undefined, memoryPerCpu: '100M' };
    const [tasks] = at.submit(file, { settings: { directives: ['-a 2037-01-01'] } });
    const { stdout } = at.run(`scontrol show job ${tasks[0]!.nativeId}`);
    at.act('cancel', tasks);
    expect(stdout).toContain('TRES=cpu=3,mem=300M');
    expect(stdout).toContain('Requeue=0');
  });
});
