// A workflow file in the planner's terms, from what the file alone says.
import { invalid } from '../../model/errors';
import type { JobSpec } from '../../model/job';
import { groupBy, sum } from '../../model/lists';
import { counted } from '../../model/units';
import { jobCountOf, type TaskSpec } from '../../model/workflow';
import type { Platform, Task } from './types';

const MOST_EDGES = 5_000_000;
export const GUESSED_SECONDS = 60;

/** For a task with no estimate and no earlier run. Its time limit says only that it takes no longer. */
export const guessedSeconds = ({ timeSeconds = Infinity }: JobSpec): number => Math.min(timeSeconds, GUESSED_SECONDS);

/** An array becomes a part for each machine at most, since every part has every edge. `resource` names a site. */
export function tasksOf(specs: readonly TaskSpec[], { machines }: Platform): Task[] {
  const atSite = new Map(
    Array.from(
      groupBy(machines, ({ site }) => site),
      ([site, own]) => [site, own.map(({ id }) => id)],
    ),
  );
  const partsOf = (task: TaskSpec): Omit<Task, 'after'>[] => {
    const { resource, array } = task.spec;
    const allowed = resource === undefined ? undefined : atSite.get(resource);
    if (resource && !allowed) {
      throw invalid(`tasks.${task.name}.resource`, `the platform has no site "${resource}"`);
    }
    const jobs = jobCountOf(task);
    const count = Math.min(jobs, (allowed ?? machines).length);
    return Array.from({ length: count }, (_, part) => ({
      id: array ? `${task.name}#${part + 1}` : task.name,
      seconds: (task.estimateSeconds ?? guessedSeconds(task.spec)) * Math.ceil((jobs - part) / count),
      machines: allowed,
    }));
  };
  const parts = new Map(specs.map((task) => [task.name, partsOf(task)]));
  const width = (name: string): number => parts.get(name)?.length ?? 0;
  if (sum(specs, ({ name, after }) => width(name) * sum(after, width)) > MOST_EDGES) {
    throw invalid('tasks', `more than ${counted(MOST_EDGES, 'edge')} between tasks and parts of arrays`);
  }
  return specs.flatMap((task) => {
    const after = task.after.flatMap((name) => parts.get(name) ?? []).map(({ id }) => ({ id, bytes: 0 }));
    return (parts.get(task.name) ?? []).map((part) => ({ ...part, after }));
  });
}
