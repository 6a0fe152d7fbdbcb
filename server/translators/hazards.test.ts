// Faults that other programs which drive these schedulers have had.
import { expect, test } from 'vitest';
import { converse, launchOf, shell, specOf, tasksOf } from '../../e2e/support/conversation';
import { translators } from '.';
import { quote } from './shell';

const task = { ...tasksOf(launchOf('/w', { script: 'true' }, { token: 'ours' }))[0], nativeId: '7' };
const printing = (program, format) => shell(`${program}() { printf ${quote(format)}; }`);
const sgeJob = (number, name) =>
  `<job_list>\n<JB_job_number>${number}</JB_job_number>\n<JB_name>${name}</JB_name>\n<state>r</state>\n</job_list>\n`;
const PBS_JOBS = `Job Id: 6.a\n    Job_Name = caf\\351|x\n    job_state = Q\n
Job Id: 7.a-long-name.example.org\n    Job_Name = gb-ours\n    job_state = R
    Variable_List = N=007,BASH_FUNC_f%%%%=() { echo "\\351\n}\n`;

test.each([
  [
    'slurm',
    printing(
      'squeue',
      'JOBID|STATE|EXIT_CODE|EXEC_HOST|TIME|REASON|WORK_DIR\n6|PENDING|0||0:00|None|/caf\\351|a\nb\n7|RUNNING|0|n0|0:01|a|b|/w|\\351/runs/ours\n',
    ),
  ],
  [
    'sge',
    printing(
      'qstat',
      `<job_info>\n<job_info>\n${sgeJob(6, 'caf\\351|x')}${sgeJob(7, 'gb-ours')}</job_info>\n</job_info>\n`,
    ),
  ],
  ['pbs', printing('qstat', PBS_JOBS)],
  ['torque', printing('qstat', PBS_JOBS)],
])('%s: separators, line breaks, odd variables and bytes that are not UTF-8 hide no job', (kind, site) => {
  expect(converse(translators[kind].status([task], {}), site).get(task.id)).toMatchObject({ state: 'running' });
});

test.each([
  ['slurm', '--mem=2M', '--time=01:00:00'],
  ['pbs', 'mem=2mb', 'walltime=01:00:00'],
  ['torque', 'mem=2mb', 'walltime=01:00:00'],
  ['sge', 'h_vmem=2M', 'h_rt=01:00:00'],
  ['condor', 'request_memory = 2MB', 'allowed_execute_duration = 3720'],
])('%s: memory is rounded up and has its unit, and an hour is written in full', (kind, memory, time) => {
  const [submitted] = Object.values(
    translators[kind].files(launchOf('/w', { script: 'true', memory: '1025K', time: '1h' })),
  );
  expect(submitted).toContain(memory);
  expect(submitted).toContain(time);
});

test.each(['account', 'partition', 'qos'])('a space or a line break in the %s is refused', (key) => {
  for (const value of ['a b', 'a\n#SBATCH --mem=1T'])
    expect(() => specOf({ script: 'true', [key]: value })).toThrow(key);
});
