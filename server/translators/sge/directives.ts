import { formatArray, type JobArray } from '../../model/array';
import { type JobSpec, nodeCount, totalMemory } from '../../model/job';
import { present } from '../../model/lists';
import type { SiteSettings } from '../../model/settings';
import { extraDirectives } from '../directives';
import { clock, type Placement, renumbered, wholeSize } from '../qsub';

/** What most sites call these. They serve where no site has been asked. */
export const USUAL_NAMES = {
  memoryAttribute: 'h_vmem',
  gpuAttribute: 'gpu',
  parallelEnvironment: 'smp',
  mpiEnvironment: 'mpi',
} satisfies SiteSettings;

/** What the job asks for. The site's directives come first, so that the job's own win. */
export function requests(spec: JobSpec, settings: SiteSettings, { partition, account }: Placement): string[] {
  const { memoryAttribute = USUAL_NAMES.memoryAttribute, gpuAttribute = USUAL_NAMES.gpuAttribute } = settings;
  const share = (amount: number, per: 'slot' | 'job' = 'slot'): number =>
    per === 'slot' ? amount / spec.cpus : amount;
  const memory = totalMemory(spec);
  return present(
    ...extraDirectives('sge', spec, settings),
    partition && `-q ${partition}`,
    account && `-A ${account}`,
    spec.cpus > 1 && `-pe ${environment(spec, settings)} ${spec.cpus}`,
    memory && `-l ${memoryAttribute}=${wholeSize(share(memory, settings.memoryPer))}`,
    // Rounded down, or three thirds of a GPU would be more than one.
    spec.gpus && `-l ${gpuAttribute}=${Math.floor(share(spec.gpus.count, settings.gpuPer) * 1e6) / 1e6}`,
    settings.diskAttribute && spec.diskBytes && `-l ${settings.diskAttribute}=${wholeSize(spec.diskBytes)}`,
    spec.timeSeconds && `-l h_rt=${clock(spec.timeSeconds)}`,
  );
}

/** GPUs are asked for each node, so ranks that need any stay on one. */
function environment(spec: JobSpec, { parallelEnvironment, mpiEnvironment }: SiteSettings): string {
  const maySpread = nodeCount(spec) !== 1 && !spec.gpus;
  return (maySpread && mpiEnvironment) || (parallelEnvironment ?? USUAL_NAMES.parallelEnvironment);
}

/** Grid Engine takes one range, which starts at 1 or above. */
export function arrayOf(array: JobArray): { directives: string[]; index: string } {
  const { ranges, limit } = array;
  const { range, index } =
    ranges.length === 1 && ranges[0]?.first
      ? { range: formatArray({ ranges }), index: '$SGE_TASK_ID' }
      : renumbered(array, '$SGE_TASK_ID');
  return { directives: present(`-t ${range}`, limit && `-tc ${limit}`), index };
}
