import { boundsOf } from './bounds';
import { heft } from './heft';
import { byLevels } from './levels';
import { byPriority, connect, latestEnd, type Network, place, readyTime } from './network';
import type { Algorithm, Plan, PlanOptions, Platform, Progress, Task } from './types';

export { type GraphFault, graphFaults } from './graph';
export * from './types';

const SCHEDULERS: Record<Algorithm, (network: Network, effort: number) => void> = {
  topological: (network) => byLevels(network, () => 0),
  'longest-first': (network) => byLevels(network, (a, b) => b.seconds - a.seconds),
  'shortest-first': (network) => byLevels(network, (a, b) => a.seconds - b.seconds),
  heft,
  best: heft,
};

/** Throws an InputError if the graph has a fault, or a task has no machine. */
export function planWorkflow(tasks: readonly Task[], platform: Platform, options: PlanOptions = {}): Plan {
  const { algorithm = 'best', progress = { now: 0, fixed: [] }, effort = 1 } = options;
  const network = connect(tasks, platform, progress);
  SCHEDULERS[algorithm](network, effort);
  const planned = network.nodes.map(({ id, host, start, end }) => ({ id, machine: host.id, start, end }));
  const slots = [...progress.fixed, ...planned].sort((a, b) => a.start - b.start || a.end - b.end);
  const makespan = latestEnd(slots);
  const { criticalPath, lowerBound } = boundsOf(network);
  // The bound adds the same times in another order, so it can be a rounding error above a perfect plan.
  return { algorithm, makespan, lowerBound: Math.min(lowerBound, makespan), criticalPath, tasks: slots };
}

/** When the workflow ends if the rest keeps the previous plan's machines and order; Infinity if it cannot. */
export function makespanIfKept(tasks: readonly Task[], platform: Platform, progress: Progress): number {
  const { nodes, fixed } = connect(tasks, platform, progress);
  const previous = new Map(progress.previous?.map(({ id, machine }, position) => [id, { machine, position }]));
  for (const node of nodes) node.priority = -(previous.get(node.id)?.position ?? 0);
  const free = new Map<string, number>();
  for (const node of byPriority(nodes)) {
    const host = node.hosts.find(({ id }) => id === previous.get(node.id)?.machine);
    if (!host) return Infinity;
    place(node, host, Math.max(free.get(host.id) ?? 0, readyTime(node, host)));
    free.set(host.id, node.end);
  }
  return Math.max(latestEnd(nodes), latestEnd(fixed));
}
