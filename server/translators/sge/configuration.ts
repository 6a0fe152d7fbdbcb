// What a site calls its resources and parallel environments, and its limits on jobs.
import type { SiteSettings } from '../../model/settings';
import { ask, lines, unreadable } from '../shell';
import type { Conversation } from '../translator';
import { USUAL_NAMES } from './directives';
import { bytesOf, parseSettings, type Settings } from './replies';

const MEMORY_NAMES = ['h_vmem', 'm_mem_free', 'mem_free', 'virtual_free', 'h_rss', 'h_data', 's_vmem', 'mem', 'memory'];
const GPU_NAMES = ['gpu', 'gpus', 'ngpus', 'gpu_card', 'num_gpus'];

/** A resource that the site has defined. A consumable is charged for each slot (`YES`), or once (`JOB`, `HOST`). */
interface Complex {
  consumable: string;
  fallback: string;
}

export interface Configuration {
  /** The registry's, and what was discovered where it says nothing. */
  settings: SiteSettings;
  defaultMemoryPerCpuBytes?: number;
  /** The parallel environments of each queue. */
  environments: Map<string | undefined, string[]>;
}

/** `queues` are those that the account may use. */
export function* askConfiguration(given: SiteSettings, queues: Set<string>): Conversation<Configuration> {
  const complexes = yield* askComplexes();
  const environments = new Map(
    (yield* askEach('q', 'qname')).map(({ qname, pe_list }) => [qname, pe_list?.split(/[\s,=[\]]+/) ?? []]),
  );
  const offered = [...queues].flatMap((queue) => environments.get(queue) ?? []);
  const usable = (yield* askEach('p', 'pe_name')).filter(({ pe_name = '' }) => offered.includes(pe_name));
  const [limits] = parseSettings(`limits -\n${yield* ask('qconf -sconf')}`, 'limits');

  const isConsumed = (name: string): boolean => (complexes.get(name)?.consumable ?? 'NO') !== 'NO';
  const memoryAttribute = given.memoryAttribute ?? MEMORY_NAMES.find(isConsumed) ?? USUAL_NAMES.memoryAttribute;
  const gpuAttribute = given.gpuAttribute ?? GPU_NAMES.find(isConsumed);
  // Limits such as h_vmem are multiplied by the slots even where they are not consumed.
  const per = (name: string): 'slot' | 'job' =>
    (isConsumed(name) ? complexes.get(name)?.consumable === 'YES' : /^[hs]_/.test(name)) ? 'slot' : 'job';
  const discovered: SiteSettings = {
    memoryAttribute,
    memoryPer: per(memoryAttribute),
    gpuAttribute,
    gpuPer: gpuAttribute ? per(gpuAttribute) : undefined,
    parallelEnvironment: choose(usable, /^\$pe_slots$/, /^(smp|openmp|omp|thread|shared|shm)/),
    mpiEnvironment: choose(usable, /^\$(fill_up|round_robin)$/, /mpi|orte/),
    maxArraySize: Number(limits?.max_aj_tasks) || undefined,
    // max_u_jobs counts an array as one job, so it says nothing of how many tasks may wait.
  };
  const isSet = ([, value]: [string, unknown]): boolean => value !== undefined;
  const settings = Object.fromEntries([...Object.entries(discovered), ...Object.entries(given)].filter(isSet));
  const fallback = settings.memoryPer === 'slot' && bytesOf(complexes.get(memoryAttribute)?.fallback);
  return { settings, environments, defaultMemoryPerCpuBytes: fallback || undefined };
}

function* askComplexes(): Conversation<Map<string, Complex>> {
  const text = yield* ask('qconf -sc');
  const rows = lines(text).map((line) => line.split(/\s+/));
  const complexes = new Map(
    rows.map(([name = '', , , , , consumable = 'NO', fallback = '']) => [name, { consumable, fallback }]),
  );
  if (!complexes.has('slots')) throw unreadable('qconf -sc', text);
  return complexes;
}

/** Every queue (`q`) or parallel environment (`p`). qconf fails when it has none to list. */
function* askEach(kind: 'q' | 'p', first: string): Conversation<Settings[]> {
  const list = `names=$(qconf -s${kind}l 2>&1) || case $names in no\\ *defined*) exit 0 ;; *) echo "$names" >&2; exit 1 ;; esac`;
  return parseSettings(yield* ask(`${list}\nfor name in $names; do qconf -s${kind} "$name" || exit; done`), first);
}

/** The environment that places slots by this rule, and for choice one with a telling name. */
function choose(environments: Settings[], rule: RegExp, telling: RegExp): string | undefined {
  const names = environments.flatMap(({ pe_name = '', allocation_rule = '' }) =>
    rule.test(allocation_rule) ? [pe_name] : [],
  );
  return names.find((name) => telling.test(name)) ?? names[0];
}
