// Lays a job over nodes.
import { cpusPerRank, type JobSpec, nodeCount, rankCount } from '../model/job';
import type { SiteNode } from '../model/survey';

/** What a node has to give. */
export interface Space {
  node: SiteNode;
  cpus: number;
  memoryBytes: number;
  gpus: number;
}

export interface Share {
  space: Space;
  cpus: number;
  memoryBytes: number;
  gpus: number;
}

export function wholeNode(node: SiteNode): Space {
  return { node, cpus: node.cpus, memoryBytes: node.memoryBytes ?? Infinity, gpus: node.gpus };
}

/** The fewest cpus that the job's fullest node must have. */
export function cpusPerNode(spec: JobSpec): number {
  const nodes = nodeCount(spec);
  return cpusPerRank(spec) * (nodes ? Math.ceil(rankCount(spec) / nodes) : 1);
}

/** On a node where the job has this many cpus. */
export function memoryOf(spec: JobSpec, cpus: number, defaultPerCpu?: number): number | undefined {
  const perCpu = spec.memoryPerCpuBytes ?? defaultPerCpu;
  return spec.memoryBytes ?? (perCpu && perCpu * cpus);
}

function suits({ node, gpus, memoryBytes }: Space, spec: JobSpec): boolean {
  const type = spec.gpus?.type?.toLowerCase();
  return (
    gpus >= (spec.gpus?.count ?? 0) &&
    (!type || type === node.gpuType?.toLowerCase()) &&
    memoryBytes >= (spec.memoryBytes ?? 0) &&
    (node.diskBytes ?? Infinity) >= (spec.diskBytes ?? 0)
  );
}

/** The first way in which the job fits, or undefined. */
export function pack(spec: JobSpec, spaces: Space[], maxNodes: number, defaultPerCpu?: number): Share[] | undefined {
  const nodes = nodeCount(spec);
  const unit = cpusPerNode(spec);
  const memoryPerCpu = spec.memoryBytes ? 0 : (spec.memoryPerCpuBytes ?? defaultPerCpu ?? 0);
  const unitsIn = (space: Space): number =>
    Math.floor(Math.min(space.cpus, memoryPerCpu ? space.memoryBytes / memoryPerCpu : Infinity) / unit);

  const shares: Share[] = [];
  let left = nodes ?? rankCount(spec);
  for (const space of nodes ? spaces : spaces.toSorted((a, b) => unitsIn(b) - unitsIn(a))) {
    const units = Math.min(unitsIn(space), nodes ? 1 : left);
    if (units < 1 || !suits(space, spec)) continue;
    const cpus = units * unit;
    shares.push({ space, cpus, memoryBytes: memoryOf(spec, cpus, defaultPerCpu) ?? 0, gpus: spec.gpus?.count ?? 0 });
    left -= units;
    if (shares.length > maxNodes) return undefined;
    if (!left) return shares;
  }
  return undefined;
}
