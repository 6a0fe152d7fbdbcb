// A task of the GA4GH Task Execution Service, version 1.1, as clients send it.

import { z } from 'zod';
import * as field from './fields';
import { LIMITS } from './limits';
import { LONGEST_PATH } from './paths';
import { VARIABLE, VARIABLE_NAME } from './variables';

export const TES_STATES = [
  'UNKNOWN',
  'QUEUED',
  'INITIALIZING',
  'RUNNING',
  'PAUSED',
  'COMPLETE',
  'EXECUTOR_ERROR',
  'SYSTEM_ERROR',
  'CANCELED',
  'PREEMPTED',
  'CANCELING',
] as const;
export type TesState = (typeof TES_STATES)[number];

export const TES_VIEWS = ['MINIMAL', 'BASIC', 'FULL'] as const;
export type TesView = (typeof TES_VIEWS)[number];

const MOST_EXECUTORS = 100;

/** Generated clients write null or empty text for what they leave out. */
const optional = <Value>(schema: z.ZodType<Value>): z.ZodOptional<z.ZodType<Value | undefined>> =>
  z.preprocess((value) => (value === null || value === '' ? undefined : value), schema.optional()).optional();

const list = <Item>(item: z.ZodType<Item>, most: number = LIMITS.listItems): z.ZodArray<z.ZodType<Item>> =>
  z.array(item, { error: 'expected a list' }).max(most, `has more than ${most} items`);

/** The parts of a path that name something. */
export const partsOf = (path: string): string[] => path.split('/').filter((part) => part && part !== '.');

const path = field.scalar((text) => {
  const parts = partsOf(field.checkText(text, LONGEST_PATH));
  if (!text.startsWith('/') || parts.includes('..'))
    throw new RangeError(`"${text}" is not an absolute path without ".."`);
  if (/\p{Cc}/u.test(text)) throw new RangeError('holds a control character');
  if (['dev', 'proc', 'sys'].includes(parts[0] ?? '')) throw new RangeError(`"${text}" belongs to the system`);
  return text;
});
const filePath = path.refine((text) => partsOf(text).length, 'cannot be / itself');

const labels = { name: optional(field.text()), description: optional(field.text()) };
const fileType = optional(z.enum(['FILE', 'DIRECTORY']));
const texts = z.record(field.text(LIMITS.nameLength) as z.ZodType<string, string>, field.text());
const gigabytes = optional(
  z
    .number()
    .min(0)
    .max(LIMITS.sizeBytes / 2 ** 30),
);

const input = field
  .fields({
    ...labels,
    url: optional(field.text()),
    path: filePath,
    type: fileType,
    content: z.string().nullish(),
    streamable: optional(z.boolean()),
  })
  // Content outranks a URL, unless it is empty.
  .transform(({ content, ...same }) => ({
    ...same,
    content: content || (same.url ? undefined : (content ?? undefined)),
  }))
  .refine(({ url, content }) => (url ?? content) !== undefined, 'needs a url or content')
  .refine(({ type, content }) => type !== 'DIRECTORY' || content === undefined, 'a directory cannot have content');

const output = field.fields({
  ...labels,
  url: field.text(),
  path: filePath,
  path_prefix: optional(path),
  type: fileType,
});

const executor = field.fields({
  image: field.text(LONGEST_PATH),
  command: list(field.argument, LIMITS.inputFiles).refine(([program]) => program, 'names no program'),
  workdir: optional(path),
  stdin: optional(filePath),
  stdout: optional(filePath),
  stderr: optional(filePath),
  env: optional(field.mappingOf(VARIABLE, VARIABLE_NAME, field.argument)),
  ignore_error: optional(z.boolean()),
});

const resources = field.fields({
  cpu_cores: optional(field.wholeNumber(0, LIMITS.cpus)),
  preemptible: optional(z.boolean()),
  ram_gb: gigabytes,
  disk_gb: gigabytes,
  zones: optional(list(field.text(LIMITS.nameLength))),
  backend_parameters: optional(texts),
  backend_parameters_strict: optional(z.boolean()),
});

const setByServer = z.unknown().optional();

const task = field
  .fields({
    ...labels,
    inputs: optional(list(input, LIMITS.inputFiles)),
    outputs: optional(list(output, LIMITS.inputFiles)),
    resources: optional(resources),
    executors: list(executor, MOST_EXECUTORS).min(1, 'has no executor'),
    volumes: optional(list(filePath)),
    tags: optional(texts),
    id: setByServer,
    state: setByServer,
    logs: setByServer,
    creation_time: setByServer,
  })
  .transform(({ id, state, logs, creation_time, ...asked }) => asked);

export type TesTask = z.output<typeof task>;
export type TesInput = z.output<typeof input>;
export type TesOutput = z.output<typeof output>;
export type TesExecutor = z.output<typeof executor>;

export const tesTask: z.ZodType<TesTask> = task;

/** What is kept beside a task's job. */
export interface TesRecord {
  /** An input's `content` is the hash of that content in the file store. */
  task: TesTask;
  /** What it asked for to no effect. */
  warnings: string[];
}
