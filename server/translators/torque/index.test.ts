// The fixture is from Slurm 22.05. Torque's own replies are written after the source of Torque 6.
import { describe, expect, test } from 'vitest';
import { converse, launchOf, replay, shell, specOf, tasksOf } from '../../../e2e/support/conversation';
import type { JobFile } from '../../model/job-file';
import type { SiteSettings } from '../../model/settings';
import { GiB } from '../../model/units';
import { torque } from '.';

const launch = launchOf('/', { script: 'true' }, { token: 'a1b2c3' });
const chunk = launchOf('/', { script: 'true', array: '7-8' }, { indices: [7, 8] });
const tasks = (...ids: string[]) => ids.map((nativeId) => ({ ...tasksOf(launch)[0]!, id: nativeId, nativeId }));
const listing = (heading: string, fields: object) =>
  `${heading}\n${Object.entries(fields)
    .map(([name, value]) => `    ${name} = ${value}\n`)
    .join('')}\n`;
const job = (id: string, fields: object) => listing(`Job Id: ${id}`, { server: 'a', Priority: 0, ...fields });

describe('directives', () => {
  const directives = (file: JobFile, settings: SiteSettings = {}) =>
    torque.translate(specOf({ script: 'true', ...file }), settings).match(/(?<=^#PBS ).*/gm);

  test.each<[JobFile, string[]]>([
    [{ cpus: 8, nodes: 2, memory: '3G', gpus: 1, qos: 'low' }, ['-l nodes=2:ppn=4:gpus=1', '-l mem=6gb', '-l qos=low']],
    [{ cpus: 5, nodes: 2, mpi: true }, ['-l nodes=1:ppn=3+1:ppn=2']],
    [{ cpus: 6, mpi: true, memoryPerCpu: '500M' }, ['-l procs=6', '-l pmem=500mb']],
    [{ array: '1,4-6%2' }, ['-l nodes=1:ppn=1', '-t 1,4-6%2']],
    [{ array: '0-90:10' }, ['-l nodes=1:ppn=1', '-t 1-10']],
    [{ cpus: 2, origin: { kind: 'torque', directives: ['-l nodes=1:avx'] } }, ['-l nodes=1:ppn=2:avx']],
  ])('%j', (file, expected) => expect(directives(file)).toEqual(expected));

  test("use the site's kind of memory", () => {
    expect(directives({ cpus: 4, memory: '8G' }, { memoryAttribute: 'pvmem' })).toContain('-l pvmem=2gb');
    expect(directives({ cpus: 4, memoryPerCpu: '1G' }, { memoryAttribute: 'vmem' })).toContain('-l vmem=4gb');
  });
});

describe('submit and find', () => {
  const NOT_SLURM = { status: 2 };

  test('give each slot its job', () => {
    const nativeIds = ['12[1].a.org', '12[2].a.org'];
    expect(replay(torque.submit(chunk), NOT_SLURM, '12[].a.org\n')).toMatchObject({ nativeIds });
    const named = (id: string, owner: string) =>
      job(id, { Job_Name: `gb-${chunk.token}`, Job_Owner: owner, job_state: 'Q' });
    const jobs = named('11.a.org', 'eve@a.org') + named('12[].a.org', 'ada@a.org');
    expect(replay(torque.find(chunk), 'ada\nada\n', jobs)).toMatchObject({ nativeIds });
  });

  test.each([
    ['qsub: submit error (Unknown queue MSG=requested queue not found)', 'rejected'],
    ['qsub: submit error (Maximum number of jobs already in queue for user MSG=...)', 'busy'],
    ["'sbatch: error: AssocMaxSubmitJobLimit", 'busy'],
  ])('%s', (stderr, result) => expect(replay(torque.submit(launch), { status: 1, stderr })).toMatchObject({ result }));

  test.each([
    'qsub: cannot connect to server a (errno=111) Connection refused',
    'qsub: submit error (End of File)',
    "'sbatch: error: Batch job submission failed: Socket timed out on send/recv operation",
  ])('%s proves nothing', (stderr) => expect(() => replay(torque.submit(launch), { status: 1, stderr })).toThrow());
});

describe('status', () => {
  test.each([
    [{ job_state: 'Q', Hold_Types: 'n' }, { state: 'pending' }],
    [{ job_state: 'H', Hold_Types: 'u' }, { state: 'held' }],
    [{ job_state: 'H', Hold_Types: '' }, { state: 'pending' }],
    [
      { job_state: 'E', exec_host: 'n1/0-3+n2/0-3' },
      { state: 'running', node: 'n1' },
    ],
    [
      { job_state: 'C', exit_status: 1 },
      { verdict: 'finished', exitCode: 1 },
    ],
    [
      { job_state: 'C', exit_status: 265 },
      { verdict: 'finished', signal: 9 },
    ],
    [{ job_state: 'C', exit_status: -10 }, { verdict: 'memory' }],
    [{ job_state: 'C', exit_status: -11 }, { verdict: 'walltime' }],
    [{ job_state: 'C', exit_status: -4 }, { verdict: 'nodeFailure' }],
    [{ job_state: 'C', exit_status: -9 }, { verdict: 'siteError' }],
    [{ job_state: 'C' }, { verdict: 'cancelled' }],
  ])('%j', (fields, expected) => {
    expect(replay(torque.status(tasks('5.a'), {}), job('5.a', fields)).get('5.a')).toMatchObject(expected);
  });

  test('tells a job that is purged from one that is still to be made', () => {
    const found = replay(torque.status(tasks('5[1].a', '5[2].a', '5[3].a'), {}), job('5[2].a', { job_state: 'Q' }));
    expect(Object.fromEntries(found)).toEqual({ '5[1].a': { state: 'gone' }, '5[2].a': { state: 'pending' } });
  });

  test('believes an unknown id only when nothing else went wrong', () => {
    const unknown = 'qstat: Unknown Job Id Error 5.a\n';
    const status = (reply: object) => replay(torque.status(tasks('5.a', '6.a'), {}), reply);
    expect(status({ status: 153, stderr: unknown }).get('5.a')).toEqual({ state: 'gone' });
    expect(() =>
      status({ status: 153, stderr: `qstat: cannot connect to server a (errno=111)\n${unknown}` }),
    ).toThrow();
    expect(() => status({ stdout: job('6.a', { job_state: 'R' }), stderr: 'qstat: End of File 5.a' })).toThrow();
    expect(() => status({ status: 255, stderr: 'Problem loading jobs.' })).toThrow();
  });

  test("reads Slurm's listing, which leaves out what it does not know", () => {
    const recorded = shell(`qstat() { cat ${import.meta.dirname}/fixtures/slurm-job.txt; }`);
    const found = converse(torque.status(tasks('59', '60'), {}), recorded);
    expect([...found.values()]).toEqual([{ state: 'running', node: 'node1' }, { state: 'gone' }]);
  });
});

test('survey reads queues, nodes and limits', () => {
  const nodes =
    listing('n1', {
      state: 'free',
      np: 16,
      properties: 'avx,fat',
      jobs: '0-3,8/12.a,4/13[2].a',
      status: 'opsys=linux,physmem=67108864kb,availmem=33554432kb,jobs=12.a 13[2].a',
      gpus: 2,
      gpu_status: 'gpu[1]=gpu_id=1;gpu_state=Unallocated,gpu[0]=gpu_id=0;gpu_state=Exclusive',
    }) + listing('n2', { state: 'down,offline', np: 8 });
  const open = { queue_type: 'Execution', enabled: 'True', started: 'True' };
  const queues =
    listing('Queue: batch', { ...open, 'resources_max.walltime': '48:00:00', max_user_queuable: 200 }) +
    listing('Queue: highmemory', { ...open, 'resources_default.neednodes': 'fat', max_user_queuable: 20 }) +
    listing('Queue: theirs', { ...open, acl_group_enable: 'True', acl_groups: 'chem', max_user_queuable: 20 });
  const server = listing('Server: a', { default_queue: 'batch', max_job_array_size: 500 });
  const waiting = `Job ID  Username Queue    Jobname SessID NDS TSK Memory Time     S Time
14.a    bob      highmemo fit     --     2   32  --     01:00:00 Q --
15.a    bob      batch    fit     --     1   1   --     01:00:00 H --`;
  expect(replay(torque.survey({}), nodes, 'ada\nada phys\n', queues, server, waiting)).toMatchObject({
    partitions: [
      { name: 'batch', isDefault: true, nodes: ['n1', 'n2'], maxTimeSeconds: 48 * 3600, pendingJobs: 0 },
      { name: 'highmemory', nodes: ['n1'], pendingJobs: 1, pendingCpus: 32 },
    ],
    nodes: [
      { up: true, cpus: 16, freeCpus: 10, memoryBytes: 64 * GiB, freeMemoryBytes: 32 * GiB, gpus: 2, freeGpus: 1 },
      { up: false, cpus: 8, freeCpus: 0 },
    ],
    settings: { maxArraySize: 500, maxJobs: 200 },
  });
});
