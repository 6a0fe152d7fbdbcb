import { arrayIndices, formatArray, type JobArray } from '../../model/array';
import { invalid } from '../../model/errors';
import { type JobSpec, rankCount } from '../../model/job';
import { present } from '../../model/lists';
import type { SiteSettings } from '../../model/settings';
import { extraDirectives } from '../directives';
import { clock, type Placement, renumbered, wholeSize } from '../qsub';
import { fixedNodes, type Group, groupsOf, splitPartItems } from './shape';

export const pbsSize = (bytes: number): string => `${wholeSize(bytes).toLowerCase()}b`;

/** What the job asks for. The site's directives come first, so that the job's own win. */
export function requests(spec: JobSpec, settings: SiteSettings, { partition, account }: Placement): string[] {
  const { items, others } = splitPartItems(extraDirectives('pbs', spec, settings), 'select');
  const chunks = groupsOf(spec).map((group) => chunk(group, spec, settings, items));
  const nodes = fixedNodes(spec);
  const isPlaced = nodes === 1 || others.some((directive) => directive.startsWith('-l place='));
  return present(
    ...others,
    partition && `-q ${partition}`,
    account && `-A ${account}`,
    `-l select=${chunks.join('+')}`,
    !isPlaced && `-l place=${nodes ? 'scatter' : 'free'}`,
    spec.timeSeconds && `-l walltime=${clock(spec.timeSeconds)}`,
  );
}

function chunk({ count, cpus, ranks }: Group, spec: JobSpec, settings: SiteSettings, items: string[]): string {
  const { memoryAttribute = 'mem', gpuAttribute = 'ngpus', diskAttribute } = settings;
  // Where chunks may share a node, they share what the job asks of one.
  const sharing = fixedNodes(spec) ? 1 : count;
  const memory = spec.memoryPerCpuBytes ? spec.memoryPerCpuBytes * cpus : (spec.memoryBytes ?? 0) / sharing;
  const namesThreads = items.some((item) => item.includes('ompthreads='));
  return present(
    `${count}:ncpus=${cpus}`,
    rankCount(spec) > 1 && `mpiprocs=${ranks}`,
    // Otherwise each rank is told to start a thread for every cpu of the chunk.
    ranks > 1 && !namesThreads && `ompthreads=${Math.floor(cpus / ranks)}`,
    memory && `${memoryAttribute}=${pbsSize(memory)}`,
    spec.gpus && `${gpuAttribute}=${spec.gpus.count}`,
    diskAttribute && spec.diskBytes && `${diskAttribute}=${pbsSize(spec.diskBytes / sharing)}`,
    ...items,
  ).join(':');
}

/** PBS takes one range of at least two jobs, and insists that they may be rerun. */
export function arrayOf(array: JobArray, rerun: boolean): { directive?: string; index: string } {
  const [first, second] = arrayIndices(array);
  if (second === undefined) return { index: `${first}` };
  if (!rerun) throw invalid('rerun', 'PBS cannot express an array that is never rerun');
  if (array.ranges.length === 1) return { directive: `-J ${formatArray(array)}`, index: '$PBS_ARRAY_INDEX' };
  const { range, index } = renumbered(array, '$PBS_ARRAY_INDEX');
  return { directive: `-J ${range}${array.limit ? `%${array.limit}` : ''}`, index };
}
