import { groupBy, sum } from '../../model/lists';
import type { SiteSettings } from '../../model/settings';
import type { SiteNode, Survey } from '../../model/survey';
import { ask } from '../shell';
import type { Conversation } from '../translator';
import { askAccount, askRecords, type Cluster, jobLimit, partitionsOf, waitingJobs } from './queues';
import { bytesOf, type Fields, isTrue, listOf, numberOf } from './records';

const DOWN = /down|offline|unknown|stale|unresolvable|maintenance|provision/i;

export function* survey(settings: SiteSettings): Conversation<Survey> {
  const account = yield* askAccount();
  const [server = {}] = (yield* askRecords('qstat -B -f')).values();
  const queues = yield* askRecords('qstat -Q -f');
  const vnodes = [...(yield* askRecords('pbsnodes -a -v'))].map(([name, fields]): Fields => ({ ...fields, name }));
  // A host may be divided into several vnodes, and a chunk may span them.
  const hosts = groupBy(vnodes, (vnode) => vnode['resources_available.host'] ?? vnode.name ?? '');
  const cluster: Cluster = {
    account,
    server,
    queues,
    waiting: waitingJobs(yield* ask('qstat -i -t -w')),
    nodesOf: (name, queue) =>
      [...hosts].filter(([, parts]) => parts.some((vnode) => serves(vnode, name, queue))).map(([host]) => host),
  };
  const maxArraySize = numberOf(server.max_array_size);
  const maxJobs = jobLimit(cluster, (fields) => userLimit(fields.max_queued, account.user));
  return {
    partitions: partitionsOf(cluster),
    nodes: [...hosts].map(([name, parts]) => nodeOf(name, parts, settings)),
    settings: { ...(maxArraySize && { maxArraySize }), ...(maxJobs && { maxJobs }) },
  };
}

/** Sites tie nodes to a queue by name, or by a label such as Qlist that the queue adds to every chunk. */
function serves(vnode: Fields, name: string, queue: Fields): boolean {
  const isTied = vnode.queue ? vnode.queue === name : !isTrue(queue.hasnodes);
  return (
    isTied &&
    Object.entries(queue).every(([key, label = '']) => {
      const [, resource] = /^default_chunk\.(.*)/.exec(key) ?? [];
      const isLabel = resource && /^(?!(true|false)$)[a-z]/i.test(label);
      return !isLabel || listOf(vnode[`resources_available.${resource}`]).includes(label);
    })
  );
}

function nodeOf(name: string, vnodes: Fields[], settings: SiteSettings): SiteNode {
  const { memoryAttribute = 'mem', gpuAttribute = 'ngpus', diskAttribute } = settings;
  const amounts = (resource: string, read: (text: string | undefined) => number | undefined): [number, number] => {
    const all = (vnode: Fields): number => read(vnode[`resources_available.${resource}`]) ?? 0;
    const left = (vnode: Fields): number =>
      Math.max(0, all(vnode) - (read(vnode[`resources_assigned.${resource}`]) ?? 0));
    return [sum(vnodes, all), sum(vnodes, (vnode) => (vnode.state === 'free' ? left(vnode) : 0))];
  };
  const [cpus, freeCpus] = amounts('ncpus', numberOf);
  const [memoryBytes, freeMemoryBytes] = amounts(memoryAttribute, bytesOf);
  const [gpus, freeGpus] = amounts(gpuAttribute, numberOf);
  return {
    name,
    up: vnodes.some((vnode) => !DOWN.test(vnode.state ?? 'unknown')),
    cpus,
    freeCpus,
    ...(memoryBytes && { memoryBytes, freeMemoryBytes }),
    gpus,
    freeGpus,
    ...(diskAttribute && { diskBytes: amounts(diskAttribute, bytesOf)[0] }),
  };
}

/** Reads `[u:PBS_GENERIC=100],[u:ada=500]`. */
function userLimit(limits: string | undefined, user: string): number | undefined {
  const byUser = new Map([...(limits ?? '').matchAll(/\[u:([^=]+)=(\d+)\]/g)].map(([, name, limit]) => [name, limit]));
  return numberOf(byUser.get(user) ?? byUser.get('PBS_GENERIC'));
}
