// WfFormat 1.5, in which WfCommons records the runs of workflows. Only the graph, the sizes and the times are read.
import { z } from 'zod';
import { InputError, invalid, MOST_PROBLEMS, messageOf } from '../../model/errors';
import { problemsOf } from '../../model/fields';
import { LIMITS } from '../../model/limits';
import type { Task } from './types';

const names = z.array(z.string());
const wfFormat = z.object({
  workflow: z.object({
    specification: z.object(
      {
        tasks: z
          .array(
            z.object({ id: z.string(), parents: names, inputFiles: names.optional(), outputFiles: names.optional() }),
          )
          .min(1, 'names no task'),
        files: z.array(z.object({ id: z.string(), sizeInBytes: z.number().min(0).max(LIMITS.sizeBytes) })).default([]),
      },
      'is required; convert files older than WfFormat 1.5 with wfcommons-migrate-instance.py',
    ),
    execution: z.object(
      { tasks: z.array(z.object({ id: z.string(), runtimeInSeconds: z.number().min(0).max(LIMITS.timeSeconds) })) },
      'is required, since it has the run times',
    ),
  }),
});
type Recorded = z.infer<typeof wfFormat>['workflow'];

export function isWfFormat(text: string): boolean {
  return [/^\s*\{/, /"workflow"\s*:\s*\{/, /"(schemaVersion|specification)"\s*:/].every((mark) => mark.test(text));
}

function parse(text: string): Recorded {
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch (error) {
    throw invalid('', `malformed JSON: ${messageOf(error)}`);
  }
  const result = wfFormat.safeParse(json);
  if (!result.success) throw new InputError(problemsOf(result.error).slice(0, MOST_PROBLEMS));
  return result.data.workflow;
}

/** Gives the number that a list has for an id. Where it has none, or two that differ, asking is an error. */
function lookup<Key extends string>(
  list: ({ id: string } & Record<Key, number>)[],
  key: Key,
  path: string,
): (id: string) => number {
  const values = new Map<string, number>();
  for (const item of list) values.set(item.id, (values.get(item.id) ?? item[key]) === item[key] ? item[key] : NaN);
  return (id) => {
    const value = values.get(id);
    if (value === undefined) throw invalid(path, `has no ${key} for "${id}"`);
    if (Number.isNaN(value)) throw invalid(path, `has "${id}" twice, with different ${key}`);
    return value;
  };
}

/** An edge carries the files that the parent writes and the child reads. */
export function readWfFormat(text: string): Task[] {
  const { specification, execution } = parse(text);
  const secondsOf = lookup(execution.tasks, 'runtimeInSeconds', 'workflow.execution.tasks');
  const sizeOf = lookup(specification.files, 'sizeInBytes', 'workflow.specification.files');
  const writers = new Map<string, string[]>();
  for (const { id, outputFiles = [] } of specification.tasks) {
    for (const file of outputFiles) if (!writers.get(file)?.push(id)) writers.set(file, [id]);
  }
  return specification.tasks.map(({ id, parents, inputFiles }) => {
    const edges = new Map(parents.map((parent) => [parent, { id: parent, bytes: 0 }]));
    for (const file of new Set(inputFiles)) {
      for (const writer of writers.get(file) ?? []) {
        const edge = edges.get(writer);
        if (edge) edge.bytes += sizeOf(file);
      }
    }
    return { id, seconds: secondsOf(id), after: [...edges.values()] };
  });
}
