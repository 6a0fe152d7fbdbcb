import { expect, test } from 'vitest';
import { converse, launchOf, tasksOf } from '../../e2e/support/conversation';
import { translators } from '.';

const task = { ...tasksOf(launchOf('/w', { script: 'true' }, { token: 'ours' }))[0], nativeId: '7' };
const record = (token) => `Job Id: 7.a\n    Job_Name = gb-${token}\n    job_state = R\n`;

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
])('%s: a job that has got the id of ours is neither followed, cancelled, held nor released', (kind, listing) => {
  const translator = translators[kind];
  for (const [token, state, orders] of [
    ['ours', 'running', 3],
    ['other', 'gone', 0],
  ]) {
    const ordered = [];
    const site = (text) => {
      if (/^(scancel|scontrol|qdel|qhold|qrls) /m.test(text)) ordered.push(text);
      return {
        status: text.includes('sacct') ? 127 : 0,
        stdout: /squeue|qstat/.test(text) ? listing(token) : '',
        stderr: '',
      };
    };
    expect(converse(translator.status([task], {}), site).get(task.id)).toMatchObject({ state });
    for (const verb of ['cancel', 'hold', 'release']) converse(translator[verb]([task], {}), site);
    expect(ordered).toHaveLength(orders);
  }
});
