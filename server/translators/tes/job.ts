// A TES task as a job.
import { invalid, relocated } from '../../model/errors';
import { validate } from '../../model/fields';
import type { JobSpec, Need } from '../../model/job';
import { type JobFile, jobFile } from '../../model/job-file';
import { LIMITS } from '../../model/limits';
import type { TesInput, TesTask } from '../../model/tes';
import { formatSize } from '../../model/units';
import { imageOf, locationOf, normalised, ROOT } from './places';
import { REPORT } from './report';
import { taskScript } from './script';

/** Keys of a job file. */
export const BACKEND_PARAMETERS: (keyof JobFile)[] = [
  'resource',
  'partition',
  'account',
  'qos',
  'queue',
  'project',
  'priority',
  'time',
  'gpus',
  'requirements',
  'rank',
  'retries',
];

/** Enough to tell which resources see the files. */
const PROBED_INPUTS = 5;

export interface TaskJob {
  /** Without what the standard says not to keep. */
  task: TesTask;
  spec: JobSpec;
  warnings: string[];
}

export function jobOfTask(asked: TesTask): TaskJob {
  const { parameters, warnings } = sortParameters(asked);
  const resources = asked.resources && { ...asked.resources, backend_parameters: parameters };
  const task = { ...asked, inputs: asked.inputs && distinct(asked.inputs), resources };
  const script = taskScript(task);
  if (script.length > LIMITS.documentBytes) {
    throw invalid('', `The task's commands and paths need a script of more than ${formatSize(LIMITS.documentBytes)}.`);
  }
  const file: JobFile = {
    ...parameters,
    name: task.name?.slice(0, LIMITS.nameLength).toWellFormed(),
    script,
    cpus: resources?.cpu_cores || undefined,
    memory: sizeOf(resources?.ram_gb),
    disk: sizeOf(resources?.disk_gb),
    rerun: resources?.preemptible || undefined,
    inputs: task.inputs?.some(({ content }) => content !== undefined) ? [ROOT] : [],
    outputs: [REPORT],
  };
  return { task, spec: { ...specOf(file), scriptNeeds: needsOf(task) }, warnings };
}

const sizeOf = (gigabytes?: number): string | undefined => (gigabytes ? `${Math.ceil(gigabytes * 1024)}M` : undefined);

function specOf(file: JobFile): JobSpec {
  try {
    return validate(jobFile, file);
  } catch (error) {
    throw relocated(error, (one) => ({ ...one, path: `resources.backend_parameters.${one.path}` }));
  }
}

function sortParameters({ resources = {} }: TesTask): { parameters?: Record<string, string>; warnings: string[] } {
  const { backend_parameters: given, backend_parameters_strict: isStrict, zones } = resources;
  const warnings = zones?.length ? ['Zones have no effect. The backend parameter "resource" chooses a place.'] : [];
  const parameters: Record<string, string> = {};
  for (const [key, value] of Object.entries(given ?? {})) {
    const known = BACKEND_PARAMETERS.find((name) => name === key.toLowerCase());
    const field = `resources.backend_parameters.${key}`;
    if (known && known in parameters) throw invalid(field, 'is given twice');
    if (known) parameters[known] = value;
    else if (isStrict) throw invalid(field, `is not one of ${BACKEND_PARAMETERS.join(', ')}`);
    else warnings.push(`The backend parameter "${key}" is not supported.`);
  }
  return { parameters: given && parameters, warnings };
}

/** Workflow engines name a file once for each use of it. */
function distinct(inputs: TesInput[]): TesInput[] {
  const byPath = new Map<string, TesInput>();
  for (const [at, input] of inputs.entries()) {
    const earlier = byPath.get(normalised(input.path));
    if (!earlier) byPath.set(normalised(input.path), input);
    else if (earlier.url !== input.url || earlier.content !== input.content) {
      throw invalid(`inputs.${at}.path`, `another input has the path ${input.path}`);
    }
  }
  return [...byPath.values()];
}

function needsOf({ executors, inputs = [], outputs = [] }: TesTask): Need[] {
  const images = new Set(executors.map(({ image }) => imageOf(image, 'image')));
  const sources = inputs.flatMap(({ url, content }) => (url && content === undefined ? locationOf(url, 'url') : []));
  const usesWeb = [...sources, ...outputs.map(({ url }) => locationOf(url, 'url'))].some(({ web }) => web);
  const paths = sources.flatMap(({ file }) => file ?? []).slice(0, PROBED_INPUTS);
  return [
    ...Array.from(images, (name): Need => ({ kind: 'image', name })),
    ...paths.map((name): Need => ({ kind: 'path', name })),
    ...(usesWeb ? [{ kind: 'program', name: 'curl' } satisfies Need] : []),
  ];
}
