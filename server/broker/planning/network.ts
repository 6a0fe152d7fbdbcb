// The tasks that remain, linked to each other and to their machines. Algorithms write their schedule into the nodes.
import TinyQueue from 'tinyqueue';
import type { Platform, Progress } from './types';

export interface Host {
  readonly index: number;
  readonly id: string;
  readonly site: number;
  readonly speed: number;
  /** When its running task ends, or now. */
  readonly free: number;
}

/** Leads to a parent or a child, with the transfer's time inside a site and between sites. */
export interface Edge {
  readonly node: Node;
  readonly bytes: number;
  readonly local: number;
  readonly remote: number;
}

export class Node {
  readonly parents: Edge[] = [];
  readonly children: Edge[] = [];
  host: Host;
  // Not 0: V8 would lay these out as integers, and rebuild every node at its first fraction.
  start = NaN;
  end = NaN;
  priority = NaN;
  /** How many parents have yet to be listed. */
  waiting = 0;
  /** The longest way from its start to the end of the schedule. */
  tail = NaN;
  /** Its place in its host's queue, and its neighbours there. */
  position = 0;
  previous: Node | undefined = undefined;
  next: Node | undefined = undefined;
  isMoving = false;

  constructor(
    readonly index: number,
    readonly id: string,
    readonly seconds: number,
    readonly hosts: readonly Host[],
    /** By host: when it is free and has the outputs of the fixed tasks. */
    readonly release: readonly number[],
  ) {
    this.host = hosts[0] as Host;
  }
}

export interface Network {
  /** Parents before children, and otherwise as listed. */
  readonly nodes: readonly Node[];
  readonly hosts: readonly Host[];
  readonly platform: Platform;
  readonly progress: Progress;
}

export function transferTime(edge: Edge, from: Host, to: Host): number {
  if (from === to) return 0;
  return from.site === to.site ? edge.local : edge.remote;
}

/** When the node could start on the host, were the host idle. */
export function readyTime(node: Node, host: Host): number {
  let ready = node.release[host.index] ?? 0;
  for (const edge of node.parents) {
    const arrival = edge.node.end + transferTime(edge, edge.node.host, host);
    if (arrival > ready) ready = arrival;
  }
  return ready;
}

export function place(node: Node, host: Host, start: number): void {
  node.host = host;
  node.start = start;
  node.end = start + node.seconds / host.speed;
}

export function latestEnd(slots: readonly { end: number }[]): number {
  return slots.reduce((latest, { end }) => Math.max(latest, end), 0);
}

/** Highest priority first, ties as listed in the workflow, but never a child before its parent. */
export function byPriority(nodes: readonly Node[]): Node[] {
  for (const node of nodes) node.waiting = node.parents.length;
  const roots = nodes.filter((node) => !node.waiting);
  const ready = new TinyQueue(roots, (a, b) => b.priority - a.priority || a.index - b.index);
  const order: Node[] = [];
  for (let node = ready.pop(); node; node = ready.pop()) {
    order.push(node);
    for (const { node: child } of node.children) if (!--child.waiting) ready.push(child);
  }
  return order;
}
