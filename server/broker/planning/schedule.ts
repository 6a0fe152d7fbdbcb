import { sum } from '../../model/lists';
import { type Host, type Network, type Node, place, readyTime, transferTime } from './network';

/** For each host, its tasks in order. All times follow from that. */
export type Queues = readonly (readonly Node[])[];

/** What `work` counts for a task, beside 1 for each edge. */
const NODE_WORK = 4;
/** A graph of this size no longer fits the processor's cache, and each step takes twice as long. */
const CACHED_SIZE = 20_000;
const SLOWEST_STEP = 5;

/** The queues of nodes that have been placed, given with parents before children. */
export function queuesOf({ hosts }: Network, order: readonly Node[]): Node[][] {
  const queues = hosts.map((): Node[] => []);
  for (const node of order.toSorted((a, b) => a.start - b.start || a.end - b.end)) queues[node.host.index]?.push(node);
  return queues;
}

/** The longest way from the node's end, through a child that stays in place, to the end of the schedule. */
export function restAfter(node: Node): number {
  let rest = 0;
  for (const edge of node.children) {
    const way = transferTime(edge, node.host, edge.node.host) + edge.node.tail;
    if (way > rest && !edge.node.isMoving) rest = way;
  }
  return rest;
}

/** The schedule that a search is changing, the shortest that it has seen, and the work that it has done. */
export class Schedule {
  /** Infinity if the queues wait for each other. */
  makespan = Infinity;
  /** The tasks that cannot be delayed without delaying the end. */
  readonly critical: Node[] = [];
  shortest: { makespan: number; queues: Queues } = { makespan: Infinity, queues: [] };
  /** Steps so far, each about as long as following one edge. */
  work = 0;
  /** The work of visiting every task and edge. */
  readonly size: number;
  private readonly queues: (readonly Node[])[] = [];
  private readonly order: Node[];

  constructor(readonly network: Network) {
    const size = sum(network.nodes, ({ parents }) => NODE_WORK + parents.length);
    this.size = size * Math.min(SLOWEST_STEP, 1 + size / CACHED_SIZE);
    this.order = [...network.nodes];
  }

  queueOf(host: Host): readonly Node[] {
    return this.queues[host.index] ?? [];
  }

  load(queues: Queues): void {
    for (const host of this.network.hosts) this.assign(host, queues[host.index] ?? []);
    this.retime();
  }

  assign(host: Host, queue: readonly Node[]): void {
    this.queues[host.index] = queue;
    let previous: Node | undefined;
    for (const node of queue) {
      node.host = host;
      node.position = previous ? previous.position + 1 : 0;
      node.previous = previous;
      node.next = undefined;
      if (previous) previous.next = node;
      previous = node;
    }
  }

  retime(): void {
    this.work += this.size;
    this.makespan = this.startEarly();
    if (this.makespan === Infinity) return;
    this.findTails();
    if (this.makespan < this.shortest.makespan) this.shortest = { makespan: this.makespan, queues: [...this.queues] };
  }

  private startEarly(): number {
    const { order } = this;
    let listed = 0;
    for (const node of this.network.nodes) {
      node.waiting = node.parents.length + (node.previous ? 1 : 0);
      if (!node.waiting) order[listed++] = node;
    }
    let makespan = 0;
    for (let index = 0; index < listed; index++) {
      const node = order[index] as Node;
      place(node, node.host, Math.max(node.previous ? node.previous.end : 0, readyTime(node, node.host)));
      if (node.end > makespan) makespan = node.end;
      for (const { node: child } of node.children) if (!--child.waiting) order[listed++] = child;
      if (node.next && !--node.next.waiting) order[listed++] = node.next;
    }
    return listed < order.length ? Infinity : makespan;
  }

  private findTails(): void {
    const longest = this.makespan * (1 - 1e-9);
    this.critical.length = 0;
    for (let index = this.order.length - 1; index >= 0; index--) {
      const node = this.order[index] as Node;
      node.tail = node.end - node.start + Math.max(node.next ? node.next.tail : 0, restAfter(node));
      if (node.start + node.tail >= longest) this.critical.push(node);
    }
  }
}
