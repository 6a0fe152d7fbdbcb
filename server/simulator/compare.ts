// Makes a study: every policy on every machine, as logged and with users who react.
import { groupBy, sum } from '../model/lists';
import { DEFAULT_PATIENCE, type Patience, SatisfactionTally } from '../model/satisfaction';
import { analyse, weeksOf } from './analysis';
import { WEEK } from './analysis/rhythm';
import { estimate } from './analysis/statistics';
import { measure } from './metrics';
import { plannerFor } from './planning';
import { replay } from './replay';
import { simulate } from './simulate';
import { MEASURE_NAMES, type Measure, type Outcome, type Study, type StudyPlan, type Variant } from './study';
import type { Run, Trace, TraceJob } from './types';
import { fitUsers, reactingUsers } from './users';

const EXCERPT_JOBS = 600;

interface Options {
  patience?: Patience;
  /** From 0 to 1. */
  onProgress?(done: number): void;
}

export async function compare(trace: Trace, plan: StudyPlan, options: Options = {}): Promise<Study> {
  const { patience = DEFAULT_PATIENCE, onProgress } = options;
  const analysis = analyse(trace);
  const window = busiestWindow(trace.jobs);
  const users = plan.seeds ? fitUsers(trace) : undefined;
  const planner = await plannerFor(plan.policies, { patience });
  const variants = variantsOf(trace, plan);
  const runCount = sum(variants, ({ feedback }) => (feedback ? plan.seeds : 1));
  let finished = 0;

  function run({ policy, processors, feedback }: Variant, seed: number): Run[] {
    const runs = simulate({
      workload: feedback && users ? reactingUsers(users, seed) : replay(trace.jobs),
      sites: [{ name: 'machine', processors }],
      policy,
      planner,
      onProgress: (ended) => onProgress?.((finished + Math.min(1, ended / trace.jobs.length)) / runCount),
    });
    finished++;
    onProgress?.(finished / runCount);
    return runs;
  }

  const outcomes = variants.map((variant): Outcome => {
    const first = run(variant, 1);
    const samples = [figuresOf(first, variant, trace, patience)];
    for (let seed = 2; variant.feedback && seed <= plan.seeds; seed++) {
      samples.push(figuresOf(run(variant, seed), variant, trace, patience));
    }
    const figures = MEASURE_NAMES.map((name) => [name, estimate(samples.map((sample) => sample[name]))]);
    return {
      ...variant,
      figures: Object.fromEntries(figures),
      weekly: weeklyOf(first, trace),
      excerpt: excerptOf(first, window),
    };
  });
  return { analysis, startTime: trace.startTime ?? 0, window, outcomes };
}

function variantsOf({ processors: own }: Trace, { policies, seeds, extraProcessors }: StudyPlan): Variant[] {
  return (extraProcessors ? [own, own + extraProcessors] : [own]).flatMap((processors) =>
    (seeds ? [false, true] : [false]).flatMap((feedback) =>
      policies.map((policy) => ({ policy, processors, feedback })),
    ),
  );
}

function figuresOf(runs: Run[], machine: Variant, trace: Trace, patience: Patience): Record<Measure, number> {
  const tally = new SatisfactionTally(patience);
  for (const { job, start } of runs) tally.add(job.user, { waitSeconds: start - job.submit, runSeconds: job.run });
  return {
    ...measure(runs, [machine]),
    inTime: tally.inTime,
    satisfaction: tally.graded,
    jobsPerWeek: runs.length / weeksOf(trace.jobs),
  };
}

const weekOf = ({ submit }: TraceJob, jobs: TraceJob[]): number => Math.floor((submit - (jobs[0]?.submit ?? 0)) / WEEK);

function weeklyOf(runs: Run[], { jobs }: Trace): number[] {
  const weeks = groupBy(runs, ({ job }) => weekOf(job, jobs));
  return Array.from({ length: Math.ceil(weeksOf(jobs)) }, (_, week) => weeks.get(week)?.length ?? 0);
}

/** The week in which most work was submitted, or as much of its start as a chart can show. */
function busiestWindow(jobs: TraceJob[]): Study['window'] {
  const work = (week: TraceJob[]): number => sum(week, ({ width, run }) => width * run);
  const [busiest = []] = [...groupBy(jobs, (job) => weekOf(job, jobs)).values()].sort((a, b) => work(b) - work(a));
  return { from: busiest[0]?.submit ?? 0, to: busiest.slice(0, EXCERPT_JOBS).at(-1)?.submit ?? 0 };
}

function excerptOf(runs: Run[], { from, to }: Study['window']): Outcome['excerpt'] {
  return runs
    .filter(({ job }) => job.submit >= from && job.submit <= to)
    .slice(0, 2 * EXCERPT_JOBS)
    .map(({ job, start }) => [job.id, job.width, job.submit, start, start + job.run]);
}
