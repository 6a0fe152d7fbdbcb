// Whether a target could ever run a job, clause by clause.
import {
  type Ad,
  conjuncts,
  type Expression,
  evaluate,
  isTrue,
  parseExpression,
  printExpression,
  printValue,
  references,
  requirementsOf,
} from '../classad';
import { featureLabel, featuresOf } from '../model/abilities';
import type { Check } from '../model/explanation';
import { type JobSpec, nodeCount, totalMemory } from '../model/job';
import { KIND_LABELS } from '../model/kinds';
import { LAUNCHERS } from '../model/launchers';
import { counted, formatDuration, formatSize } from '../model/units';
import { cpusPerNode, memoryOf, pack, wholeNode } from './packing';
import type { Target } from './target';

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
    what: 'partition',
    requirement: 'TARGET.Partition =?= RequestPartition',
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

const FIXED = CLAUSES.map((clause) => ({ ...clause, expression: parseExpression(clause.requirement) }));

/** `ad` is the job's. */
export function checksOf(spec: JobSpec, ad: Ad, target: Target, now: number): Check[] {
  const fixed = FIXED.flatMap(({ what, expression, ...clause }): Check[] => {
    const needed = clause.needed(spec);
    if (!needed) return [];
    const ok = isTrue(evaluate(expression, ad, target.ad, { now }));
    return [{ what, needed: `${needed}`, offered: `${clause.offered(target)}`, ok }];
  });
  const theirs = requirementsOf(target.ad);
  return [
    ...inexpressible(spec, target),
    ...fixed,
    ...(fixed.every(({ ok }) => ok) ? combined(spec, target) : []),
    ...hardware(spec, target),
    ...(spec.requirements ? written('requirements', parseExpression(spec.requirements), ad, target.ad, now) : []),
    ...(theirs ? written("the resource's requirements", theirs, target.ad, ad, now) : []),
  ];
}

function inexpressible(spec: JobSpec, { login }: Target): Check[] {
  const offered = `not available here (${KIND_LABELS[login.resource.kind]})`;
  const features = featuresOf(spec).filter((feature) => !login.features.includes(feature));
  // srun may be on the PATH anywhere, but works only inside its own system.
  const programs = spec.origin?.programs.filter((name) => LAUNCHERS.get(name)?.includes(login.resource.kind) === false);
  return [
    ...features.map((feature) => ({ what: 'feature', needed: featureLabel(feature), offered, ok: false })),
    ...(programs ?? []).map((needed) => ({ what: 'program', needed, offered, ok: false })),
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

function written(what: string, requirements: Expression, my: Ad, other: Ad, now: number): Check[] {
  return conjuncts(requirements).map((clause) => {
    const value = evaluate(clause, my, other, { now });
    const seen = references(clause).map(
      (name) => `${name} = ${printValue(evaluate(parseExpression(name), my, other, { now }))}`,
    );
    return { what, needed: printExpression(clause), offered: seen.join(', ') || printValue(value), ok: isTrue(value) };
  });
}
