import { describe, expect, test } from 'vitest';
import { launchOf, replay, specOf, tasksOf } from '../../../e2e/support/conversation';
import type { JobFile } from '../../model/job-file';
import type { SiteSettings } from '../../model/settings';
import { GiB, KiB, MiB } from '../../model/units';
import type { Reply } from '../translator';
import { slurm } from '.';

const launch = launchOf('/w', { script: 'true' });
const task = (nativeId: string) => ({ ...tasksOf(launch)[0]!, id: nativeId, nativeId });
const failure = (stderr: string, status = 1) => ({ status, stderr });
const DOWN = failure('slurm_load_jobs error: Unable to contact slurm controller (connect failure)');

describe('status', () => {
  const QUEUE = 'JOBID|STATE|EXIT_CODE|EXEC_HOST|TIME|REASON|WORK_DIR\n';
  const HISTORY = 'JobID|State|ExitCode|NodeList|ElapsedRaw|TotalCPU|MaxRSS|WorkDir\n';
  const OURS = `|/w/runs/${launch.token}\n`;
  const statusOf = (id: string, ...replies: (string | Partial<Reply>)[]) =>
    replay(slurm.status([task(id)], {}), ...replies).get(id);

  test.each([
    ['PENDING|0|n/a|0:00|Resources', { state: 'pending', reason: 'Resources' }],
    ['PENDING|0|n/a|0:00|QOSMaxJobsPerUserLimit', { state: 'pending' }],
    ['PENDING|0|n/a|0:00|JobHeldAdmin', { state: 'held' }],
    ['PENDING|0|n/a|0:00|BadConstraints', { state: 'stuck' }],
    ['PENDING|0|n/a|0:00|QOSMaxWallDurationPerJobLimit', { state: 'stuck' }],
    ['RUNNING|0|node1|0:02|JobHeldUser', { state: 'running', node: 'node1' }],
    ['COMPLETING|0|node1|0:02|None', { state: 'running' }],
    ['SUSPENDED|0|node1|0:02|None', { state: 'suspended' }],
    [
      'FAILED|19200|node1|1-00:00:01|NonZeroExitCode',
      { verdict: 'finished', exitCode: 75, usage: { wallSeconds: 86_401 } },
    ],
    ['FAILED|9|node1|0:02|JobLaunchFailure', { verdict: 'finished', signal: 9 }],
    ['FAILED|53|node1|0:01|JobLaunchFailure', { verdict: 'siteError' }],
    ['TIMEOUT|0|node1|1:20|TimeLimit', { verdict: 'walltime' }],
    ['OUT_OF_MEMORY|0|node1|0:02|None', { verdict: 'memory' }],
    ['PREEMPTED|0|node1|0:02|None', { verdict: 'preempted' }],
    ['NODE_FAIL|0|node1|0:02|NodeDown', { verdict: 'nodeFailure' }],
  ])('%s', (row, expected) => {
    expect(statusOf('7', `${QUEUE}7|${row}${OURS}`, '')).toMatchObject(expected);
  });

  test('a state that it does not know is no news', () => {
    expect(statusOf('7', `${QUEUE}7|DREAMING|0|n/a|0:00|None${OURS}`)).toBeUndefined();
  });

  test('the history gives the end and the usage of a job that left the queue', () => {
    const rows = `35|FAILED|0:9|node1|2|00:01.500|${OURS}35.batch|CANCELLED by 0|0:9|node1|2|00:01.500|398528K|\n`;
    const log =
      '35 slurmstepd-node1: error: StepId=35.batch exceeded memory limit (408092672 > 52428800), being killed\n';
    expect(statusOf('35', QUEUE, HISTORY + rows, log)).toMatchObject({
      verdict: 'memory',
      usage: { wallSeconds: 2, cpuSeconds: 1.5, maxMemoryBytes: 398_528 * KiB },
    });
  });

  test('folded tasks are unfolded', () => {
    const history = `${HISTORY}42_[1,3,5-9:2%2]|CANCELLED by 1001|0:0|None assigned|0|00:00:00|${OURS}`;
    expect(statusOf('42_7', QUEUE, history, '')).toMatchObject({ verdict: 'cancelled' });
    expect(statusOf('42_6', QUEUE, history)).toEqual({ state: 'gone' });
  });

  test('a job is gone at a site without accounting, but not while accounting is down', () => {
    expect(statusOf('7', QUEUE, failure('Slurm accounting storage is disabled'))).toEqual({ state: 'gone' });
    expect(statusOf('7', QUEUE, failure('sacct: error: Problem talking to the database'))).toBeUndefined();
  });

  test.each([[[DOWN]], [['']], [['Welcome!\n']], [[`${QUEUE}7|RUN`]], [[QUEUE, '']]])('%j is thrown', (replies) => {
    expect(() => statusOf('7', ...replies)).toThrow(/Unable to contact|cannot read/);
  });
});

describe('submit', () => {
  const FAILED = 'sbatch: error: Batch job submission failed:';
  const POLICY = `${FAILED} Job violates accounting/QOS policy (job submit limit, user's size and/or time limits)`;

  test.each([
    ['Charging project a\n12;orion\n', { result: 'accepted', nativeIds: ['12'] }],
    [failure(`sbatch: error: QOSMaxSubmitJobPerUserLimit\n${POLICY}`), { result: 'busy' }],
    [failure(`sbatch: error: AssocMaxSubmitJobLimit\n${POLICY}`), { result: 'busy' }],
    [failure(`sbatch: error: QOSMaxWallDurationPerJobLimit\n${POLICY}`), { result: 'rejected' }],
    [
      failure('sbatch: error: Invalid --mem specification', 255),
      { result: 'rejected', reason: 'Invalid --mem specification' },
    ],
  ])('%j', (reply, expected) => {
    expect(replay(slurm.submit(launch), reply)).toMatchObject(expected);
  });

  test.each([
    failure(`${FAILED} Socket timed out on send/recv operation`),
    failure(`${FAILED} Unable to contact slurm controller (connect failure)`),
    failure('', 137),
    { stdout: '' },
  ])('the result of %j is unknown', (reply) => {
    expect(() => replay(slurm.submit(launch), reply)).toThrow(/timed out|Unable|137|cannot read/);
  });

  test('a job that ran and left the queue is found by its claim', () => {
    expect(replay(slurm.find(launch), 'JOBID\n', '12\n')).toMatchObject({ nativeIds: ['12'] });
    expect(() => replay(slurm.find(launch), DOWN)).toThrow(/Unable to contact/);
  });
});

test('a cancel that did not reach the controller is thrown', () => {
  const reply = failure('scancel: error: Kill job error on job id 2: Unable to contact slurm controller', 8);
  expect(() => replay(slurm.cancel([task('2')], {}), reply)).toThrow(/Unable to contact/);
});

test('many jobs are not held at once', () => {
  const tasks = Array.from({ length: 51 }, (_, at) => task(`7_${at}`));
  expect(() => replay(slurm.hold(tasks, {}))).toThrow(/stall/);
});

test('the survey keeps the partitions that the account may use, with their tightest limits', () => {
  const reply = [
    `PartitionName=gpu AllowGroups=ALL AllowAccounts=astro Default=YES QoS=small MaxNodes=4 MaxTime=2-00:00:00 State=UP
PartitionName=staff AllowGroups=wheel AllowAccounts=ALL State=UP
PartitionName=paid AllowGroups=ALL DenyAccounts=astro State=UP`,
    `NODELIST|PARTITION|STATE|CPUS(A/I/O/T)|MEMORY|ALLOCMEM|GRES|GRES_USED|AVAIL_FEATURES
a|gpu|mixed|3/5/0/8|16384|2048|gpu:a100:4(S:0-1),tmp:9|gpu:a100:1(IDX:0),tmp:0|avx,ib
a|staff|mixed|3/5/0/8|16384|2048|gpu:a100:4(S:0-1),tmp:9|gpu:a100:1(IDX:0),tmp:0|avx,ib
b|gpu|idle*|0/8/0/8|1|0|gpu:2|gpu:(null):0(IDX:N/A)|avx`,
    'JOBID|PARTITION|CPUS|REASON\n38_[2-4]|staff,gpu|2|Priority\n39|gpu|8|Dependency',
    'DefMemPerCPU = 512\nMaxArraySize = 1001\nMaxJobCount = 10000',
    'astro|||normal',
    'normal|200||\nsmall||12:00:00|cpu=16',
    'ada users',
  ].join('\n--- next ---\n');
  expect(replay(slurm.survey({}), reply)).toMatchObject({
    partitions: [
      {
        name: 'gpu',
        nodes: ['a', 'b'],
        maxTimeSeconds: 43_200,
        maxNodes: 4,
        maxCpus: 16,
        defaultMemoryPerCpuBytes: 512 * MiB,
        pendingJobs: 3,
        pendingCpus: 6,
        attributes: { Features: ['avx'] },
      },
    ],
    nodes: [
      { name: 'a', up: true, freeCpus: 5, freeMemoryBytes: 14 * GiB, gpus: 4, freeGpus: 3, gpuType: 'a100' },
      { name: 'b', up: false, freeCpus: 0, memoryBytes: undefined, gpus: 2 },
    ],
    settings: { maxArraySize: 1000, maxJobs: 200 },
  });
});

describe('translate', () => {
  const options = (file: JobFile, settings: SiteSettings = {}) =>
    slurm.translate(specOf({ script: 'true', ...file }), settings).match(/(?<=^#SBATCH ).*/gm);

  test('writes units, and the shape of a parallel job', () => {
    expect(options({ cpus: 16, nodes: 2, ranks: 8, memory: '1.5G', time: '25h', array: '0-9%2' })?.join(' ')).toBe(
      '--nodes=2 --ntasks=8 --ntasks-per-node=4 --cpus-per-task=2 --mem=1536M --time=1-01:00:00 --array=0-9%2',
    );
  });

  test('merges generic resources, and keeps only its own kind of directives', () => {
    const settings = {
      directives: ['--exclusive'],
      hardware: { fpga: { count: 2, directive: '--gres=fpga:{count}' } },
    };
    const file = { gpus: 'a100:2', hardware: 'fpga:2', partition: 'big' };
    const directives = ['--gres=lscratch:10', '--constraint=avx'];
    expect(options({ ...file, origin: { kind: 'slurm', directives } }, settings)).toEqual(
      expect.arrayContaining([
        '--exclusive',
        '--constraint=avx',
        '--partition=big',
        '--gres=gpu:a100:2,fpga:2,lscratch:10',
      ]),
    );
    expect(options({ ...file, origin: { kind: 'pbs', directives } }, settings)?.join()).not.toMatch(/avx|lscratch|big/);
  });

  test('refuses hardware that no resource declares', () => {
    expect(() => options({ hardware: 'fpga' })).toThrow(/hardware: Slurm cannot express "fpga"/);
  });
});
