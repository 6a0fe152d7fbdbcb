import { writeFile } from 'node:fs/promises';
import { basename } from 'node:path';
import { invalid } from '../../model/errors';
import { sum } from '../../model/lists';
import { counted, formatDuration } from '../../model/units';
import { combine, combineWorkloads, originOf } from '../../simulator/combine';
import { type Metrics, measure } from '../../simulator/metrics';
import { plannerFor } from '../../simulator/planning';
import { replay } from '../../simulator/replay';
import { simulate } from '../../simulator/simulate';
import { writeSwf } from '../../simulator/swf';
import type { PolicyName, Run, Trace } from '../../simulator/types';
import { fitUsers, reactingUsers } from '../../simulator/users';
import { reasonOf } from '../files';
import { facts, type JsonOption, print } from '../output';
import { readTrace } from '../traces';

interface Options extends JsonOption {
  policy: PolicyName;
  schedule?: string;
  processors?: number;
  days?: number;
  background?: string[];
  bindEarly?: boolean;
  feedback?: boolean;
  seed: number;
  submitted?: string;
}

async function read(file: string, { processors, days }: Options): Promise<Trace & { name: string }> {
  const trace = { ...(await readTrace(file, processors)), name: basename(file) };
  if (!days) return trace;
  const jobs = trace.jobs.filter(({ submit }) => submit < days * 86_400);
  if (!jobs.length) throw invalid('--days', `${file} has no job within ${counted(days, 'day')} of its time 0`);
  return { ...trace, jobs };
}

async function save(file: string, text: string, flag: string): Promise<void> {
  await writeFile(file, text).catch((error) => {
    throw invalid(flag, `cannot write ${file}: ${reasonOf(error)}`);
  });
}

/** On several sites, each row also has the position of the job's trace and of its site, from 1. */
async function writeSchedule(file: string, runs: Run[], traces: number, sites: number): Promise<void> {
  const rows = runs.map(({ job, start, site }) => {
    const { id, trace } = originOf(job, traces);
    return sites > 1 ? `${id},${start},${trace + 1},${site + 1}\n` : `${id},${start}\n`;
  });
  await save(file, `job,start${sites > 1 ? ',trace,site' : ''}\n${rows.join('')}`, '--schedule');
}

function describe(report: Metrics & Pick<Trace, 'processors' | 'skipped'> & { policy: PolicyName }): string {
  return facts({
    Policy: report.policy,
    Jobs: `${report.jobs} on ${counted(report.processors, 'processor')}`,
    Skipped: report.skipped.map(({ reason, count }) => `${count} with ${reason}`).join(', '),
    'Mean wait': formatDuration(Math.round(report.meanWait)),
    'Longest wait': formatDuration(report.maxWait),
    'Mean wait of wide jobs': formatDuration(Math.round(report.wideMeanWait)),
    'Mean bounded slowdown': report.meanBoundedSlowdown.toFixed(2),
    Utilisation: `${(100 * report.utilisation).toFixed(1)}%`,
  });
}

export async function simulateCommand(files: string[], options: Options): Promise<void> {
  const { policy, schedule, background = [], bindEarly, feedback, seed, submitted } = options;
  const traces = await Promise.all(files.map((file) => read(file, options)));
  const others = await Promise.all(background.map((file) => read(file, options)));
  const sites = [
    ...traces.map(({ name, processors }) => ({ name, processors })),
    ...others.map(({ name, processors, jobs }) => ({ name, processors, background: jobs })),
  ];
  const whole = combine(traces);
  const workload = feedback
    ? combineWorkloads(traces.map((trace) => reactingUsers(fitUsers(trace), seed)))
    : replay(whole.jobs);
  const planner = await plannerFor([policy]);
  const runs = simulate({ workload, sites, policy, planner, bindsEarly: bindEarly });
  if (schedule) await writeSchedule(schedule, runs, traces.length, sites.length);
  if (submitted) {
    const jobs = runs.map(({ job, start }) => ({ ...job, loggedWait: start - job.submit, loggedRun: job.run }));
    await save(
      submitted,
      writeSwf({ ...whole, jobs: jobs.sort((a, b) => a.submit - b.submit || a.id - b.id) }),
      '--submitted',
    );
  }
  const processors = sum(sites, (site) => site.processors);
  print(options, { policy, processors, ...measure(runs, sites), skipped: whole.skipped }, describe);
}
