import TinyQueue from 'tinyqueue';
import { sum } from '../../model/lists';
import { latestEnd, type Network, type Node } from './network';
import type { Plan } from './types';

/** A task on its fastest machine with free transfers: the least time before it, and after it. */
interface Ideal {
  node: Node;
  head: number;
  duration: number;
  tail: number;
  /** The parent that ends last. */
  before?: Ideal;
}

const endOf = ({ head, duration }: Ideal): number => head + duration;

function idealsOf(nodes: readonly Node[]): Ideal[] {
  const ideals = new Array<Ideal>(nodes.length);
  const of = (node: Node): Ideal => ideals[node.index] as Ideal;
  for (const node of nodes) {
    const ideal: Ideal = { node, head: Infinity, duration: Infinity, tail: NaN, before: undefined };
    for (const { index, speed } of node.hosts) {
      ideal.head = Math.min(ideal.head, node.release[index] ?? 0);
      ideal.duration = Math.min(ideal.duration, node.seconds / speed);
    }
    for (const parent of node.parents.map((edge) => of(edge.node))) {
      if (endOf(parent) < ideal.head) continue;
      ideal.head = endOf(parent);
      ideal.before = parent;
    }
    ideals[node.index] = ideal;
  }
  for (const node of nodes.toReversed()) {
    const children = node.children.map((edge) => of(edge.node));
    of(node).tail = children.reduce((longest, { duration, tail }) => Math.max(longest, duration + tail), 0);
  }
  return ideals;
}

/**
 * The makespan if all machines were one, of their summed speed, and tasks could be interrupted.
 * Running the task with the longest tail is then optimal (Jackson's rule).
 */
function pooledMakespan(ideals: Ideal[], speed: number): number {
  const arrivals = ideals.toSorted((a, b) => b.head - a.head);
  const open = new TinyQueue<{ left: number; tail: number }>([], (a, b) => b.tail - a.tail);
  let makespan = 0;
  for (let arrival = arrivals.pop(); arrival; arrival = arrivals.pop()) {
    open.push({ left: arrival.node.seconds / speed, tail: arrival.tail });
    const until = arrivals.at(-1)?.head ?? Infinity;
    let now = arrival.head;
    for (let task = open.peek(); task; task = open.peek()) {
      if (now + task.left > until) {
        task.left -= until - now;
        break;
      }
      now += task.left;
      makespan = Math.max(makespan, now + task.tail);
      open.pop();
    }
  }
  return makespan;
}

export function boundsOf({ nodes, hosts, progress }: Network): Pick<Plan, 'criticalPath' | 'lowerBound'> {
  const ideals = idealsOf(nodes);
  let last: Ideal | undefined;
  for (const ideal of ideals) if (!ideal.node.children.length && (!last || endOf(ideal) > endOf(last))) last = ideal;
  const tasks: string[] = [];
  for (let step = last; step; step = step.before) tasks.push(step.node.id);
  const end = last ? endOf(last) : 0;
  const speed = sum(hosts, (host) => host.speed);
  return {
    criticalPath: { end, tasks: tasks.reverse() },
    lowerBound: Math.max(end, pooledMakespan(ideals, speed), latestEnd(progress.fixed)),
  };
}
