import { expect, test, vi } from 'vitest';
import { converse, launchOf, replay, shell, tasksOf } from '../../e2e/support/conversation';
import { translators } from '.';

const task = { ...tasksOf(launchOf('/w', { script: 'true' }, { token: 'ours' }))[0], nativeId: '7' };
const record = (token) => `Job Id: 7.a\n    Job_Name = gb-${token}\n    job_state = R\n`;
const siteListing = (listing) => (text) => ({
  status: text.includes('sacct') ? 127 : 0,
  stdout: /squeue|qstat/.test(text) ? listing : '',
  stderr: '',
});

test.each([
  [
    'slurm',
    (token) => `JOBID|STATE|EXIT_CODE|EXEC_HOST|TIME|REASON|WORK_DIR\n7|RUNNING|0|n0|0:01|None|/w/runs/${token}\n`,
  ],
  [
    'sge',
    (token) =>
      `<job_info><job_info><job_list><JB_job_number>7</JB_job_number><JB_name>gb-${token}</JB_name><state>r</state></job_list></job_info></job_info>`,
  ],
  ['pbs', record],
  ['torque', record],
])('%s: a job that has got the id of ours is not followed', (kind, listing) => {
  const stateWith = (token) => converse(translators[kind].status([task], {}), siteListing(listing(token))).get(task.id);
  expect(['ours', 'other'].map(stateWith)).toMatchObject([{ state: 'running' }, { state: 'gone' }]);
});

test.each(['pbs', 'torque'])('%s: nor is it cancelled, held or released', (kind) => {
  const ordersWith = (token) => {
    const site = vi.fn(siteListing(record(token)));
    for (const verb of ['cancel', 'hold', 'release']) converse(translators[kind][verb]([task], {}), site);
    return site.mock.calls.filter(([text]) => /^(qdel|qhold|qrls) /m.test(text)).length;
  };
  expect(['ours', 'other'].map(ordersWith)).toEqual([3, 0]);
});

test.each([
  ['slurm', ['7', '8', '9_1', '9_2'], '7 9_[1,2]\n'],
  ['sge', ['7', '8', '9.1', '9.2'], 'gb-a gb-b\ngb-c -t 1-2\n'],
])('%s: one script cancels, and goes by the token', (kind, ids, expected) => {
  const tasks = ids.map((nativeId, at) => ({ ...task, nativeId, token: 'abcc'[at], slot: at === 3 ? 2 : 1 }));
  const run = shell(`squeue() { printf '%s\\n' '7 /my work/runs/a' '8 /w/runs/other' '9 /w/runs/c' '10 /w/runs/b'; }
scancel() { echo "$@"; }; qdel() { echo "$@"; }`);
  const site = vi.fn(run);
  converse(translators[kind].cancel(tasks, {}), site);
  expect(site.mock.results).toMatchObject([{ value: { stdout: expected } }]);
});

test('sge: two ended jobs that had the same id each keep their own record', () => {
  const tasks = ['a', 'b'].map((token) => ({ ...task, id: token, token }));
  const ended = (token, status) => `qname q\njobname gb-${token}\njobnumber 7\nfailed 0\nexit_status ${status}\n`;
  const empty = '<job_info><job_info></job_info></job_info>';
  const statuses = replay(translators.sge.status(tasks, {}), empty, ended('a', 1) + ended('b', 0));
  expect([...statuses.values()]).toMatchObject([{ exitCode: 1 }, { exitCode: 0 }]);
});
