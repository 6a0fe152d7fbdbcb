import { byPriority, type Network, place, readyTime } from './network';

/** Gives the tasks the machines and the order of the previous plan. False if one of them has no machine there. */
export function keepPrevious({ nodes, hosts, progress }: Network): boolean {
  const previous = new Map(progress.previous?.map((slot) => [slot.id, slot]));
  for (const node of nodes) {
    const slot = previous.get(node.id);
    const host = slot && node.hosts.find(({ id }) => id === slot.machine);
    if (!host) return false;
    node.host = host;
    // By its middle, a task of no length sorts before one that starts with it.
    node.priority = -(slot.start + slot.end);
  }
  const free = hosts.map(() => 0);
  for (const node of byPriority(nodes)) {
    place(node, node.host, Math.max(free[node.host.index] ?? 0, readyTime(node, node.host)));
    free[node.host.index] = node.end;
  }
  return true;
}
