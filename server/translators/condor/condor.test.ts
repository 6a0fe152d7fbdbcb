import { describe, expect, test } from 'vitest';
import { launchOf, replay, specOf, tasksOf } from '../../../e2e/support/conversation';
import type { JobFile } from '../../model/job-file';
import { GiB } from '../../model/units';
import type { Reply } from '../translator';
import { condor } from '.';

const launch = launchOf('/w', { script: 'true' });
const task = { ...tasksOf(launch)[0]!, nativeId: '9.0' };
const ads = (ad: object) => JSON.stringify([{ GridbrokerAttempt: task.id, ClusterId: 9, NumJobStarts: 0, ...ad }]);
const failure = (stderr: string) => ({ status: 1, stderr });
const DOWN = failure('Error: CEDAR:6001:Failed to connect to <127.0.0.1:9618>');

describe('status', () => {
  const statusOf = (...replies: (string | Partial<Reply>)[]) =>
    replay(condor.status([task], {}), ...replies).get(task.id);
  const heldLater = (HoldReasonCode: number, HoldReason: string) => ({
    JobStatus: 5,
    NumJobStarts: 1,
    HoldReasonCode,
    HoldReason,
  });

  test.each([
    [{ JobStatus: 1 }, { state: 'pending' }],
    [
      { JobStatus: 2, RemoteHost: 'slot1_1@node1' },
      { state: 'running', node: 'node1' },
    ],
    [{ JobStatus: 7 }, { state: 'suspended' }],
    [{ JobStatus: 5, HoldReasonCode: 15 }, { state: 'held' }],
    [{ JobStatus: 5, HoldReasonCode: 13, HoldReason: 'Transfer input files failure' }, { state: 'stuck' }],
    [
      { JobStatus: 1, NumJobStarts: 1 },
      { verdict: 'preempted', lingers: true },
    ],
    [heldLater(46, 'The job exceeded allowed job duration of 00:02'), { verdict: 'walltime', lingers: true }],
    [heldLater(34, 'Job has gone over cgroup memory limit of 128 megabytes'), { verdict: 'memory', lingers: true }],
    [heldLater(12, 'Transfer output files failure in /memory-study'), { verdict: 'siteError', lingers: true }],
  ])('in the queue, %j', (ad, expected) => {
    expect(statusOf(ads(ad))).toMatchObject(expected);
  });

  test.each([
    [
      { JobStatus: 4, ExitBySignal: false, ExitCode: 1 },
      { verdict: 'finished', exitCode: 1 },
    ],
    [
      { JobStatus: 4, ExitBySignal: true, ExitSignal: 9 },
      { verdict: 'finished', signal: 9 },
    ],
    [{ JobStatus: 3, ExitBySignal: true, RemoveReason: 'via condor_rm (by user ada)' }, { verdict: 'cancelled' }],
  ])('in the history, %j', (ad, expected) => {
    expect(statusOf('', ads(ad))).toMatchObject(expected);
  });

  test('a removed job has not ended while its files may be on their way', () => {
    expect(statusOf(ads({ JobStatus: 3 }))).toBeUndefined();
  });

  test('a job is gone when the history lacks it, or the site keeps none', () => {
    expect(statusOf('', '[\n]\n')).toEqual({ state: 'gone' });
    expect(statusOf('', failure('Error: No passed search file and configuration key HISTORY is unset.'))).toEqual({
      state: 'gone',
    });
  });

  test.each([[[DOWN]], [['', DOWN]], [['', '']], [['[\n{']], [['[{}]']]])('%j is thrown', (replies) => {
    expect(() => statusOf(...replies)).toThrow(/Failed to connect|cannot read/);
  });
});

test('too many jobs mean wait, and no answer means nothing', () => {
  const full = failure('\nERROR: Failed to create proc\nNumber of submitted jobs would exceed MAX_JOBS_PER_OWNER\n');
  expect(replay(condor.submit(launch), full)).toMatchObject({ result: 'busy' });
  expect(() => replay(condor.submit(launch), failure("ERROR: Can't find address of local schedd"))).toThrow(/schedd/);
  expect(() => replay(condor.submit(launch), '')).toThrow(/cannot read/);
  expect(() => replay(condor.cancel([task], {}), DOWN)).toThrow(/Failed to connect/);
});

test('the survey reads partitionable and static slots', () => {
  const slot = { OpSys: 'LINUX', FileSystemDomain: 'here', TotalSlotCpus: 8, TotalSlotMemory: 16_384 };
  const slots = [
    { ...slot, Name: 'slot1@a', State: 'Unclaimed', Cpus: 3, Memory: 1024, OpSysName: 'Debian' },
    { ...slot, Name: 'slot1@b', State: 'Claimed', Cpus: 8, Memory: 16_384, FileSystemDomain: 'there' },
  ];
  const survey = replay(condor.survey({}), 'X86_64\nhere\n100\n20\n', JSON.stringify(slots), '4\n1\n');
  expect(survey).toMatchObject({
    nodes: [{ cpus: 8, freeCpus: 3, freeMemoryBytes: GiB }, { freeCpus: 0 }],
    partitions: [{ pendingJobs: 2, pendingCpus: 5 }],
    settings: { sharedFilesystem: false, maxJobs: 100, maxArraySize: 20 },
  });
  expect(survey.partitions[0]?.attributes).toEqual({ OpSys: 'LINUX' });
});

describe('translate', () => {
  const translate = (file: JobFile) => condor.translate(specOf({ command: ['true'], ...file }), {});

  test('joins requirements, with no room for a macro', () => {
    const origin = { kind: 'condor', directives: ['requirements = HasDocker', '+WantGPULab = true'] };
    const text = translate({ requirements: 'Name ==\n"$ENV(HOME)"', origin });
    expect(text).toContain('+WantGPULab = true\n');
    expect(text).toContain('requirements = (HasDocker) && (Name == "\\044ENV(HOME)")\n');
  });

  test.each<[JobFile, RegExp]>([
    [{ nodes: 2 }, /nodes: HTCondor cannot express more than one node/],
    [{ gpus: 'a100:1', qos: 'high' }, /gpus: .* a type of GPU\nqos: /],
    [{ inputs: ['a,b'] }, /inputs: HTCondor cannot express the file name "a,b"/],
    [{ outputs: ['*.txt', 'a/b'] }, /outputs: HTCondor cannot express a pattern/],
  ])('refuses %j by name', (file, message) => {
    expect(() => translate(file)).toThrow(message);
  });
});

test("without a history, a job that has vanished was withdrawn only on condor_rm's word", () => {
  const withdrawn = (said: string) =>
    replay(condor.withdraw([task], {}), said, '', failure('Error: HISTORY is unset'), '');
  expect(['ActionResult = 1\njob_9_0 = 1\n', 'ActionResult = 0\n'].map(withdrawn)).toEqual([[task], []]);
});
