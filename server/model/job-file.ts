import { z } from 'zod';
import { formatArray, parseArray } from './array';
import { exactMoment, localTimeZone, parseMoment } from './calendar';
import { checkpointFile, toCheckpointFile } from './checkpoint';
import * as field from './fields';
import { findClash } from './handover';
import { HASH, ID_PATTERN } from './ids';
import type { JobSpec, StoredFile } from './job';
import { BATCH_KINDS } from './kinds';
import { LIMITS } from './limits';
import type { Observation } from './observation';
import { observationFile, toObservationFile } from './observation-file';
import { innerPath, remotePath } from './paths';
import { fitsSweep, sweepField, sweepSize, toSweepFile, wholeSweep } from './sweep';
import { counted, exactDuration, exactSize } from './units';
import { VARIABLE, VARIABLE_NAME } from './variables';

const count = field.wholeNumber(1, LIMITS.cpus);

const gpus = field
  .scalar(field.parseCounted)
  .transform(({ name, count }) => (count ? { count, type: name } : undefined));

const directive = field.scalar((text) => {
  if (/[\r\n]|\\$/.test(field.checkText(text, 4000))) throw new RangeError('must be a single line');
  return text;
});

const computingFields = field.fields({
  name: field.text(LIMITS.nameLength).optional(),
  command: z
    .array(field.argument, { error: 'expected a list such as [python3, fit.py]; shell text goes under "script"' })
    .refine(([program]) => program, 'names no program')
    .optional(),
  script: field.shellText.refine((text) => text.trim(), 'is empty').optional(),
  env: field.mappingOf(VARIABLE, VARIABLE_NAME, field.argument).optional(),
  cpus: count.optional(),
  nodes: count.optional(),
  mpi: field.flag.optional(),
  ranks: count.optional(),
  memory: field.size.optional(),
  memoryPerCpu: field.size.optional(),
  disk: field.size.optional(),
  time: field.duration.optional(),
  gpus: gpus.optional(),
  hardware: field.counts(1).optional(),
  inputs: field.listOf(field.text(), LIMITS.inputFiles).optional(),
  outputs: field.listOf(field.scalar(innerPath)).optional(),
  array: field.scalar(parseArray).optional(),
  sweep: sweepField.optional(),
  after: field.listOf(field.matching(ID_PATTERN, 'a job id such as 41 or 41.7')).optional(),
  requirements: field.expression.optional(),
  rank: field.expression.optional(),
  resource: field.word.optional(),
  partition: field.word.optional(),
  account: field.word.optional(),
  qos: field.word.optional(),
  queue: field.word.optional(),
  project: field.word.optional(),
  priority: field.priority.optional(),
  deadline: field
    .scalar((text) => parseMoment(field.checkText(text, LIMITS.nameLength), localTimeZone(), 'end'))
    .optional(),
  acceptableWait: field.duration.optional(),
  licences: field.counts(1).optional(),
  retries: field.wholeNumber(0, LIMITS.retries).optional(),
  rerun: field.flag.optional(),
  checkpoint: checkpointFile.optional(),
  escalate: field.fields({ memory: field.factor(1, 100).optional(), time: field.factor(1, 100).optional() }).optional(),
  workdir: field.scalar(remotePath).optional(),
  needs: field.listOf(field.scalar(remotePath)).optional(),
  modules: field.listOf(field.matching(/^\w[\w.@+/:-]*$/, 'a module name such as gcc/13.2')).optional(),
  setup: field.shellLines.optional(),
  image: field.scalar((text) => (/^[a-z]+:\/\/[\w.@+/:-]+$/.test(text) ? text : remotePath(text))).optional(),
  origin: field
    .fields({
      kind: field.oneOf(BATCH_KINDS),
      directives: field.listOf(directive).default([]),
      programs: field.listOf(field.word).default([]),
    })
    .optional(),
});

const { name, after, array, sweep, ...reductionShape } = computingFields.shape;

export const jobFields = field.fields({
  ...computingFields.shape,
  observe: observationFile.optional(),
  reduce: field
    .fields(reductionShape)
    .transform((file, context): JobSpec => understand(file, context))
    .optional(),
});

/** A job as users write it, in a file, the form or the API. */
export type JobFile = z.input<typeof jobFields>;

export const jobFile: z.ZodType<JobSpec, JobFile> = jobFields.transform(understand);

type Fields = z.output<typeof computingFields> & Pick<JobSpec, 'observe' | 'reduce'>;

const OBSERVING_KEYS = 'name observe reduce after requirements resource project queue retries'.split(' ');

function understand(file: Fields, context: z.RefinementCtx): JobSpec {
  const { memory, memoryPerCpu, disk, time, acceptableWait, ...same } = file;
  const spec: JobSpec = {
    ...same,
    env: file.env ?? {},
    cpus: file.cpus ?? file.ranks ?? file.nodes ?? 1,
    mpi: file.mpi ?? false,
    memoryBytes: memory,
    memoryPerCpuBytes: memoryPerCpu,
    diskBytes: disk,
    timeSeconds: time,
    acceptableWaitSeconds: acceptableWait,
    hardware: file.hardware ?? {},
    inputs: file.inputs ?? [],
    outputs: file.outputs ?? [],
    array: file.array ?? impliedArray(file),
    after: [...new Set(file.after)],
    retries: file.retries ?? 0,
    rerun: file.rerun ?? true,
    invitesRerun: file.rerun || undefined,
    needs: file.needs ?? [],
    modules: file.modules ?? [],
  };
  for (const [path, message] of file.observe ? misplaced(file) : contradictions(spec)) {
    context.addIssue({ code: 'custom', path: [path], message });
  }
  return file.observe ? { ...spec, cpus: 0 } : spec;
}

const impliedArray = ({ observe, sweep }: Pick<JobSpec, 'observe' | 'sweep'>): JobSpec['array'] =>
  observe ? visitsOf(observe) : sweep && wholeSweep(sweep);

/** A series is an array, with a job for each visit. */
function visitsOf({ repeat }: Observation): JobSpec['array'] {
  return repeat && !repeat.visit ? { ranges: [{ first: 1, last: repeat.count, step: 1 }] } : undefined;
}

function* misplaced(file: Fields): Generator<[path: string, message: string]> {
  for (const [key, value] of Object.entries(file)) {
    if (value === undefined || OBSERVING_KEYS.includes(key)) continue;
    const home =
      key === 'priority' ? 'give one from 1 to 10 under "observe"' : 'work on its frames goes under "reduce"';
    yield [key, `does not apply to an observation: ${home}`];
  }
}

function* contradictions(spec: JobSpec): Generator<[path: string, message: string]> {
  const { cpus, nodes = 1, ranks, escalate } = spec;
  if (!spec.command && !spec.script) yield ['command', 'give a command or a script'];
  if (spec.reduce) yield ['reduce', 'needs an observation under "observe"'];
  if (spec.command && spec.script) yield ['script', 'give a command or a script, not both'];
  if (spec.memoryBytes && spec.memoryPerCpuBytes) yield ['memoryPerCpu', 'give memory or memoryPerCpu, not both'];
  if (nodes > (ranks ?? cpus)) yield ['nodes', `${nodes} nodes need at least ${nodes} ${ranks ? 'ranks' : 'cpus'}`];
  if (ranks && cpus % ranks) yield ['ranks', `${cpus} cpus cannot be shared equally by ${ranks} ranks`];
  if (escalate?.memory && !spec.memoryBytes && !spec.memoryPerCpuBytes) yield ['escalate', 'needs a memory to grow'];
  if (escalate?.time && !spec.timeSeconds) yield ['escalate', 'needs a time to grow'];
  if (spec.checkpoint && !spec.rerun) yield ['rerun', 'cannot be false with a checkpoint, which is for starting again'];
  if (spec.sweep && spec.array && !fitsSweep(spec.array, spec.sweep)) {
    const size = sweepSize(spec.sweep);
    yield ['array', `a sweep of ${counted(size, 'job')} has the indices 1-${size}`];
  }
  for (const { name } of spec.sweep ?? []) if (Object.hasOwn(spec.env, name)) yield ['sweep', `${name} is in env too`];
  if (spec.workdir && spec.inputs.length) {
    yield ['inputs', 'cannot go with workdir, since they could overwrite your files there'];
  }
}

/** The shortest file that gives this spec back. */
export function toJobFile(spec: JobSpec): JobFile {
  const { memoryBytes, memoryPerCpuBytes, diskBytes, timeSeconds, gpus, array, sweep, ...same } = spec;
  const [indices, implied] = [array, impliedArray(spec)].map((one) => one && formatArray(one));
  const file: JobFile = {
    ...same,
    observe: spec.observe && toObservationFile(spec.observe),
    reduce: spec.reduce && toJobFile(spec.reduce),
    cpus: spec.cpus || undefined,
    mpi: spec.mpi || undefined,
    memory: memoryBytes && exactSize(memoryBytes),
    memoryPerCpu: memoryPerCpuBytes && exactSize(memoryPerCpuBytes),
    disk: diskBytes && exactSize(diskBytes),
    time: timeSeconds && exactDuration(timeSeconds),
    gpus: gpus && (gpus.type ? `${gpus.type}:${gpus.count}` : gpus.count),
    array: indices === implied ? undefined : indices,
    sweep: sweep && toSweepFile(sweep),
    deadline: spec.deadline && exactMoment(spec.deadline),
    acceptableWait: spec.acceptableWaitSeconds && exactDuration(spec.acceptableWaitSeconds),
    retries: spec.retries || undefined,
    rerun: spec.rerun ? spec.invitesRerun : false,
    checkpoint: spec.checkpoint && toCheckpointFile(spec.checkpoint),
  };
  const isSet = (value: unknown): boolean =>
    value !== undefined && (typeof value !== 'object' || Object.keys(value ?? {}).length > 0);
  const keys = Object.keys(jobFields.shape) as (keyof JobFile)[];
  return Object.fromEntries(keys.filter((key) => isSet(file[key])).map((key) => [key, file[key]]));
}

const storedFile = field.fields({
  path: field.scalar(innerPath).refine((path) => path !== '.', 'names no file'),
  hash: field.matching(HASH, 'a SHA-256 hash'),
  size: field.wholeNumber(0, LIMITS.sizeBytes),
  executable: field.flag.default(false),
});

/** The frozen inputs of a submission. No two may claim one path, as a file or as its folder. */
export const inputFiles: z.ZodType<StoredFile[], z.input<typeof storedFile>[]> = z
  .array(storedFile)
  .max(LIMITS.inputFiles, `more than ${LIMITS.inputFiles} files: pack them in an archive`)
  .superRefine((files, context) => {
    const [clash] = findClash(files.map((file) => ({ file }))) ?? [];
    if (clash) context.addIssue({ code: 'custom', message: `two inputs claim the path "${clash.file.path}"` });
  });
