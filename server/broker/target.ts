// A partition as one login sees it, and the ads of both sides of a match.
import { type Ad, makeAd, parseExpression } from '../classad';
import { type JobSpec, nodeCount, rankCount, totalMemory } from '../model/job';
import { sum } from '../model/lists';
import type { Partition, SiteNode } from '../model/survey';
import { KiB, MiB } from '../model/units';
import { cpusPerNode, memoryOf } from './packing';
import type { Login, User } from './types';

export interface Target {
  login: Login;
  partition: Partition;
  nodes: SiteNode[];
  /** Of all its nodes. */
  cpus: number;
  /** The most that any one node has. Memory is absent where the scheduler does not say. */
  largest: { cpus: number; gpus: number; memoryBytes?: number; diskBytes?: number };
  gpuTypes: string[];
  maxNodes: number;
  ad: Ad;
}

const mebibytes = (bytes: number | undefined): number | undefined => bytes && Math.floor(bytes / MiB);
const kibibytes = (bytes: number | undefined): number | undefined => bytes && Math.floor(bytes / KiB);

/** A resource without a queue offers what the registry says, where that is given. */
export function nodesOf({ survey, hasQueue, resource }: Login): SiteNode[] {
  const nodes = survey?.nodes ?? [];
  if (hasQueue) return nodes;
  return nodes.map((node) => ({
    ...node,
    cpus: resource.cpus ?? node.cpus,
    memoryBytes: resource.memory ?? node.memoryBytes,
  }));
}

export function targetsOf(login: Login): Target[] {
  const byName = new Map(nodesOf(login).map((node) => [node.name, node]));
  return (login.survey?.partitions ?? [])
    .filter(({ name }) => login.resource.partitions?.includes(name) ?? true)
    .map((partition) => {
      const nodes = partition.nodes.flatMap((name) => byName.get(name) ?? []);
      const most = (amount: (node: SiteNode) => number | undefined): number =>
        nodes.reduce((largest, node) => Math.max(largest, amount(node) ?? 0), 0);
      const target = {
        login,
        partition,
        nodes,
        cpus: sum(nodes, (node) => node.cpus),
        largest: {
          cpus: most((node) => node.cpus),
          gpus: most((node) => node.gpus),
          memoryBytes: most((node) => node.memoryBytes) || undefined,
          diskBytes: most((node) => node.diskBytes) || login.survey?.freeDiskBytes,
        },
        gpuTypes: [...new Set(nodes.flatMap((node) => node.gpuType ?? []))],
        maxNodes: Math.min(
          nodes.length,
          partition.maxNodes ?? Infinity,
          login.features.includes('nodes') ? Infinity : 1,
        ),
      };
      return { ...target, ad: targetAd(target) };
    });
}

function targetAd({ login, partition, nodes, cpus, largest, gpuTypes, maxNodes }: Omit<Target, 'ad'>): Ad {
  const { resource, survey } = login;
  const values = {
    Name: `${resource.name}/${partition.name}`,
    Resource: resource.name,
    Partition: partition.name,
    Kind: resource.kind,
    Cpus: largest.cpus,
    Memory: mebibytes(largest.memoryBytes),
    Disk: kibibytes(largest.diskBytes),
    GPUs: largest.gpus,
    GPUTypes: gpuTypes,
    Nodes: nodes.length,
    TotalCpus: cpus,
    FreeCpus: sum(nodes, (node) => (node.up ? node.freeCpus : 0)),
    PendingJobs: partition.pendingJobs,
    MaxTime: partition.maxTimeSeconds,
    MaxNodes: maxNodes,
    MaxCpus: Math.min(cpus, partition.maxCpus ?? Infinity),
    MaxMemory: mebibytes(partition.maxMemoryBytes),
    Speed: resource.speed ?? 1,
    ...survey?.attributes,
    ...partition.attributes,
    ...resource.attributes,
  };
  return makeAd(values, resource.requirements ? { Requirements: parseExpression(resource.requirements) } : {});
}

/** In HTCondor's units. Cpus and memory are for one node, except in the two totals. */
export function jobAd(spec: JobSpec, owner: User | undefined): Ad {
  const memory = memoryOf(spec, cpusPerNode(spec));
  const total = totalMemory(spec);
  return makeAd({
    Owner: owner?.name,
    RequestCpus: cpusPerNode(spec),
    RequestMemory: memory && Math.ceil(memory / MiB),
    RequestDisk: spec.diskBytes && Math.ceil(spec.diskBytes / KiB),
    RequestGPUs: spec.gpus?.count ?? 0,
    RequestGPUType: spec.gpus?.type,
    RequestTime: spec.timeSeconds,
    RequestNodes: nodeCount(spec) ?? 1,
    RequestRanks: rankCount(spec),
    RequestTotalCpus: spec.cpus,
    RequestTotalMemory: total && Math.ceil(total / MiB),
    RequestResource: spec.resource,
    RequestPartition: spec.partition,
    Account: spec.account,
  });
}
