import { sum } from '../../model/lists';
import type { SiteNode, Survey } from '../../model/survey';
import { askAccount, askRecords, type Cluster, jobLimit, partitionsOf, waitingJobs } from '../pbs/queues';
import { bytesOf, type Fields, listOf, numberOf } from '../pbs/records';
import { ask, lines, siteWords } from '../shell';
import type { Conversation } from '../translator';
import { isHeld, listJobs } from './status';

const DOWN = /down|offline|unknown|drain|fail|maint/;

export function* survey(): Conversation<Survey> {
  const hosts = yield* askRecords('pbsnodes -a');
  const common = { account: yield* askAccount(), queues: yield* askRecords('qstat -f -Q') };
  const isSlurm = [...hosts.values()].some((host) => reported(host, 'slurmstate'));
  return yield* (isSlurm ? surveySlurm : surveyTorque)(hosts, common);
}

type Common = Pick<Cluster, 'account' | 'queues'>;

function* surveyTorque(hosts: Map<string, Fields>, common: Common): Conversation<Survey> {
  const [server = {}] = (yield* askRecords('qstat -B -f')).values();
  const cluster: Cluster = {
    ...common,
    server,
    waiting: waitingJobs(yield* ask('qstat -i -t')),
    nodesOf: (_, queue) => {
      const needed = queue['resources_default.neednodes']?.split(':') ?? [];
      return [...hosts]
        .filter(([name, host]) => needed.every((property) => [name, ...listOf(host.properties)].includes(property)))
        .map(([name]) => name);
    },
  };
  const maxArraySize = numberOf(server.max_job_array_size);
  const maxJobs = jobLimit(cluster, (fields) => numberOf(fields.max_user_queuable));
  return {
    partitions: partitionsOf(cluster),
    nodes: [...hosts].map(([name, host]) => nodeOf(name, host, slotCount(host.jobs))),
    settings: { ...(maxArraySize && { maxArraySize }), ...(maxJobs && { maxJobs }) },
  };
}

/** Slurm's imitation gives the limits only in a table, and the load only in the list of jobs. */
function* surveySlurm(hosts: Map<string, Fields>, { account, queues }: Common): Conversation<Survey> {
  // It exits 153 even when it works.
  const table = yield 'qstat -q';
  if (!table.stdout.includes('Walltime')) throw new Error(siteWords(table));
  for (const line of lines(table.stdout)) {
    const [, name, walltime] = /^(\S+) +-- +-- +(\d+:\d\d:\d\d)/.exec(line) ?? [];
    const queue = [...queues].find(([full]) => full.slice(0, 16) === name)?.[1];
    if (queue) queue['resources_max.walltime'] = walltime;
  }
  const jobs = [...(yield* listJobs([], ['queue', 'Priority', 'exec_host', 'Resource_List.ncpus'])).values()];
  const used = new Map<string, number>();
  for (const job of jobs.filter(({ job_state }) => job_state === 'R')) {
    for (const [, host = '', cpus] of (job.exec_host ?? '').matchAll(/([^+/]+)\/(\d+)/g)) {
      used.set(host, (used.get(host) ?? 0) + Number(cpus));
    }
  }
  const partitions = partitionsOf({
    account,
    queues,
    // Nothing tells which queue is the default, or which nodes a queue has.
    server: { default_queue: [...queues.keys()][0] },
    nodesOf: () => [...hosts.keys()],
    waiting: jobs
      .filter((job) => job.job_state === 'Q' && !isHeld(job))
      .map((job) => ({ queue: job.queue ?? '', cpus: numberOf(job['Resource_List.ncpus']) ?? 1 })),
  });
  const nodes = [...hosts].map(([name, host]) => nodeOf(name, host, used.get(name) ?? 0));
  // The jobs of an array get ids that say nothing of their index.
  return { partitions, nodes, settings: { maxArraySize: 1 } };
}

/** One value of what a node reports of itself. */
function reported(host: Fields, name: string): string | undefined {
  return new RegExp(`(?:^|,)${name}=([^,]*)`).exec(host.status ?? '')?.[1];
}

/** Counts the slots in `0-3/12.server,4,6/13.server`. */
function slotCount(jobs: string | undefined): number {
  return sum(listOf(jobs), (entry) => {
    const [, first, last = first] = /^(\d+)(?:-(\d+))?/.exec(entry) ?? [];
    return first ? Number(last) - Number(first) + 1 : 0;
  });
}

function nodeOf(name: string, host: Fields, usedCpus: number): SiteNode {
  const up = !DOWN.test(host.state ?? 'unknown');
  const isOpen = up && !/exclusive|reserve/.test(host.state ?? '');
  const [cpus, gpus] = [numberOf(host.np) ?? 1, numberOf(host.gpus) ?? 0];
  const usedGpus = host.gpu_status?.match(/gpu_state=(Exclusive|Shared|Unavailable)/g)?.length ?? 0;
  // In Torque availmem includes swap. In Slurm it is all the memory that jobs may ask for.
  const available = bytesOf(reported(host, 'availmem'));
  const memoryBytes = bytesOf(reported(host, 'physmem')) ?? available;
  return {
    name,
    up,
    cpus,
    freeCpus: isOpen ? Math.max(0, cpus - usedCpus) : 0,
    ...(memoryBytes && { memoryBytes, freeMemoryBytes: Math.min(memoryBytes, available ?? memoryBytes) }),
    gpus,
    freeGpus: isOpen ? Math.max(0, gpus - usedGpus) : 0,
  };
}
