// A partition as one login sees it, and its ad.
import { type Ad, makeAd } from '../classad';
import { sum } from '../model/lists';
import type { Partition, SiteNode } from '../model/survey';
import { KiB, MiB } from '../model/units';
import { parsed } from './expressions';
import type { Login } from './types';

/** The object lasts as long as the partition does, and is updated in place. */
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

/** Free disk changes with every survey, and would change every match with it. */
function roughly(bytes: number | undefined): number | undefined {
  const step = bytes && 2 ** Math.floor(Math.log2(bytes) - 5);
  return step && Math.floor(bytes / step) * step;
}

/** Logins with the same site share its capacity. */
export const siteOf = ({ machine, resource }: Login): string => machine ?? resource.name;

/** The only user whose jobs a private machine takes. Its policy, which may be costly, is put to no one else's. */
export const keeperOf = ({ sharing, grants, ownerId }: Login): string | undefined =>
  sharing === 'private' && !grants.length ? ownerId : undefined;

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
          diskBytes: most((node) => node.diskBytes) || roughly(login.survey?.freeDiskBytes),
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
  const known = {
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
  };
  // Or a machine could draw the jobs that name another resource.
  const taken = new Set(
    Object.entries(known).flatMap(([name, value]) => (value === undefined ? [] : name.toLowerCase())),
  );
  const claimed = Object.entries({ ...survey?.attributes, ...partition.attributes });
  const values = {
    ...known,
    ...Object.fromEntries(claimed.filter(([name]) => !taken.has(name.toLowerCase()))),
    ...resource.attributes,
  };
  const requirements = [resource.requirements, partition.requirements].filter(Boolean).map(
    (text) => `(${text}
)`,
  );
  return makeAd(values, {
    Requirements: parsed(requirements.join(' && ') || 'true'),
    ...(partition.rank && { Rank: parsed(partition.rank) }),
  });
}
