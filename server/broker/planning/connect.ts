import { type InputError, invalid } from '../../model/errors';
import { describeCycle, sortGraph } from '../../model/graph';
import { byPriority, type Host, type Network, Node } from './network';
import type { Link, Platform, Progress, Slot, Task } from './types';

const timeOver = (link: Link, bytes: number): number => link.latencySeconds + bytes / link.bytesPerSecond;

function hostsOf({ machines }: Platform, { now, fixed, lost }: Progress): Host[] {
  const free = new Map<string, number>();
  for (const { machine, end } of fixed) free.set(machine, Math.max(free.get(machine) ?? now, end));
  const sites = new Map(machines.map(({ site }, index) => [site, index]));
  return machines
    .filter(({ id }) => !lost?.includes(id))
    .map(({ id, site, speed }, index) => ({ index, id, site: sites.get(site) ?? 0, speed, free: free.get(id) ?? now }));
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
    let release = free;
    for (const { id, bytes } of task.after) {
      const from = fixed.get(id);
      if (from) release = hosts.map((host) => Math.max(release[host.index] ?? 0, arrival(from, bytes, task, host)));
    }
    return release;
  };
}

function choices(hosts: Host[]): (task: Task) => readonly Host[] {
  // Many tasks share one list of machines.
  const known = new Map<Task['machines'], Host[]>([[undefined, hosts]]);
  return ({ id, machines }) => {
    let able = known.get(machines);
    if (!able) {
      const names = new Set(machines);
      able = hosts.filter((host) => names.has(host.id));
      known.set(machines, able);
    }
    if (!able.length) throw invalid('', `no machine is left that can run "${id}"`);
    return able;
  };
}

function cycleAmong(nodes: Node[]): InputError {
  const sorted = sortGraph(nodes.map(({ parents }) => parents.map(({ node }) => node.index)));
  return invalid('', describeCycle(('cycle' in sorted ? sorted.cycle : []).map((index) => nodes[index]?.id)));
}

/** Throws an InputError for a cycle, an unknown or repeated name, or a task that has no machine. */
export function connect(tasks: readonly Task[], platform: Platform, progress: Progress): Network {
  const hosts = hostsOf(platform, progress);
  const hostsFor = choices(hosts);
  const releaseOf = releases(hosts, platform, progress);
  const started = new Set(progress.fixed.map(({ id }) => id));
  const remaining = tasks.filter(({ id }) => !started.has(id));
  const byId = new Map<string, Node>();
  for (const task of remaining) {
    if (byId.has(task.id)) throw invalid('', `two tasks are named "${task.id}"`);
    byId.set(task.id, new Node(byId.size, task.id, task.seconds, hostsFor(task), releaseOf(task)));
  }
  const listed = [...byId.values()];
  for (const child of listed) {
    for (const { id, bytes } of (remaining[child.index] as Task).after) {
      if (started.has(id)) continue;
      const parent = byId.get(id);
      if (!parent) throw invalid('', `"${child.id}" comes after "${id}", but there is no such task`);
      const local = timeOver(platform.localLink, bytes);
      const remote = timeOver(platform.remoteLink, bytes);
      child.parents.push({ node: parent, bytes, local, remote });
      parent.children.push({ node: child, bytes, local, remote });
    }
  }
  const nodes = byPriority(listed);
  if (nodes.length < listed.length) throw cycleAmong(listed);
  return { nodes, hosts, platform, progress };
}
