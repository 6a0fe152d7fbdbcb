// The fixtures are from Son of Grid Engine 8.1.9.
import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { converse, launchOf, replay, shell, specOf, tasksOf } from '../../../e2e/support/conversation';
import type { JobFile } from '../../model/job-file';
import type { SiteSettings } from '../../model/settings';
import { GiB } from '../../model/units';
import { sge } from '.';

const path = (name: string) => `${import.meta.dirname}/fixtures/${name}`;
const launch = launchOf('/', { script: 'true' }, { token: 'a1b2c3' });
const tasks = (...ids: string[]) => ids.map((nativeId) => ({ ...tasksOf(launch)[0]!, id: nativeId, nativeId }));
const queue = (...jobs: string[]) =>
  `<job_info><queue_info></queue_info><job_info>${jobs.join('')}</job_info></job_info>`;
const job = (state: string, more = '') =>
  `<job_list><JB_job_number>7</JB_job_number><state>${state}</state>${more}</job_list>`;
const DOWN = {
  status: 1,
  stderr:
    'error: commlib error: got select error (Connection refused)\nUnable to run job: unable to send message to qmaster',
};

describe('directives', () => {
  const directives = (file: JobFile, settings: SiteSettings = {}) =>
    sge.translate(specOf({ script: 'true', ...file }), settings).match(/(?<=^#\$ )(?!-S|-cwd).*/gm);

  test.each<[JobFile, string[]]>([
    [{ cpus: 4, memory: '8G', time: '2d', gpus: 1 }, ['-pe smp 4', '-l h_vmem=2G', '-l gpu=0.25', '-l h_rt=48:00:00']],
    [{ cpus: 3, memory: '1G', mpi: true }, ['-pe mpi 3', '-l h_vmem=342M']],
    [{ name: '1 fit', array: '2-10:2%3' }, ['-N job-1_fit', '-t 2-10:2', '-tc 3']],
    [{ name: 'ALL', array: '0-9' }, ['-N job-ALL', '-t 1-10']],
  ])('%j', (file, expected) => expect(directives(file)).toEqual(expected));

  test("use the site's names", () => {
    const settings = {
      memoryAttribute: 'mem_free',
      memoryPer: 'job',
      gpuAttribute: 'cards',
      gpuPer: 'job',
      parallelEnvironment: 'omp',
    } as const;
    expect(directives({ cpus: 4, memory: '8G', gpus: 2 }, settings)).toEqual([
      '-pe omp 4',
      '-l mem_free=8G',
      '-l cards=2',
    ]);
    expect(sge.files({ ...launch, settings })['job.sh']).not.toContain('-w e');
  });

  test('refuse what only a parallel environment could give', () => {
    expect(() => directives({ cpus: 4, nodes: 2 })).toThrow(/^nodes: /);
    expect(sge.features({})).toEqual(['memory', 'account', 'workdir']);
  });
});

test('submit reads the id after any warning, and tells refusals from silence', () => {
  expect(replay(sge.submit(launch), 'Warning: option has already been set\n48\n')).toMatchObject({ nativeIds: ['48'] });
  const refused = (reason: string) =>
    replay(sge.submit(launch), { status: 1, stderr: `Unable to run job: ${reason}\nExiting.\n` });
  expect(refused('error: no suitable queues')).toEqual({
    result: 'rejected',
    reason: 'Unable to run job: error: no suitable queues',
  });
  expect(refused('job rejected: only 100 jobs are allowed per user (current job count: 100)').result).toBe('busy');
  expect(() => replay(sge.submit(launch), DOWN)).toThrow('commlib');
});

describe('status', () => {
  const recorded = shell(`qstat() { cat ${path('array.xml')}; }; timeout() { cat ${path('accounting.txt')}; }`);

  test('reads the tasks of an array, and the accounting of those that left', () => {
    const found = converse(sge.status(tasks('47.1', '47.2', '47.3', '47.4', '47.5', '2', '44'), {}), recorded);
    expect([...found.values()]).toMatchObject([
      { state: 'running', node: 'gridnode1' },
      { state: 'running' },
      { state: 'pending' },
      { state: 'gone' },
      { state: 'pending' },
      { state: 'ended', verdict: 'finished', exitCode: 0, usage: { wallSeconds: 4, cpuSeconds: 0.007 } },
      // The record with this number has another job's name.
      { state: 'gone' },
    ]);
    expect(converse(sge.find(launch), recorded)).toMatchObject({ nativeIds: ['47'] });
    const ended = shell(
      `qstat() { echo '<job_info>\n<job_info></job_info>\n</job_info>'; }; timeout() { cat ${path('accounting.txt')}; }`,
    );
    expect(converse(sge.find(launch), ended)).toMatchObject({ nativeIds: ['2'] });
  });

  test.each([
    ['hqw', 'held'],
    ['hr', 'running'],
    ['dr', 'running'],
    ['Rr', 'running'],
    ['Rq', 'pending'],
    ['s', 'suspended'],
    ['Tr', 'suspended'],
  ])('%s is %s', (letters, state) => {
    expect(replay(sge.status(tasks('7'), {}), queue(job(letters))).get('7')?.state).toBe(state);
  });

  test('gives the reason for Eqw', () => {
    const details =
      'job_number:  7\nerror reason   1:   01/02/2027 18:38:20 [1001:16861]: error: can\'t open "/x": No such file';
    const found = replay(sge.status(tasks('7'), {}), queue(job('Eqw')), details);
    expect(found.get('7')).toEqual({ state: 'stuck', reason: 'error: can\'t open "/x": No such file' });
  });

  const LIMIT = '37  : qmaster enforced h_rt, h_cpu, or h_vmem limit';
  test.each([
    [LIMIT, 137, '-l h_rt=600', 'walltime'],
    [LIMIT, 137, '-l h_rt=900,h_vmem=1G', 'memory'],
    [LIMIT, 137, '-q short.q', 'walltime'],
    ['100 : assumedly after job', 137, '-l h_rt=600', 'walltime'],
    ['100 : assumedly after job', 137, '-l h_rt=900', 'finished'],
    ['25  : rescheduling', 137, '-l h_rt=900', 'preempted'],
    ['19  : before writing exit_status', 0, '', 'nodeFailure'],
    ['26  : opening input/output file', 0, '', 'siteError'],
    ['47  : execd enforced h_rss limit', 137, '', 'memory'],
  ])('failed %s, status %i, %s after 600 s is %s', (failed, status, category, verdict) => {
    const record = `qname short.q\njobname gb-a1b2c3\njobnumber 7\ntaskid undefined\nfailed ${failed}\nexit_status ${status}\nru_wallclock 600s\ncategory ${category}`;
    const found = replay(sge.status(tasks('7'), {}), queue(), record, 'qname short.q\nh_rt 00:10:00');
    expect(found.get('7')).toMatchObject({ state: 'ended', verdict });
  });

  test('takes no job for gone after a failed or cut listing', () => {
    expect(() => replay(sge.status(tasks('7'), {}), DOWN)).toThrow('commlib');
    const cut = readFileSync(path('array.xml'), 'utf8').replace(/<\/queue_info>.*/s, '');
    expect(() => replay(sge.status(tasks('7'), {}), cut)).toThrow('cannot read');
  });
});

test("survey finds a site's own names, and counts queues that share a host once", () => {
  const offers = (slots: number) =>
    `<resource name="slots" type="hc">${slots}</resource><resource name="mem_free" type="hc">56.000G</resource><resource name="ngpus" type="hc">1</resource><resource name="h_rt" type="qf">2:00:00:00</resource>`;
  const instance = (name: string, used: number, more: string) =>
    `<Queue-List><name>${name}</name><qtype>BIP</qtype><slots_used>${used}</slots_used><slots_total>16</slots_total>${more}</Queue-List>`;
  const running = job(
    'r',
    '<slots>4</slots><hard_request name="ngpus">1</hard_request><def_hard_request name="mem_free">2G</def_hard_request>',
  );
  const listing = `<job_info><queue_info>${instance('all.q@n1', 0, offers(12))}${instance('theirs.q@n1', 4, offers(12) + running)}${instance('all.q@n2', 0, '<state>au</state>')}</queue_info>
    <job_info>${job('qw', '<slots>2</slots><tasks>2,5-9:2</tasks>')}${job('hqw')}${job('qw', '<hard_req_queue>theirs.q</hard_req_queue>')}</job_info></job_info>`;
  const survey = replay(
    sge.survey({ gpuPer: 'job' }),
    'all.q@n1\nall.q@n2\n',
    'slots s INT <= YES YES 1 1000\nh_vmem h_vmem MEMORY <= YES NO 0 0\nmem_free mf MEMORY <= YES YES 2G 0\nngpus g INT <= YES YES 0 0',
    'qname all.q\npe_list make,[n1=make \\\n    threads]\nqname theirs.q\npe_list smp',
    'pe_name smp\nallocation_rule $pe_slots\npe_name threads\nallocation_rule $pe_slots\npe_name orte\nallocation_rule $fill_up',
    '#global:\nmax_aj_tasks 75000\n',
    listing,
  );
  expect(survey.settings).toEqual({
    memoryAttribute: 'mem_free',
    memoryPer: 'slot',
    gpuAttribute: 'ngpus',
    gpuPer: 'job',
    parallelEnvironment: 'threads',
    maxArraySize: 75_000,
  });
  expect(survey.partitions).toMatchObject([
    {
      name: 'all.q',
      up: true,
      maxNodes: 1,
      maxTimeSeconds: 2 * 86_400,
      freeCpus: 12,
      pendingJobs: 4,
      pendingCpus: 8,
      defaultMemoryPerCpuBytes: 2 * GiB,
    },
  ]);
  expect(survey.nodes).toMatchObject([
    { name: 'n1', cpus: 16, freeCpus: 12, memoryBytes: 64 * GiB, freeMemoryBytes: 56 * GiB, gpus: 2, freeGpus: 1 },
    { name: 'n2', up: false, freeCpus: 0 },
  ]);
});
