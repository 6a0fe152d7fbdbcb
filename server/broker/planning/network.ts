// The tasks that remain, linked to each other and to their machines. Algorithms write their schedule into the nodes.
import TinyQueue from 'tinyqueue';
import { InputError } from '../../model/errors';
import { graphFaults } from './graph';
import type { Link, Platform, Progress, Slot, Task } from './types';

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
  start = 0;
  end = 0;
  priority = 0;
  /** How many parents have yet to be listed. */
  waiting = 0;
  /** The longest way from its start to the end of the schedule. */
  tail = 0;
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

const timeOver = (link: Link, bytes: number): number => link.latencySeconds + bytes / link.bytesPerSecond;

function hostsOf({ machines }: Platform, { now, fixed, lost }: Progress): Host[] {
  const free = new Map<string, number>();
  for (const { machine, end } of fixed) free.set(machine, Math.max(free.get(machine) ?? now, end));
  const sites = new Map(machines.map(({ site }, index) => [site, index]));
  return machines
    .filter(({ id }) => !lost?.includes(id))
    .map(({ id, site, speed, freeAt = 0 }, index) => ({
      index,
      id,
      site: sites.get(site) ?? 0,
      speed,
      free: Math.max(freeAt, free.get(id) ?? now),
    }));
}

function releases(hosts: Host[], platform: Platform, progress: Progress): (task: Task) => readonly number[] {
  const free = hosts.map((host) => host.free);
  const fixed = new Map(progress.fixed.map((slot) => [slot.id, slot]));
  const headedFor = new Map(progress.previous?.map(({ id, machine }) => [id, machine]));
  const sites = new Map(platform.machines.map(({ id, site }) => [id, site]));
  const arrival = (from: Slot, bytes: number, task: Task, host: Host): number => {
    if (from.machine === host.id) return from.end;
    const sent = headedFor.get(task.id) === host.id ? from.end : Math.max(from.end, progress.now);
    return (
      sent + timeOver(sites.get(from.machine) === sites.get(host.id) ? platform.localLink : platform.remoteLink, bytes)
    );
  };
  return (task) => {
    const { notBefore } = task;
    let release = notBefore ? free.map((time) => Math.max(time, notBefore)) : free;
    for (const { id, bytes } of task.after) {
      const from = fixed.get(id);
      if (from) release = hosts.map((host) => Math.max(release[host.index] ?? 0, arrival(from, bytes, task, host)));
    }
    return release;
  };
}

function hostsFor({ id, machines }: Task, hosts: Host[]): Host[] {
  const names = machines && new Set(machines);
  const able = names ? hosts.filter((host) => names.has(host.id)) : hosts;
  if (!able.length) throw new InputError([{ path: '', message: `no machine is left that can run "${id}"` }]);
  return able;
}

/** Throws an InputError if the graph has a fault, or a task has no machine. */
export function connect(tasks: readonly Task[], platform: Platform, progress: Progress): Network {
  const faults = graphFaults(tasks);
  if (faults.length) throw new InputError(faults.map(({ message }) => ({ path: '', message })));
  const hosts = hostsOf(platform, progress);
  const releaseOf = releases(hosts, platform, progress);
  const started = new Set(progress.fixed.map(({ id }) => id));
  const remaining = tasks.filter(({ id }) => !started.has(id));
  const nodes = new Map<string, Node>();
  for (const task of remaining) {
    nodes.set(task.id, new Node(nodes.size, task.id, task.seconds, hostsFor(task, hosts), releaseOf(task)));
  }
  for (const task of remaining) {
    const child = nodes.get(task.id) as Node;
    for (const { id, bytes } of task.after) {
      const parent = nodes.get(id);
      const [local, remote] = [timeOver(platform.localLink, bytes), timeOver(platform.remoteLink, bytes)];
      if (!parent) continue;
      child.parents.push({ node: parent, bytes, local, remote });
      parent.children.push({ node: child, bytes, local, remote });
    }
  }
  return { nodes: byPriority([...nodes.values()]), hosts, platform, progress };
}
