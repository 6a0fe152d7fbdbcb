// List scheduling, alternately from the start and from the end. Going backward shows where the inputs of a join
// belong, and each sweep takes its order from the one before, which closes the gaps that it left.
import { placeEarliest, rankUpward } from './heft';
import { byPriority, type Edge, type Network, Node } from './network';
import type { Random } from './random';
import { queuesOf, type Schedule } from './schedule';

const SWEEPS_PER_ORDER = 4;
/** The most by which chance raises a rank, as a share of it. */
const RANK_NOISE = 0.5;
/** The work of trying a machine, beside that of timing the task. */
const TRIAL_WORK = 0.6;

/** One direction of time. Its nodes stand at the index that they share with their twins in the other. */
interface Side {
  network: Network;
  nodes: Node[];
}

function sidesOf(network: Network): [Side, Side] {
  const nodes = network.nodes.toSorted((a, b) => a.index - b.index);
  const always = network.hosts.map(() => 0);
  const twins = nodes.map(({ index, id, seconds, hosts }) => new Node(index, id, seconds, hosts, always));
  const twinOf = ({ index }: Node): Node => twins[index] as Node;
  const turned = ({ node, bytes, local, remote }: Edge): Edge => ({ node: twinOf(node), bytes, local, remote });
  for (const node of nodes) {
    for (const edge of node.children) twinOf(node).parents.push(turned(edge));
    for (const edge of node.parents) twinOf(node).children.push(turned(edge));
  }
  return [
    { network, nodes },
    { network: { ...network, nodes: network.nodes.map(twinOf).reverse() }, nodes: twins },
  ];
}

export const sweepWork = ({ size, network }: Schedule): number => size * network.hosts.length * TRIAL_WORK;

/** Sweeps from ever new orders, for as long as `mayDo` allows that much work. */
export function sweep(schedule: Schedule, random: Random, mayDo: (work: number) => boolean): void {
  const work = sweepWork(schedule);
  if (!mayDo(work)) return;
  const [forward, backward] = sidesOf(schedule.network);
  for (let count = 0; mayDo(work); count++) {
    const round = Math.floor(count / SWEEPS_PER_ORDER);
    const [side, other] = (count + round) % 2 ? [forward, backward] : [backward, forward];
    if (count % SWEEPS_PER_ORDER === 0) {
      const noise = round < 2 ? 0 : RANK_NOISE * random();
      rankUpward(side.network);
      for (const node of side.nodes) node.priority *= 1 + noise * random();
    }
    const order = byPriority(side.network.nodes);
    placeEarliest(side.network, order);
    const twinOf = ({ index }: Node): Node => other.nodes[index] as Node;
    for (const node of order) twinOf(node).priority = node.end;
    const queues = queuesOf(side.network, order);
    schedule.work += work;
    schedule.load(side === forward ? queues : queues.map((queue) => queue.map(twinOf).reverse()));
  }
}
