import type { JobArray } from './array';
import type { CheckpointSpec } from './checkpoint';
import type { BatchKind } from './kinds';
import type { Observation } from './observation';
import type { Sweep } from './sweep';

/** What remains of a job script or submit file once its directives have become fields. */
export interface Origin {
  kind: BatchKind;
  /** Directives with no counterpart, each on one line and without its prefix. Kept on a target of the same kind. */
  directives: string[];
  /** Programs of that system that the script calls, such as srun. */
  programs: string[];
}

/** A job as it is stored and as all code reads it. job-file.ts has the form that users write. */
export interface JobSpec {
  name?: string;
  /** Exactly one of `command`, `script` and `observe` is set. */
  command?: string[];
  script?: string;
  observe?: Observation;
  /** Run on the frames of each visit. Never stored: such a job is submitted as a workflow. */
  reduce?: JobSpec;
  env: Record<string, string>;
  /** In all. None for an observation. */
  cpus: number;
  /** When absent: one, or as many as it takes for a job with `ranks` or `mpi`. */
  nodes?: number;
  /** Start one copy of the command for each rank. */
  mpi: boolean;
  /** The processes that share `cpus` equally. With `mpi` the default is one for each cpu. */
  ranks?: number;
  /** Per node. At most one of the two memory fields is set. */
  memoryBytes?: number;
  memoryPerCpuBytes?: number;
  diskBytes?: number;
  timeSeconds?: number;
  /** Per node. */
  gpus?: { count: number; type?: string };
  hardware: Record<string, number>;
  /** As the user named them. The frozen files are stored beside the spec. */
  inputs: string[];
  outputs: string[];
  array?: JobArray;
  /** With it there is always an `array`, whose index picks the values. */
  sweep?: Sweep;
  after: string[];
  requirements?: string;
  rank?: string;
  resource?: string;
  partition?: string;
  account?: string;
  qos?: string;
  /** One of the broker's own. */
  queue?: string;
  project?: string;
  /** POSIX: from -1023 to 1024. */
  priority?: number;
  /** Epoch milliseconds. */
  deadline?: number;
  acceptableWaitSeconds?: number;
  licences?: Record<string, number>;
  retries: number;
  rerun: boolean;
  /** The file itself says `rerun: true`, which lets the broker stop the job and start it afresh. */
  invitesRerun?: boolean;
  checkpoint?: CheckpointSpec;
  /** Factors by which memory or time grow for the next try, after a kill for that reason. */
  escalate?: { memory?: number; time?: number };
  workdir?: string;
  needs: string[];
  modules: string[];
  setup?: string;
  image?: string;
  origin?: Origin;
  /** What a script of ours will use, such as the images of a TES task. No job file can say it. */
  scriptNeeds?: Need[];
}

export const SPEC_VERSION = 1;

/** A file in the content-addressed store, and its place in a job's directory. */
export interface StoredFile {
  path: string;
  /** SHA-256, in hexadecimal. */
  hash: string;
  size: number;
  executable: boolean;
}

/** What a retry or an alteration changes for one job of a submission. Empty text takes the spec's value away. */
export type Overrides = Partial<
  Pick<
    JobSpec,
    'memoryBytes' | 'memoryPerCpuBytes' | 'timeSeconds' | 'cpus' | 'priority' | 'queue' | 'resource' | 'requirements'
  >
>;

/** Either kind of memory replaces the other. */
export function overlay<Base extends Overrides>(base: Base, overrides: Overrides = {}): Base {
  const { memoryBytes, memoryPerCpuBytes } = overrides;
  const given = Object.fromEntries(Object.entries(overrides).filter(([, value]) => value !== undefined));
  return { ...base, ...given, ...((memoryBytes ?? memoryPerCpuBytes) ? { memoryBytes, memoryPerCpuBytes } : {}) };
}

export function withOverrides(spec: JobSpec, overrides: Overrides | undefined): JobSpec {
  if (!overrides) return spec;
  const { queue, resource, requirements, ...same } = overlay(spec, overrides);
  return {
    ...same,
    queue: queue || undefined,
    resource: resource || undefined,
    requirements: requirements || undefined,
  };
}

export const isPreemptible = (spec: JobSpec): boolean => Boolean(spec.checkpoint ?? spec.invitesRerun);

export function rankCount(spec: JobSpec): number {
  return spec.ranks ?? (spec.mpi ? spec.cpus : (spec.nodes ?? 1));
}

export const cpusPerRank = (spec: JobSpec): number => Math.ceil(spec.cpus / rankCount(spec));

/** The number of nodes, or undefined when the ranks may spread over any number. */
export function nodeCount(spec: JobSpec): number | undefined {
  return spec.nodes ?? (rankCount(spec) > 1 ? undefined : 1);
}

/** The memory of the whole job, counting one node where the number is open. */
export function totalMemory(spec: JobSpec): number | undefined {
  if (spec.memoryPerCpuBytes) return spec.memoryPerCpuBytes * spec.cpus;
  return spec.memoryBytes && spec.memoryBytes * (spec.nodes ?? 1);
}

/** The name that everyone sees in the queue, so it never gives away the command. */
export function jobName(spec: JobSpec): string {
  return spec.name ?? 'job';
}

/** Something that must exist on a resource, as the login's account sees it. */
export interface Need {
  kind: 'path' | 'directory' | 'module' | 'program' | 'image';
  name: string;
}

export function needsOf(spec: JobSpec): Need[] {
  const each = (kind: Need['kind'], names: (string | undefined)[]): Need[] =>
    names.flatMap((name) => (name ? [{ kind, name }] : []));
  return [
    ...each('directory', [spec.workdir]),
    ...each('path', spec.needs),
    ...each('module', spec.modules),
    ...each('image', [spec.image]),
    ...each('program', spec.origin?.programs ?? []),
    ...(spec.scriptNeeds ?? []),
  ];
}
