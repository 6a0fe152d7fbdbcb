// Queues as partitions. PBS and Torque describe them in the same words.

import { sum } from '../../model/lists';
import type { Partition } from '../../model/survey';
import { secondsOf } from '../qsub';
import { ask, lines, unreadable } from '../shell';
import type { Conversation } from '../translator';
import { bytesOf, type Fields, isTrue, listOf, numberOf, parseRecords } from './records';

export interface Account {
  user: string;
  groups: string[];
}

export interface WaitingJob {
  /** Tables cut it short. */
  queue: string;
  cpus: number;
}

export interface Cluster {
  account: Account;
  server: Fields;
  queues: Map<string, Fields>;
  waiting: WaitingJob[];
  /** The names of the nodes on which an execution queue starts jobs. */
  nodesOf(name: string, queue: Fields): string[];
}

export function* askAccount(): Conversation<Account> {
  const [user = '', groups] = lines(yield* ask('id -un && { id -Gn || :; }'));
  return { user, groups: listOf(groups) };
}

/** A listing that cannot be empty on a working system. */
export function* askRecords(command: string): Conversation<Map<string, Fields>> {
  const text = yield* ask(command);
  const records = new Map([...parseRecords(text)].filter(([, fields]) => Object.keys(fields).length));
  if (!records.size) throw unreadable(command, text);
  return records;
}

/** Reads the table of `qstat -i`, whose last columns are cpus, memory, time, state and elapsed time. */
export function waitingJobs(table: string): WaitingJob[] {
  return lines(table)
    .map((line) => line.split(/\s+/))
    .filter((columns) => /^\d/.test(columns[0] ?? '') && columns.at(-2) === 'Q')
    .map((columns) => ({ queue: columns[2] ?? '', cpus: numberOf(columns.at(-5)) ?? 1 }));
}

/** The queues that take the account's jobs. A routing queue stands for all that it leads to. */
export function partitionsOf(cluster: Cluster): Partition[] {
  const { server, queues } = cluster;
  return [...queues].flatMap(([name, queue]) => {
    const ends = destinations(name, cluster, new Set());
    // R12, S12 and M12 belong to reservations.
    if (!ends.length || isTrue(queue.from_route_only) || /^[RSM]\d+$/.test(name)) return [];
    const limit = (resource: string, read: (text: string | undefined) => number | undefined): number | undefined => {
      const of = (fields: Fields): number | undefined => read(fields[`resources_max.${resource}`]);
      const largest = Math.max(...ends.map(([, end]) => of(end) ?? of(server) ?? Infinity));
      const least = Math.min(of(queue) ?? Infinity, largest);
      return least < Infinity ? least : undefined;
    };
    const pending = ends.map(([endName, end]) => pendingIn(endName, end, cluster));
    return {
      name,
      isDefault: name === server.default_queue,
      up: isOpen(queue) && ends.some(([, end]) => isOpen(end)),
      nodes: [...new Set(ends.flatMap(([endName, end]) => cluster.nodesOf(endName, end)))],
      maxTimeSeconds: limit('walltime', secondsOf),
      maxNodes: limit('nodect', numberOf),
      maxCpus: limit('ncpus', numberOf) ?? limit('procct', numberOf),
      maxMemoryBytes: limit('mem', bytesOf),
      pendingJobs: sum(pending, ({ jobs }) => jobs),
      pendingCpus: sum(pending, ({ cpus }) => cpus),
      attributes: {},
    };
  });
}

const isOpen = (queue: Fields): boolean => isTrue(queue.enabled) && isTrue(queue.started);

/** The execution queues that a job submitted here can reach. */
function destinations(name: string, cluster: Cluster, seen: Set<string>): [string, Fields][] {
  const queue = cluster.queues.get(name);
  if (!queue || seen.has(name) || !admits(queue, cluster.account)) return [];
  seen.add(name);
  if (!/^route/i.test(queue.queue_type ?? '')) return [[name, queue]];
  return listOf(queue.route_destinations).flatMap((next) => destinations(next.replace(/@.*/, ''), cluster, seen));
}

function admits(queue: Fields, { user, groups }: Account): boolean {
  const verdicts = [
    ...(isTrue(queue.acl_user_enable) ? [allows(queue.acl_users, [user])] : []),
    ...(isTrue(queue.acl_group_enable) ? [allows(queue.acl_groups, groups)] : []),
  ];
  return verdicts.every(Boolean) || (isTrue(queue.acl_logic_or) && verdicts.some(Boolean));
}

/** The first entry that names one of these decides. A bare `+` or `-` speaks for everyone else. */
function allows(list: string | undefined, names: string[]): boolean {
  const entries = listOf(list).map((entry) => ({ denies: entry[0] === '-', name: entry.replace(/^[+-]|@.*/g, '') }));
  const entry = entries.find(({ name }) => names.includes(name)) ?? entries.find(({ name }) => /^\*?$/.test(name));
  return entry ? !entry.denies : false;
}

/** Where a site hides other people's jobs, the queue still counts them, and each is taken to need one cpu. */
function pendingIn(name: string, queue: Fields, { waiting, queues }: Cluster): { jobs: number; cpus: number } {
  const visible = waiting.filter((job) =>
    queues.has(job.queue) ? job.queue === name : name.startsWith(job.queue.replace(/\*$/, '')),
  );
  const counted = numberOf(/Queued:(\d+)/.exec(queue.state_count ?? '')?.[1]) ?? 0;
  const hidden = Math.max(0, counted - visible.length);
  return { jobs: visible.length + hidden, cpus: sum(visible, ({ cpus }) => cpus) + hidden };
}

/** The most jobs that an account may have: the server's limit, or else what its most generous queue allows. */
export function jobLimit(
  { server, queues }: Cluster,
  limitOf: (fields: Fields) => number | undefined,
): number | undefined {
  const ofQueues = Math.max(...[...queues.values()].map((queue) => limitOf(queue) || Infinity));
  const limit = Math.min(limitOf(server) || Infinity, ofQueues);
  return Number.isFinite(limit) ? limit : undefined;
}
