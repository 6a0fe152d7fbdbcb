// Heterogeneous Earliest Finish Time: Topcuoglu, Hariri and Wu, IEEE TPDS 13(3), 2002.
import { groupBy, sum } from '../../model/lists';
import { byPriority, type Network, type Node, place, readyTime } from './network';
import { Timeline } from './timeline';
import type { Link } from './types';

/** The mean over all pairs of distinct machines. */
function meanLink({ hosts, platform: { localLink, remoteLink } }: Network): Link {
  const pairs = (count: number): number => count * (count - 1);
  const all = pairs(hosts.length);
  if (!all) return { latencySeconds: 0, bytesPerSecond: Infinity };
  const local = sum([...groupBy(hosts, ({ site }) => site).values()], ({ length }) => pairs(length));
  const mean = (key: keyof Link): number => (local * localLink[key] + (all - local) * remoteLink[key]) / all;
  return { latencySeconds: mean('latencySeconds'), bytesPerSecond: mean('bytesPerSecond') };
}

/** Sets each priority to the longest way from the task's start to the workflow's end, at mean costs. */
export function rankUpward(network: Network): void {
  const { latencySeconds, bytesPerSecond } = meanLink(network);
  for (const node of network.nodes.toReversed()) {
    let rest = 0;
    for (const { node: child, bytes } of node.children) {
      rest = Math.max(rest, latencySeconds + bytes / bytesPerSecond + child.priority);
    }
    let total = 0;
    for (const { speed } of node.hosts) total += node.seconds / speed;
    node.priority = total / node.hosts.length + rest;
  }
}

/** Gives each task in turn the first gap that is long enough, on the machine where it ends soonest. */
export function placeEarliest({ hosts }: Network, order: readonly Node[]): void {
  const timelines = hosts.map(() => new Timeline());
  for (const node of order) {
    node.end = Infinity;
    for (const host of node.hosts) {
      const ready = readyTime(node, host);
      const duration = node.seconds / host.speed;
      if (ready + duration >= node.end) continue;
      const start = (timelines[host.index] as Timeline).earliestStart(ready, duration);
      if (start + duration < node.end) place(node, host, start);
    }
    timelines[node.host.index]?.occupy(node.start, node.end);
  }
}

export function heft(network: Network): void {
  rankUpward(network);
  placeEarliest(network, byPriority(network.nodes));
}
