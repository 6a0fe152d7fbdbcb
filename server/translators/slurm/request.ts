// A job as options of sbatch.
import { formatArray } from '../../model/array';
import { cpusPerRank, type JobSpec, nodeCount, rankCount } from '../../model/job';
import type { Launch } from '../../model/launch';
import type { SiteSettings } from '../../model/settings';
import { MiB } from '../../model/units';
import { extraDirectives, nativeName, placementOf, ranksPerNode } from '../directives';

/** Where Slurm writes its own remarks on a task. */
export const SCHEDULER_LOG = 'scheduler.log';

const GRES = /^--gres[= ]/;

type Options = Record<string, string | number | boolean | undefined>;

const format = (options: Options): string[] =>
  Object.entries(options).flatMap(([name, value]) => (value ? [`--${name}${value === true ? '' : `=${value}`}`] : []));

const mebibytes = (bytes: number | undefined): string | undefined => (bytes ? `${Math.ceil(bytes / MiB)}M` : undefined);

function clock(seconds: number): string {
  const parts = [Math.floor(seconds / 3600) % 24, Math.floor(seconds / 60) % 60, seconds % 60];
  const days = Math.floor(seconds / 86_400);
  return (days ? `${days}-` : '') + parts.map((part) => `${part}`.padStart(2, '0')).join(':');
}

function resources(spec: JobSpec, settings: SiteSettings): Options {
  const { gpus, diskBytes, timeSeconds } = spec;
  const { diskAttribute, gpuAttribute = 'gpu' } = settings;
  // Only the last --gres counts, so all go into one.
  const gres = [
    gpus && [gpuAttribute, gpus.type, gpus.count].filter(Boolean).join(':'),
    diskBytes && diskAttribute && diskAttribute !== 'tmp' && `${diskAttribute}:${mebibytes(diskBytes)}`,
    ...extraDirectives('slurm', spec, settings).map((line) => GRES.test(line) && line.replace(GRES, '').trim()),
  ];
  return {
    nodes: nodeCount(spec),
    ntasks: rankCount(spec),
    'ntasks-per-node': ranksPerNode(spec),
    'cpus-per-task': cpusPerRank(spec),
    mem: mebibytes(spec.memoryBytes),
    'mem-per-cpu': mebibytes(spec.memoryPerCpuBytes),
    tmp: diskAttribute === 'tmp' && mebibytes(diskBytes),
    time: timeSeconds && clock(timeSeconds),
    gres: gres.filter(Boolean).join(','),
  };
}

/** Paths are relative to the launch's directory. */
export function launchOptions({ token, spec, jobs, partition, account, settings }: Launch): string[] {
  const log = `${jobs.length > 1 ? '%a' : 1}/${SCHEDULER_LOG}`;
  return format({
    'job-name': nativeName(token),
    partition,
    account,
    qos: placementOf('slurm', spec).qos,
    ...resources(spec, settings),
    array: jobs.length > 1 && `1-${jobs.length}`,
    output: log,
    error: log,
    'open-mode': 'append',
    // With any other value, srun inside the job loses the job's variables.
    export: 'ALL',
    'no-requeue': true,
  });
}

export function standaloneOptions(spec: JobSpec, settings: SiteSettings): string[] {
  const name = spec.name?.replace(/\p{Cc}/gu, ' ');
  return format({
    'job-name': name && (/^[\w.@+-]+$/.test(name) ? name : `"${name.replace(/["\\]/g, '\\$&')}"`),
    ...placementOf('slurm', spec),
    ...resources(spec, settings),
    array: spec.array && formatArray(spec.array),
    'no-requeue': !spec.rerun,
  });
}

/** The given options come last, and so win. */
export function directives(spec: JobSpec, settings: SiteSettings, options: string[]): string[] {
  const extra = extraDirectives('slurm', spec, settings).filter((line) => !GRES.test(line));
  return [...extra, ...options].map((option) => `#SBATCH ${option}`);
}
