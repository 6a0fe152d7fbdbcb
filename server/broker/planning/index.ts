import type { Algorithm } from '../../model/workflow';
import { best } from './best';
import { boundsOf } from './bounds';
import { connect } from './connect';
import { heft } from './heft';
import { byLevels } from './levels';
import { latestEnd, type Network } from './network';
import type { Plan, PlanOptions, Platform, Task } from './types';

export * from './types';

const SCHEDULERS: Record<Algorithm, (network: Network, lowerBound: number, effort: number) => void> = {
  topological: (network) => byLevels(network, () => 0),
  'longest-first': (network) => byLevels(network, (a, b) => b.seconds - a.seconds),
  'shortest-first': (network) => byLevels(network, (a, b) => a.seconds - b.seconds),
  heft,
  best,
};

/** Throws an InputError for a cycle, an unknown or repeated name, or a task that has no machine. */
export function planWorkflow(tasks: readonly Task[], platform: Platform, options: PlanOptions = {}): Plan {
  const { algorithm = 'best', progress = { now: 0, fixed: [] }, effort = 1 } = options;
  const network = connect(tasks, platform, progress);
  const { criticalPath, lowerBound } = boundsOf(network);
  SCHEDULERS[algorithm](network, lowerBound, effort);
  const planned = network.nodes.map(({ id, host, start, end }) => ({ id, machine: host.id, start, end }));
  const slots = [...progress.fixed, ...planned].sort((a, b) => a.start - b.start || a.end - b.end);
  const makespan = latestEnd(slots);
  // The bound adds the same times in another order, so it can be a rounding error above a perfect plan.
  return { algorithm, makespan, lowerBound: Math.min(lowerBound, makespan), criticalPath, tasks: slots };
}
