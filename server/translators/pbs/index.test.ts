// The fixtures and the messages are from OpenPBS 23.06.06.
import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { converse, launchOf, replay, shell, specOf, tasksOf } from '../../../e2e/support/conversation';
import type { JobFile } from '../../model/job-file';
import { sum } from '../../model/lists';
import type { SiteSettings } from '../../model/settings';
import { GiB } from '../../model/units';
import { pbs } from '.';
import { groupsOf } from './shape';

const path = (name: string) => `${import.meta.dirname}/fixtures/${name}.txt`;
const fixture = (name: string) => readFileSync(path(name), 'utf8');
const launch = launchOf('/', { script: 'true' }, { token: 'x' });
const tasks = (...ids: string[]) => ids.map((nativeId) => ({ ...tasksOf(launch)[0]!, id: nativeId, nativeId }));
const record = (id: string, fields: object) =>
  `Job Id: ${id}\n${Object.entries(fields)
    .map(([name, value]) => `    ${name} = ${value}\n`)
    .join('')}\n`;
const DOWN = { status: 255, stderr: 'Connection refused\nqstat: cannot connect to server gridnode1 (errno=15010)' };

describe('directives', () => {
  const directives = (file: JobFile, settings: SiteSettings = {}) =>
    pbs.translate(specOf({ script: 'true', ...file }), settings).match(/(?<=^#PBS ).*/gm);

  test.each<[JobFile, string[]]>([
    [{ cpus: 4, memory: '1.5G', time: '49h' }, ['-l select=1:ncpus=4:mem=1536mb', '-l walltime=49:00:00']],
    [
      { cpus: 8, nodes: 2, mpi: true, gpus: 1 },
      ['-l select=2:ncpus=4:mpiprocs=4:ompthreads=1:ngpus=1', '-l place=scatter'],
    ],
    [{ cpus: 8, ranks: 4, memoryPerCpu: '1G' }, ['-l select=4:ncpus=2:mpiprocs=1:mem=2gb', '-l place=free']],
    [{ array: '0-4:2%2' }, ['-l select=1:ncpus=1', '-J 0-4:2%2']],
    [{ array: '1,5,6' }, ['-l select=1:ncpus=1', '-J 1-3']],
    [{ array: '5-5' }, ['-l select=1:ncpus=1']],
    [
      { cpus: 2, nodes: 2, origin: { kind: 'pbs', directives: ['-l select=1:model=bro', '-l place=scatter:excl'] } },
      ['-l place=scatter:excl', '-l select=2:ncpus=1:mpiprocs=1:model=bro'],
    ],
  ])('%j', (file, expected) => expect(directives(file)).toEqual(expected));

  test("use the site's names", () => {
    const settings = { memoryAttribute: 'vmem', gpuAttribute: 'cards', diskAttribute: 'scratch', directives: ['-P x'] };
    expect(directives({ memory: '1G', gpus: 2, disk: '5G' }, settings)).toEqual([
      '-P x',
      '-l select=1:ncpus=1:vmem=1gb:cards=2:scratch=5gb',
    ]);
  });

  test('refuse an array that must not be rerun', () => {
    expect(() => directives({ array: '1-2', rerun: false })).toThrow(/^rerun: /);
  });

  test('hand out every node, rank and cpu', () => {
    const count = fc.integer({ min: 1, max: 9 });
    fc.assert(
      fc.property(count, fc.nat(20), count, (nodes, more, threads) => {
        const [ranks, cpus] = [nodes + more, (nodes + more) * threads];
        const groups = groupsOf({ ...launch.spec, nodes, ranks, cpus });
        expect(sum(groups, (group) => group.count)).toBe(nodes);
        expect(sum(groups, (group) => group.count * group.ranks)).toBe(ranks);
        expect(sum(groups, (group) => group.count * group.cpus)).toBe(cpus);
      }),
    );
  });
});

describe('submit and find', () => {
  test('give each slot its subjob', () => {
    const chunk = launchOf('/', { script: 'true', array: '7-8' }, { indices: [7, 8] });
    const nativeIds = ['63[1].gridnode1', '63[2].gridnode1'];
    expect(pbs.files(chunk)['job.sh']).toContain('#PBS -J 1-2\n#PBS -r y\n');
    expect(replay(pbs.submit(chunk), 'Charged to p12\n63[].gridnode1\n')).toMatchObject({ nativeIds });
    expect(replay(pbs.find(chunk), '', '63[].gridnode1\n')).toMatchObject({ nativeIds });
  });

  test.each([
    ['qsub: Unknown queue', 'rejected'],
    ['qsub: Job violates queue and/or server resource limits', 'rejected'],
    ["qsub: would exceed queue generic's per-user limit", 'busy'],
    ['qsub: Array job exceeds server or queue size limit', 'busy'],
  ])('%s', (reason, result) => {
    expect(replay(pbs.submit(launch), { status: 170, stderr: `${reason}\n` })).toEqual({ result, reason });
  });

  test('prove nothing while the server is down', () => {
    const reply = { status: 162, stderr: 'Connection refused\nqsub: cannot connect to server gridnod (errno=15010)' };
    expect(() => replay(pbs.submit(launch), reply)).toThrow('cannot connect');
    expect(() => replay(pbs.find(launch), reply)).toThrow('cannot connect');
  });

  test('need no history', () => {
    expect(
      replay(pbs.find(launch), '', { stderr: 'qselect: PBS is not configured to maintain job history' }),
    ).toBeUndefined();
  });
});

describe('status', () => {
  const [array, never] = fixture('jobs').match(/(?<=^Job Id: )\d+(?=\[\]|\.)/gm)!;
  const subjobs = tasks(...[1, 2, 3, 4].map((index) => `${array}[${index}].localhost`));
  const recorded = shell(`qstat() { cat ${path('jobs')}; }; qhold() { :; }`);

  test('reads an array, and a job that can never run', () => {
    const found = converse(pbs.status([...subjobs, ...tasks(`${never}.localhost`)], {}), recorded);
    expect([...found.values()]).toEqual([
      expect.objectContaining({ state: 'ended', verdict: 'finished', exitCode: 75 }),
      { state: 'running', node: 'localhost' },
      { state: 'pending' },
      { state: 'ended', verdict: 'finished' },
      { state: 'stuck', reason: expect.stringMatching(/^Can Never Run: .*ncpus/) },
    ]);
  });

  test('holds an array only as a whole', () => {
    expect(() => converse(pbs.hold(subjobs.slice(0, 2), {}), recorded)).toThrow('only all the waiting jobs');
    expect(() => converse(pbs.hold(subjobs.slice(2, 3), {}), recorded)).not.toThrow();
  });

  test.each([
    [
      { substate: 93, Exit_status: 3 },
      { verdict: 'finished', exitCode: 3 },
    ],
    [
      { substate: 93, Exit_status: 137 },
      { verdict: 'finished', signal: 9 },
    ],
    [
      { substate: 91, Exit_status: 271 },
      { verdict: 'cancelled', signal: 15 },
    ],
    [{ substate: 91 }, { verdict: 'cancelled' }],
    [{ substate: 91, Exit_status: 271, comment: 'Job run and terminated by Scheduler@a' }, { verdict: 'preempted' }],
    [{ substate: 93, Exit_status: -29 }, { verdict: 'walltime' }],
    [
      { Exit_status: 271, 'resources_used.walltime': '00:01:05', 'Resource_List.walltime': '00:01:00' },
      { verdict: 'walltime' },
    ],
    [
      { Exit_status: -27, 'resources_used.mem': '400940kb' },
      { verdict: 'memory', usage: { maxMemoryBytes: 400940 * 1024 } },
    ],
    [{ Exit_status: -20 }, { verdict: 'nodeFailure' }],
    [{ Exit_status: -1 }, { verdict: 'siteError' }],
  ])('asks the history how a job ended: %j', (fields, expected) => {
    const finished = {
      status: 35,
      stderr: 'qstat: 27.a Job has finished, use -x or -H to obtain historical job information',
    };
    const found = replay(pbs.status(tasks('27.a'), {}), finished, record('27.a', { job_state: 'F', ...fields }));
    expect(found.get('27.a')).toMatchObject({ state: 'ended', ...expected });
  });

  test("ignores a requeued job's stale status", () => {
    const found = replay(pbs.status(tasks('5.a'), {}), record('5.a', { job_state: 'R', Exit_status: -11 }));
    expect(found.get('5.a')).toEqual({ state: 'running' });
  });

  test('calls a job gone only when qstat says so', () => {
    const stdout = record('1.a.example.org', { job_state: 'H', Hold_Types: 's', comment: 'too many failed attempts' });
    const found = replay(pbs.status(tasks('1.a', '2.a', '3.a'), {}), {
      status: 153,
      stdout,
      stderr: 'qstat: Unknown Job Id 2.a',
    });
    expect(Object.fromEntries(found)).toEqual({
      '1.a': { state: 'held', reason: 'too many failed attempts' },
      '2.a': { state: 'gone' },
    });
    expect(() => replay(pbs.status(tasks('1.a'), {}), DOWN)).toThrow('cannot connect');
  });
});

test('cancel forgives only a job that has ended', () => {
  replay(pbs.cancel(tasks('46.a', '47.a'), {}), {
    status: 153,
    stderr: 'qdel: Job has finished 46.a\nqdel: Unknown Job Id 47.a',
  });
  expect(() => replay(pbs.cancel(tasks('46.a'), {}), DOWN)).toThrow('cannot connect');
  expect(() => replay(pbs.cancel(tasks('46.a'), {}), { status: 1 })).toThrow('exit status 1');
});

describe('survey', () => {
  const survey = (server = fixture('server'), queues = fixture('queues'), nodes = fixture('nodes')) =>
    replay(pbs.survey({}), 'griduser\ngriduser\n', server, queues, nodes, fixture('waiting'));

  test("gives the account's queues, their limits and the load", () => {
    const { partitions, nodes, settings } = survey();
    expect(partitions).toMatchObject([
      { name: 'short', isDefault: true, up: true, maxTimeSeconds: 600, pendingJobs: 2, pendingCpus: 104 },
      { name: 'long', isDefault: false, pendingJobs: 0 },
      { name: 'door', maxTimeSeconds: 7200, maxCpus: 4, nodes: ['localhost'] },
      { name: 'few', up: false, pendingJobs: 2 },
      { name: 'express', maxTimeSeconds: undefined },
    ]);
    expect(nodes).toEqual([
      {
        name: 'localhost',
        up: true,
        cpus: 8,
        freeCpus: 3,
        memoryBytes: 16 * GiB,
        freeMemoryBytes: 14 * GiB,
        gpus: 2,
        freeGpus: 1,
      },
    ]);
    expect(settings).toEqual({ maxArraySize: 10_000 });
  });

  test("prefers the account's own limit on jobs", () => {
    const server = 'Server: a\n    max_queued = [u:PBS_GENERIC=100],\n\t[u:griduser=500]\n';
    expect(survey(server).settings).toEqual({ maxJobs: 500 });
  });

  test('adds up vnodes, and follows their ties to queues', () => {
    const queues =
      'Queue: tied\n    hasnodes = True\nQueue: fat\n    default_chunk.Qlist = fat\nQueue: any\n    enabled = True\n';
    const vnode = (name: string, host: string, more: string) =>
      `${name}\n     state = free\n     resources_available.host = ${host}\n     resources_available.ncpus = 4\n     ${more}\n\n`;
    const nodes =
      vnode('a[0]', 'a', 'queue = tied') +
      vnode('a[1]', 'a', 'queue = tied') +
      vnode('b', 'b', 'resources_available.Qlist = x,fat') +
      vnode('c', 'c', 'state = offline');
    const found = survey(undefined, queues, nodes);
    expect(found.partitions.map((partition) => partition.nodes)).toEqual([['a'], ['b'], ['b', 'c']]);
    expect(found.nodes).toMatchObject([{ cpus: 8, freeCpus: 8 }, { cpus: 4 }, { up: false, freeCpus: 0 }]);
  });
});
