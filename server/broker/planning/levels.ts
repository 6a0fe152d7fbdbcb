import { type Host, type Network, type Node, place, readyTime } from './network';

/** Level by level, each task to the machine that is available first. Ties within a level stay in topological order. */
export function byLevels({ nodes, hosts }: Network, compare: (a: Node, b: Node) => number): void {
  for (const node of nodes) {
    node.priority = node.parents.reduce((level, edge) => Math.max(level, edge.node.priority + 1), 0);
  }
  const free = hosts.map((host) => host.free);
  const freeAt = (host: Host): number => free[host.index] ?? 0;
  for (const node of nodes.toSorted((a, b) => a.priority - b.priority || compare(a, b))) {
    const host = node.hosts.reduce((first, other) => (freeAt(other) < freeAt(first) ? other : first));
    place(node, host, Math.max(freeAt(host), readyTime(node, host)));
    free[host.index] = node.end;
  }
}
