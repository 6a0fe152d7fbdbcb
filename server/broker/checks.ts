// A job's ad, and whether a target could ever run the job, clause by clause.
import {
  type Ad,
  conjuncts,
  type EvaluationOptions,
  type Expression,
  evaluate,
  isTrue,
  makeAd,
  parseExpression,
  printExpression,
  printValue,
  references,
} from '../classad';
import { featureLabel, featuresOf } from '../model/abilities';
import type { Check } from '../model/explanation';
import { type JobSpec, nodeCount, rankCount, totalMemory } from '../model/job';
import { LAUNCHERS } from '../model/launchers';
import { counted, formatDuration, formatSize, KiB, MiB } from '../model/units';
import { specAt } from './access';
import { parsed } from './expressions';
import { clausesOf } from './matching';
import { cpusPerNode, memoryOf, pack, wholeNode } from './packing';
import type { Target } from './target';
import type { User } from './types';

interface Clause {
  what: string;
  requirement: string;
  /** Falsy when the job does not ask. */
  needed(spec: JobSpec): string | number | false | undefined;
  offered(target: Target): string | number;
}

const size = (bytes: number | undefined): string | undefined => (bytes ? formatSize(bytes) : undefined);
const isSpread = (spec: JobSpec): boolean => nodeCount(spec) !== 1;

/** The fixed Requirements of every job. A limit that a target does not state is no limit. */
const CLAUSES: Clause[] = [
  {
    what: 'resource',
    requirement: 'TARGET.Resource =?= RequestResource',
    needed: (spec) => spec.resource,
    offered: ({ login }) => login.resource.name,
  },
  {
    what: 'partition',
    requirement: 'TARGET.Partition =?= RequestPartition || TARGET.Kind != (OriginKind ?: TARGET.Kind)',
    needed: (spec) => spec.partition,
    offered: ({ partition }) => partition.name,
  },
  {
    what: 'cpus per node',
    requirement: 'TARGET.Cpus >= RequestCpus',
    needed: cpusPerNode,
    offered: ({ largest }) => largest.cpus,
  },
  {
    what: 'cpus in all',
    requirement: 'TARGET.MaxCpus >= RequestTotalCpus',
    needed: (spec) => spec.cpus > 1 && spec.cpus,
    offered: ({ cpus, partition }) => Math.min(cpus, partition.maxCpus ?? Infinity),
  },
  {
    what: 'nodes',
    requirement: 'TARGET.MaxNodes >= RequestNodes',
    needed: (spec) => isSpread(spec) && spec.nodes,
    offered: ({ maxNodes }) => maxNodes,
  },
  {
    what: 'memory per node',
    requirement: '(TARGET.Memory ?: RequestMemory) >= RequestMemory',
    needed: (spec) => size(memoryOf(spec, cpusPerNode(spec))),
    offered: ({ largest }) => size(largest.memoryBytes) ?? 'not stated',
  },
  {
    what: 'memory per job',
    requirement: '(TARGET.MaxMemory ?: RequestTotalMemory) >= RequestTotalMemory',
    needed: (spec) => size(totalMemory(spec)),
    offered: ({ partition }) => size(partition.maxMemoryBytes) ?? 'no limit',
  },
  {
    what: 'time',
    requirement: '(TARGET.MaxTime ?: RequestTime) >= RequestTime',
    needed: (spec) => spec.timeSeconds && formatDuration(spec.timeSeconds),
    offered: ({ partition }) => (partition.maxTimeSeconds ? formatDuration(partition.maxTimeSeconds) : 'no limit'),
  },
  {
    what: 'disk',
    requirement: '(TARGET.Disk ?: RequestDisk) >= RequestDisk',
    needed: (spec) => size(spec.diskBytes),
    offered: ({ largest }) => size(largest.diskBytes) ?? 'not stated',
  },
  {
    what: 'GPUs per node',
    requirement: 'TARGET.GPUs >= RequestGPUs',
    needed: (spec) => spec.gpus?.count,
    offered: ({ largest }) => largest.gpus,
  },
  {
    what: 'GPU type',
    requirement: 'member(RequestGPUType, TARGET.GPUTypes)',
    needed: (spec) => spec.gpus?.type,
    offered: ({ gpuTypes }) => gpuTypes.join(', ') || 'none',
  },
];

/** In HTCondor's units. Cpus and memory are for one node, except in the two totals. */
export function jobAd(spec: JobSpec, owner: User | undefined): Ad {
  const memory = memoryOf(spec, cpusPerNode(spec));
  const total = totalMemory(spec);
  const values = {
    Owner: owner?.name,
    User: owner?.email,
    OwnerId: owner?.id,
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
    OriginKind: spec.origin?.kind,
    Account: spec.account,
    Project: spec.project,
  };
  const fixed = CLAUSES.filter(({ needed }) => needed(spec)).map(({ requirement }) => requirement);
  const clauses = [...fixed, ...(spec.requirements ? [spec.requirements] : [])].map((text) => `(${text}\n)`);
  return makeAd(values, { Requirements: parsed(clauses.join(' && ')), Rank: parsed(spec.rank ?? 'TARGET.Speed') });
}

/** Both sides' Requirements, clause by clause. `ad` is the job's. */
export function adChecks(spec: JobSpec, ad: Ad, target: Target, options: EvaluationOptions): Check[] {
  const fixed = CLAUSES.flatMap(({ what, requirement, ...clause }): Check[] => {
    const needed = clause.needed(specAt(target.login, spec));
    if (!needed) return [];
    const ok = isTrue(evaluate(parsed(requirement), ad, target.ad, options));
    return [{ what, needed: `${needed}`, offered: `${clause.offered(target)}`, ok }];
  });
  const hasConditions = target.login.resource.requirements ?? target.partition.requirements;
  return [
    ...fixed,
    ...(spec.requirements ? written('requirements', conjuncts(parsed(spec.requirements)), ad, target.ad, options) : []),
    ...(hasConditions ? written("the resource's requirements", clausesOf(target.ad), target.ad, ad, options) : []),
  ];
}

/** What the ads cannot say. */
export function otherChecks(spec: JobSpec, target: Target): Check[] {
  return [...inexpressible(spec, target), ...hardware(spec, target), ...combined(spec, target)];
}

function inexpressible(spec: JobSpec, { login }: Target): Check[] {
  const refuse = (what: string, needed: string, objection: string): Check => ({
    what,
    needed,
    offered: 'no',
    objection,
    ok: false,
  });
  const features = featuresOf(spec).filter((feature) => !login.features.includes(feature));
  // srun may be on the PATH anywhere, but works only inside its own system.
  const programs = spec.origin?.programs.filter((name) => LAUNCHERS.get(name)?.includes(login.resource.kind) === false);
  return [
    ...features.map(featureLabel).map((needed) => refuse('feature', needed, `It cannot give a job ${needed}`)),
    ...(programs ?? []).map((needed) => refuse('feature', needed, `${needed} works only under its own scheduler`)),
  ];
}

/** The largest figures may each belong to another node. */
function combined(spec: JobSpec, { nodes, maxNodes }: Target): Check[] {
  if (pack(spec, nodes.map(wholeNode), maxNodes)) return [];
  const needed = isSpread(spec) ? `all of these on at most ${counted(maxNodes, 'node')}` : 'all of these on one node';
  return [{ what: 'node sizes', needed, offered: 'no such nodes', ok: false }];
}

function hardware(spec: JobSpec, { login }: Target): Check[] {
  return Object.entries(spec.hardware).map(([what, count]) => {
    const offered = login.settings.hardware?.[what]?.count ?? 0;
    return { what, needed: `${count}`, offered: `${offered || 'none'}`, ok: offered >= count };
  });
}

export function written(what: string, clauses: Expression[], my: Ad, other: Ad, options: EvaluationOptions): Check[] {
  return clauses.map((clause) => {
    const value = evaluate(clause, my, other, options);
    const seen = references(clause).map(
      (name) => `${name} = ${printValue(evaluate(parseExpression(name), my, other, options))}`,
    );
    return { what, needed: printExpression(clause), offered: seen.join(', ') || printValue(value), ok: isTrue(value) };
  });
}
