import { type JobSpec, rankCount } from './job';

const FEATURES = {
  cpus: { label: 'more than one cpu', isUsed: (spec) => spec.cpus > 1 },
  nodes: { label: 'more than one node', isUsed: (spec) => (spec.nodes ?? 1) > 1 },
  mpi: { label: 'MPI ranks', isUsed: (spec) => spec.mpi && rankCount(spec) > 1 },
  memory: { label: 'memory', isUsed: (spec) => Boolean(spec.memoryBytes ?? spec.memoryPerCpuBytes) },
  gpus: { label: 'GPUs', isUsed: (spec) => Boolean(spec.gpus) },
  gpuType: { label: 'a type of GPU', isUsed: (spec) => Boolean(spec.gpus?.type) },
  account: { label: 'an allocation account', isUsed: (spec) => Boolean(spec.account) },
  qos: { label: 'a QOS', isUsed: (spec) => Boolean(spec.qos) },
  workdir: { label: 'an existing directory to run in', isUsed: (spec) => Boolean(spec.workdir) },
} satisfies Record<string, { label: string; isUsed: (spec: JobSpec) => boolean }>;

/** Something that a job may ask for and that not every system can express. */
export type Feature = keyof typeof FEATURES;
export const ALL_FEATURES = Object.keys(FEATURES) as Feature[];

export function featuresOf(spec: JobSpec): Feature[] {
  return ALL_FEATURES.filter((feature) => FEATURES[feature].isUsed(spec));
}

export function featureLabel(feature: Feature): string {
  return FEATURES[feature].label;
}
