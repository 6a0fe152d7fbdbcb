// Plans for workflows: before one is submitted, and for what is left of one that runs.
import { groupBy, sum } from '../../model/lists';
import { ALGORITHMS, type WorkflowPlan, type WorkflowSpec } from '../../model/workflow';
import type { TaskRecord } from '../../store/records';
import type { Context } from '../context';
import type { Stations } from '../stations';
import { outlookFor } from './outlook';
import type { Problem, Prospect } from './problem';
import type { Run } from './run';
import { solveAside } from './solver';

/** A task that has outlasted its estimate is expected to need this share of its time so far again. */
const OVERRUN_SHARE = 0.5;

export async function comparePlans(
  context: Context,
  stations: Stations,
  ownerId: string,
  { tasks, settings }: WorkflowSpec,
): Promise<WorkflowPlan[]> {
  const problem = { ...(await outlookFor(context, stations, ownerId, tasks)), ...settings, at: Date.now() };
  const plans: WorkflowPlan[] = [];
  for (const algorithm of ALGORITHMS) plans.push({ ...(await solveAside({ ...problem, algorithm })), reason: '' });
  return plans;
}

/** Finished tasks count only as the place where their outputs lie. */
export async function whatIsLeft(context: Context, stations: Stations, run: Run): Promise<Problem> {
  const { submission, workflow } = run;
  const left = run.tasks.filter(({ jobs }) => jobs.size);
  const sources = [...new Set(left.flatMap((task) => run.parentsOf(task)))].filter(({ unfinished }) => !unfinished);
  const launches = [...submission.jobs].flatMap(({ attempt }) => attempt?.launch ?? []);
  const ownCpus = new Map(
    Array.from(
      groupBy(launches, ({ resource }) => resource),
      ([resource, own]) => [resource, sum(own, ({ spec }) => spec.cpus)],
    ),
  );
  const { tasks, cpus } = await outlookFor(context, stations, submission.ownerId, left, ownCpus);
  const at = Date.now();

  const standing = (prospect: Prospect): Prospect => {
    const { jobs, spec } = workflow.tasks.get(prospect.name) as TaskRecord;
    const [job] = jobs;
    const { launch, startedAt } = job?.attempt ?? {};
    // What ran at a resource that is lost gets a new place, for when its attempt is given up.
    if (spec.array || !launch || startedAt === undefined || !cpus.has(launch.resource)) {
      return { ...prospect, jobs: Math.max(1, jobs.size) };
    }
    const ran = Math.max(1, at - startedAt) / 1000;
    const end = ran < prospect.seconds ? prospect.seconds - ran : ran * OVERRUN_SHARE;
    return { ...prospect, settled: { resource: launch.resource, start: -ran, end } };
  };
  const source = ({ name, supplies, planned }: TaskRecord): Prospect[] => {
    const resource = planned?.resource;
    if (!resource || !cpus.has(resource)) return [];
    const bytes = sum(supplies, ({ file }) => file.size);
    const settled = { resource, start: 0, end: 0 };
    return [{ name, after: [], jobs: 1, cpus: 1, seconds: 0, bytes, resources: [resource], settled }];
  };
  return { ...workflow.settings, at, cpus, tasks: [...sources.flatMap(source), ...tasks.map(standing)] };
}

/** The same work, with each task kept to its planned resource. Undefined if one cannot stay, or had none to stay at. */
export function asPlanned(problem: Problem, { workflow }: Run): Problem | undefined {
  const tasks: Prospect[] = [];
  for (const task of problem.tasks) {
    const { planned, spec } = workflow.tasks.get(task.name) as TaskRecord;
    const resource = planned?.resource;
    if (task.settled || !task.resources.length || (!resource && spec.array)) tasks.push(task);
    else if (resource && task.resources.includes(resource)) tasks.push({ ...task, resources: [resource] });
    else return undefined;
  }
  return { ...problem, tasks };
}
