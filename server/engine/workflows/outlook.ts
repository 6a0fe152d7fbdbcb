// What the planner is told of the tasks that are left, and of the resources that could take them.
import { setImmediate as nextTurn } from 'node:timers/promises';
import { guessedSeconds } from '../../broker/planning/estimates';
import type { Login } from '../../broker/types';
import type { JobSpec } from '../../model/job';
import { sum } from '../../model/lists';
import { demandsOf, jobCountOf, type TaskSpec } from '../../model/workflow';
import { earlierRuns } from '../../store/run-times';
import { fingerprintOf } from '../../store/workflows';
import type { Context } from '../context';
import type { Stations } from '../stations';
import type { Outlook, Prospect } from './problem';

const TASKS_PER_TURN = 500;

export const isUsable = ({ state, drained, survey }: Login): boolean =>
  state === 'ready' && !drained && Boolean(survey?.partitions.some(({ up }) => up));

/** As if none had started. `ownCpus` are those that the workflow holds at each resource. */
export async function outlookFor(
  context: Context,
  stations: Stations,
  ownerId: string,
  tasks: TaskSpec[],
  ownCpus: Map<string, number> = new Map(),
): Promise<Outlook> {
  const cpus = new Map<string, number>();
  for (const login of stations.logins().filter(isUsable)) {
    const { name } = login.resource;
    const free = sum(login.survey?.nodes ?? [], (node) => (node.up ? node.freeCpus : 0));
    const all = sum(login.survey?.nodes ?? [], (node) => (node.up ? node.cpus : 0));
    cpus.set(name, Math.max(cpus.get(name) ?? 0, Math.min(all, free + (ownCpus.get(name) ?? 0))));
  }

  const places = new Map<string, string[]>();
  const prospects: (Prospect & { fingerprint: string })[] = [];
  for (const task of tasks) {
    if (prospects.length % TASKS_PER_TURN === TASKS_PER_TURN - 1) await nextTurn();
    const shape = demandsOf(task.spec);
    const resources = places.get(shape) ?? resourcesFor(context, ownerId, task.spec, cpus, ownCpus);
    places.set(shape, resources);
    prospects.push({
      ...{ name: task.name, after: task.after, cpus: task.spec.cpus, jobs: jobCountOf(task), resources },
      ...{ seconds: 0, bytes: 0, fingerprint: fingerprintOf(task.spec) },
    });
  }

  const earlier = await earlierRuns(context.db, ownerId, [...new Set(prospects.map((task) => task.fingerprint))]);
  return {
    cpus,
    tasks: prospects.map(({ fingerprint, ...prospect }, at) => {
      const { estimateSeconds, spec } = tasks[at] as TaskSpec;
      const { seconds = guessedSeconds(spec), bytes = 0 } = earlier.get(fingerprint) ?? {};
      return { ...prospect, seconds: estimateSeconds ?? seconds, bytes };
    }),
  };
}

/** Best first. Of those that could run it: the ones with room, if there are any, that the job's own rank likes most. */
function resourcesFor(
  { broker }: Context,
  ownerId: string,
  spec: JobSpec,
  cpus: Outlook['cpus'],
  ownCpus: Map<string, number>,
): string[] {
  if (spec.observe) return [];
  const now = Date.now();
  const { rows } = broker.explain({ ownerId, spec, avoid: [], id: '0', submission: 0, queuedAt: now, moves: 0 }, now);
  const able = rows.filter(({ verdict, resource }) => (verdict === 'now' || verdict === 'later') && cpus.has(resource));
  const withRoom = able.filter(({ verdict, resource }) => verdict === 'now' || ownCpus.has(resource));
  const choice = withRoom.length ? withRoom : able;
  const topRank = Math.max(...choice.map(({ rank = 0 }) => rank));
  return [...new Set(choice.filter(({ rank = 0 }) => rank === topRank).map(({ resource }) => resource))];
}
