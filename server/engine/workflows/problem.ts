// Puts the grid in the planner's terms, where a machine runs one task at a time, and reads its answer back.
import { type Machine, planWorkflow, type Slot, type Task } from '../../broker/planning';
import { LIMITS } from '../../model/limits';
import { groupBy, sum } from '../../model/lists';
import type { Algorithm, PlannedTask, WorkflowPlan } from '../../model/workflow';

export interface Prospect {
  name: string;
  after: string[];
  /** Those that are left. Each takes `seconds`, and writes `bytes`. */
  jobs: number;
  cpus: number;
  seconds: number;
  bytes: number;
  /** Those that it may be planned on. With none, it is planned as if it had a machine elsewhere. */
  resources: string[];
  /** Where it runs or has run, in seconds from now. */
  settled?: { resource: string; start: number; end: number };
}

export interface Outlook {
  tasks: Prospect[];
  /** What each resource could give to the workflow. */
  cpus: Map<string, number>;
}

export interface Problem extends Outlook {
  at: number;
  algorithm: Algorithm;
  maxRunning?: number;
  effort?: number;
}

export type Solution = Omit<WorkflowPlan, 'reason'>;

/** Files reach another resource by way of the server. */
const LINKS = {
  localLink: { bytesPerSecond: 1e9, latencySeconds: 0 },
  remoteLink: { bytesPerSecond: 2e7, latencySeconds: 0.1 },
};
const MOST_MACHINES = 256;
/** An array is planned in this many parts at most, since every part has every edge. */
const MOST_PARTS = 16;
const ELSEWHERE = '';

const nameIn = (id: string): string => id.slice(0, id.lastIndexOf('#'));
const sitesOf = ({ resources }: Prospect): string[] => (resources.length ? resources : [ELSEWHERE]);

export function solve(problem: Problem): Solution {
  const { at, algorithm, effort } = problem;
  const machines = machinesOf(problem);
  const bySite = groupBy(machines, ({ site }) => site);
  const allowed = new Map<string, string[]>();
  const machinesFor = (task: Prospect): string[] => {
    const key = sitesOf(task).join();
    const ids = allowed.get(key) ?? sitesOf(task).flatMap((site) => bySite.get(site)?.map(({ id }) => id) ?? []);
    allowed.set(key, ids);
    return ids;
  };
  const mostParts = partsAfforded(problem.tasks);
  const partsOf = (task: Prospect): string[] =>
    Array.from({ length: Math.min(task.jobs, mostParts) }, (_, part) => `${task.name}#${part}`);
  const sent = new Map(
    problem.tasks.map((task) => {
      const parts = partsOf(task);
      return [task.name, parts.map((id) => ({ id, bytes: (task.bytes * task.jobs) / parts.length }))];
    }),
  );
  const tasks = problem.tasks.flatMap((task): Task[] => {
    const after = task.settled ? [] : task.after.flatMap((name) => sent.get(name) ?? []);
    // Where parts are scarce, arrays are many, and none has all the machines to itself.
    const width = mostParts < MOST_PARTS ? mostParts : Math.max(MOST_PARTS, machinesFor(task).length);
    const machines = task.settled ? undefined : machinesFor(task);
    return partsOf(task).map((id, part) => ({
      id,
      seconds: task.seconds * Math.ceil((task.jobs - part) / width),
      after,
      machines,
    }));
  });

  const progress = { now: 0, fixed: fixedSlots(problem.tasks) };
  const plan = planWorkflow(tasks, { machines, ...LINKS }, { algorithm, effort, progress });
  const folded = new Set(problem.tasks.filter(({ jobs }) => jobs > mostParts).map(({ name }) => name));
  const planned = Array.from(groupBy(plan.tasks, ({ id }) => nameIn(id))).flatMap(([name, slots]): PlannedTask[] => {
    const [resource, other] = new Set(slots.map(({ machine }) => nameIn(machine)));
    const [start, end] = [slots[0]?.start ?? 0, Math.max(...slots.map(({ end }) => end))];
    const times = { start: Math.round(at + start * 1000), end: Math.round(at + end * 1000) };
    // An array that spreads over resources, or whose parts stand for more machines than their own, is left to the broker.
    const isPinned = resource && other === undefined && !folded.has(name);
    return [{ name, resource: isPinned ? resource : undefined, ...times }];
  });
  const finished = new Set(problem.tasks.filter(({ settled }) => settled?.end === 0).map(({ name }) => name));
  return {
    ...{ at, algorithm, makespanSeconds: plan.makespan, lowerBoundSeconds: plan.lowerBound },
    criticalPath: [...new Set(plan.criticalPath.tasks.map(nameIn))],
    tasks: planned.filter(({ name }) => !finished.has(name)),
  };
}

/** Fewer where the edges between the parts would be more than a workflow may have. */
function partsAfforded(tasks: Prospect[]): number {
  const jobs = new Map(tasks.map((task) => [task.name, task.jobs]));
  let parts = MOST_PARTS;
  const width = (name: string): number => Math.min(jobs.get(name) ?? 0, parts);
  while (parts > 1 && sum(tasks, ({ name, after }) => width(name) * sum(after, width)) > LIMITS.workflowEdges)
    parts /= 2;
  return parts;
}

/** A resource has as many machines as it has room for tasks of the mean size. Each gets its first before any a second. */
function machinesOf({ tasks, cpus, maxRunning = Infinity }: Problem): Machine[] {
  const jobs = sum(tasks, (task) => task.jobs);
  const meanCpus = sum(tasks, (task) => task.cpus * task.jobs) / jobs;
  const sites = [...new Set(tasks.flatMap(sitesOf))];
  const most = Math.max(sites.length, Math.min(maxRunning, jobs * sites.length, MOST_MACHINES));
  return sites
    .flatMap((site) => {
      const room = Math.max(1, Math.min(most, Math.floor((cpus.get(site) ?? most) / meanCpus)));
      return Array.from({ length: room }, (_, turn) => ({ site, turn }));
    })
    .sort((a, b) => a.turn - b.turn)
    .slice(0, most)
    .sort((a, b) => sites.indexOf(a.site) - sites.indexOf(b.site))
    .map(({ site, turn }) => ({ id: `${site}#${turn}`, site, speed: 1 }));
}

function fixedSlots(tasks: Prospect[]): Slot[] {
  const taken = new Map<string, number>();
  return tasks.flatMap(({ name, settled }) => {
    if (!settled) return [];
    const { resource, start, end } = settled;
    const turn = end ? (taken.get(resource) ?? 0) : 0;
    if (end) taken.set(resource, turn + 1);
    return { id: `${name}#0`, machine: `${resource}#${turn}`, start, end };
  });
}
