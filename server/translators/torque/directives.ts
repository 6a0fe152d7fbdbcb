import { formatArray, type JobArray } from '../../model/array';
import { type JobSpec, rankCount, totalMemory } from '../../model/job';
import { present } from '../../model/lists';
import type { SiteSettings } from '../../model/settings';
import { extraDirectives, placementOf } from '../directives';
import { pbsSize } from '../pbs/directives';
import { fixedNodes, groupsOf, splitPartItems } from '../pbs/shape';
import { clock, type Placement, renumbered, wholeSize } from '../qsub';

/** Slurm's qsub sets only its own variable. */
export const ARRAY_INDEX: string = `\${PBS_ARRAYID:-$SLURM_ARRAY_TASK_ID}`;

const LONGEST_RANGE = 500;

/** What the job asks for. The site's directives come first, so that the job's own win. */
export function requests(spec: JobSpec, settings: SiteSettings, { partition, account }: Placement): string[] {
  const { items, others } = splitPartItems(extraDirectives('torque', spec, settings), 'nodes');
  const { qos } = placementOf('torque', spec);
  return present(
    ...others,
    partition && `-q ${partition}`,
    account && `-A ${account}`,
    `-l ${processors(spec, settings, items)}`,
    memory(spec, settings),
    settings.diskAttribute && spec.diskBytes && `-l ${settings.diskAttribute}=${pbsSize(spec.diskBytes)}`,
    spec.timeSeconds && `-l walltime=${clock(spec.timeSeconds)}`,
    qos && `-l qos=${qos}`,
  );
}

function processors(spec: JobSpec, { gpuAttribute = 'gpus' }: SiteSettings, properties: string[]): string {
  if (!fixedNodes(spec) && rankCount(spec) === spec.cpus && !properties.length) return `procs=${spec.cpus}`;
  const parts = groupsOf(spec).map(({ count, cpus }) =>
    present(`${count}:ppn=${cpus}`, spec.gpus && `${gpuAttribute}=${spec.gpus.count}`, ...properties).join(':'),
  );
  return `nodes=${parts.join('+')}`;
}

/** `mem` and `vmem` are for the whole job, and `pmem` and `pvmem` for each cpu. */
function memory(spec: JobSpec, { memoryAttribute, memoryPer }: SiteSettings): string | undefined {
  const total = totalMemory(spec);
  if (!total) return undefined;
  const name = memoryAttribute ?? (memoryPer === 'slot' || (!memoryPer && spec.memoryPerCpuBytes) ? 'pmem' : 'mem');
  const isPerCpu = memoryPer ? memoryPer === 'slot' : /^pv?mem$/.test(name);
  return `-l ${name}=${pbsSize(isPerCpu ? total / spec.cpus : total)}`;
}

/** Slurm's qsub drops these requests without a word, so they are said again in lines that Torque takes for comments. */
export function repeatedForSlurm(directives: string[], spec: JobSpec): string[] {
  const has = (resource: string): boolean => directives.some((directive) => directive.startsWith(`-l ${resource}=`));
  const { qos } = placementOf('torque', spec);
  return present(
    has('procs') && `#SBATCH --ntasks=${spec.cpus}`,
    has('pmem') && !has('mem') && `#SBATCH --mem-per-cpu=${wholeSize((totalMemory(spec) ?? 0) / spec.cpus)}`,
    qos && `#SBATCH --qos=${qos}`,
  );
}

/** Torque takes a list of ranges, but no step. */
export function arrayOf(array: JobArray): { directive: string; index: string } {
  const native = formatArray(array);
  if (!native.includes(':') && native.length <= LONGEST_RANGE) return { directive: `-t ${native}`, index: ARRAY_INDEX };
  const { range, index } = renumbered(array, ARRAY_INDEX);
  return { directive: `-t ${range}${array.limit ? `%${array.limit}` : ''}`, index };
}
