// How well the fitted users reproduce each trace, and the table of all policies under feedback.
import { fileURLToPath } from 'node:url';
import { readTrace } from '../server/cli/traces';
import { sum } from '../server/model/lists';
import { byHourOfDay, SiteClock, weeklyCounts } from '../server/simulator/analysis/rhythm';
import { mean, shares } from '../server/simulator/analysis/statistics';
import { compare } from '../server/simulator/compare';
import { OUTCOME_COLUMNS, outcomeCells } from '../server/simulator/figures';
import { simulate } from '../server/simulator/simulate';
import { POLICIES, type Trace, type TraceJob } from '../server/simulator/types';
import { fitUsers, reactingUsers, type UserModel } from '../server/simulator/users';
import type { Row } from './report';

const TRACES = ['KTH-SP2', 'CTC-SP2', 'HPC2N'];
const SEEDS = Number(process.env.SEEDS ?? 5);
const MILP_SEEDS = Number(process.env.MILP_SEEDS ?? 3);
/** The traces of the table. `milp` takes minutes for each run on the longer ones. */
const TABLE = new RegExp(process.env.TABLE ?? 'KTH');
const SLOWER = 1.5;

function submitted({ processors }: Trace, model: UserModel, seed: number, slowness = 1): TraceJob[] {
  const users = reactingUsers(model, seed);
  function take(): TraceJob {
    const job = users.take();
    return Object.assign(job, { run: Math.ceil(job.run * slowness), estimate: Math.ceil(job.estimate * slowness) });
  }
  const sites = [{ name: 'machine', processors }];
  return simulate({ workload: { ...users, take }, sites, policy: 'easy' }).map(({ job }) => job);
}

function fidelity(name: string, trace: Trace): Row[] {
  const model = fitUsers(trace);
  const day = (jobs: TraceJob[]): number[] => shares(byHourOfDay(weeklyCounts(jobs, new SiteClock(trace))));
  const logged = day(trace.jobs);
  const runs = [1, 2, 3].map((seed) => submitted(trace, model, seed));
  const misplaced = runs.map(
    (jobs) => sum([...day(jobs).entries()], ([hour, own]) => Math.abs(own - (logged[hour] ?? 0))) / 2,
  );
  const count = mean(runs.map((jobs) => jobs.length));
  return [
    {
      measure: `${name}: submitted by the fitted users under EASY`,
      ours: count,
      peer: { name: 'the log', value: trace.jobs.length },
      unit: 'jobs',
      target: '0.85 to 1.15',
    },
    { measure: `${name}: jobs in another hour of the day than in the log`, ours: 100 * mean(misplaced), unit: '%' },
    {
      measure: `${name}: submitted when jobs take ${SLOWER} times as long`,
      ours: submitted(trace, model, 1, SLOWER).length,
      peer: { name: 'at full speed', value: runs[0]?.length ?? 0 },
      unit: 'jobs',
      target: 'below 1',
    },
  ];
}

export async function run(): Promise<Row[]> {
  const rows: Row[] = [];
  const table = [['Trace', ...OUTCOME_COLUMNS], Array(OUTCOME_COLUMNS.length + 1).fill('---')];
  for (const name of TRACES) {
    const trace = await readTrace(fileURLToPath(new URL(`../../shared/traces/${name}.swf.gz`, import.meta.url)));
    rows.push(...fidelity(name, trace));
    if (!TABLE.test(name)) continue;
    for (const policy of POLICIES) {
      const seeds = policy === 'milp' ? MILP_SEEDS : SEEDS;
      const { outcomes } = await compare(trace, { policies: [policy], seeds, extraProcessors: 0 });
      table.push(...outcomes.filter(({ feedback }) => feedback).map((outcome) => [name, ...outcomeCells(outcome)]));
      console.error(`${name}: ${policy} is done`);
    }
  }
  console.log(`${table.map((cells) => `| ${cells.join(' | ')} |`).join('\n')}\n`);
  return rows;
}
