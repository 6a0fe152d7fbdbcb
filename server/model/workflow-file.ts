import { closest } from 'fastest-levenshtein';
import { z } from 'zod';
import { type Read, readDocument } from './document';
import { MOST_PROBLEMS, type Problem } from './errors';
import * as field from './fields';
import { describeCycle, sortGraph } from './graph';
import { TASK_PATTERN } from './ids';
import type { JobSpec } from './job';
import { type JobFile, jobFields, jobFile, toJobFile } from './job-file';
import { LIMITS } from './limits';
import { isMapping, sum } from './lists';
import { innerPath, isPattern } from './paths';
import { counted, exactDuration, formatSize } from './units';
import { ALGORITHMS, FAILURE_POLICIES, jobCountOf, parentsOf, type TaskSpec, type WorkflowSpec } from './workflow';

const TASK_NAME = 'a task name of up to 100 letters, digits, _ and -';

const { name, after, command, script, array, sweep, observe, reduce, ...shareable } = jobFields.shape;
const estimate = field.duration.optional();

const defaultFields = field.fields({ ...shareable, estimate });
const ownFields = z.object({
  after: field.listOf(field.matching(TASK_PATTERN, TASK_NAME), LIMITS.workflowTasks).default([]),
  estimate,
});
const taskKeys = field.fields({
  ...Object.fromEntries(Object.keys(jobFields.shape).map((key) => [key, z.unknown().optional()])),
  estimate: z.unknown().optional(),
});

export type TaskFile = JobFile & { estimate?: field.Scalar };

const workflowFields = field.fields({
  name,
  after,
  maxRunning: field.wholeNumber(1, LIMITS.workflowJobs).optional(),
  onFailure: field.oneOf(FAILURE_POLICIES).optional(),
  algorithm: field.oneOf(ALGORITHMS).optional(),
  defaults: z.custom<z.input<typeof defaultFields>>(isMapping, 'expected a mapping of keys to values').optional(),
  tasks: z.custom<Record<string, TaskFile>>(isMapping, 'expected a mapping from names to tasks'),
});

/** A workflow as users write it, in a file, the form or the API. */
export type WorkflowFile = z.input<typeof workflowFields>;

/** The fields as JSON Schema can state them. */
export const workflowShape: z.ZodType = workflowFields.extend({
  defaults: defaultFields.optional(),
  tasks: z.record(z.string().regex(TASK_PATTERN), jobFields.extend(ownFields.shape)),
});

export const workflowFile: z.ZodType<WorkflowSpec, WorkflowFile> = workflowFields.transform((file, context) => {
  const problems: Problem[] = [];
  const workflow = understand(file, problems);
  for (const { path, message } of problems.slice(0, MOST_PROBLEMS)) {
    context.addIssue({ code: 'custom', path: [path], message });
  }
  return workflow ?? z.NEVER;
});

export function readWorkflow(text: string, file?: string): Read<WorkflowSpec, WorkflowFile> {
  return readDocument(workflowFile, text, file, LIMITS.workflowBytes);
}

function understand(file: z.output<typeof workflowFields>, problems: Problem[]): WorkflowSpec | undefined {
  const { maxRunning, onFailure = 'continue', algorithm = 'best' } = file;
  const parse = <Value>(schema: z.ZodType<Value>, input: unknown, place: string): Value | undefined => {
    const result = schema.safeParse(input);
    for (const { path, message } of result.error ? field.problemsOf(result.error) : []) {
      problems.push({ path: path ? `${place}.${path}` : place, message });
    }
    return result.data;
  };
  const refuse = (path: string, message: string): undefined => void problems.push({ path, message });

  const entries = Object.entries(file.tasks);
  if (!entries.length) return refuse('tasks', 'names no task');
  if (entries.length > LIMITS.workflowTasks)
    return refuse('tasks', `more than ${counted(LIMITS.workflowTasks, 'task')}`);
  const defaults = withoutBlanks(file.defaults ?? {});
  if (!parse(defaultFields, defaults, 'defaults')) return undefined;
  if (JSON.stringify(defaults).length * entries.length > LIMITS.workflowDefaultBytes) {
    return refuse('defaults', `come to more than ${formatSize(LIMITS.workflowDefaultBytes)} over all tasks`);
  }

  const tasks: TaskSpec[] = [];
  for (const [name, written] of entries) {
    const place = `tasks.${name}`;
    if (problems.length >= MOST_PROBLEMS) break;
    if (!TASK_PATTERN.test(name)) refuse(place, `is not ${TASK_NAME}`);
    if (!parse(taskKeys, written, place)) continue;
    const { after, estimate, ...job } = withDefaults(defaults, withoutBlanks(written));
    const own = parse(ownFields, { after, estimate }, place);
    const spec = parse(jobFile, { name, ...job }, place);
    if (spec?.reduce) refuse(`${place}.reduce`, 'is not for a task: add a task that comes after this one');
    if (!own || !spec) continue;
    const folders = [job.outputs]
      .flat()
      .map(String)
      .filter((path) => path.endsWith('/'))
      .map(innerPath);
    tasks.push({ name, spec, after: [...new Set(own.after)], estimateSeconds: own.estimate, folders });
  }
  if (problems.length) return undefined;
  if (sum(tasks, jobCountOf) > LIMITS.workflowJobs) {
    return refuse('tasks', `more than ${counted(LIMITS.workflowJobs, 'job')} in all`);
  }
  if (sum(tasks, ({ after }) => after.length) > LIMITS.workflowEdges) {
    return refuse('tasks', `more than ${counted(LIMITS.workflowEdges, 'edge')} in all: join many tasks through one`);
  }
  for (const problem of graphProblems(tasks)) if (problems.push(problem) >= MOST_PROBLEMS) break;

  const { queue, project, priority } = (tasks[0] as TaskSpec).spec;
  const whole = jobFile.parse({ name: file.name ?? 'workflow', after: file.after, script: ':' });
  const spec: JobSpec = { ...whole, queue, project, priority, script: undefined };
  return { spec, settings: { maxRunning, onFailure, algorithm }, tasks };
}

/** A key with no value is absent, as it is at the top of a job file. */
function withoutBlanks<Fields extends object>(fields: Fields): Fields {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => (value ?? '') !== '')) as Fields;
}

/** The task's own fields win. Variables are merged, and either kind of memory replaces both. */
export function withDefaults(defaults: TaskFile, task: TaskFile): TaskFile {
  if (task.observe) return { ...forTelescopes(defaults), ...task };
  if (defaults.observe) return { ...defaults, ...forTelescopes(task) };
  const { memory, memoryPerCpu } = (task.memory ?? task.memoryPerCpu) === undefined ? defaults : task;
  const env = isMapping(task.env) ? { ...defaults.env, ...task.env } : (task.env ?? defaults.env);
  return { ...defaults, ...task, env, memory, memoryPerCpu };
}

/** What is said of all tasks is meant for computers, except for these. */
const forTelescopes = ({ project, queue, retries }: TaskFile): TaskFile => withoutBlanks({ project, queue, retries });

function* graphProblems(tasks: TaskSpec[]): Generator<Problem> {
  const byName = new Map(tasks.map((task) => [task.name, { ...task, claims: claimsOf(task) }]));
  for (const task of tasks) {
    for (const [at, name] of task.after.entries()) {
      if (byName.has(name)) continue;
      const message = `there is no task "${name}"; did you mean "${closest(name, [...byName.keys()])}"?`;
      yield { path: `tasks.${task.name}.after.${at}`, message };
    }
    const message = handoverFault(
      task,
      task.after.flatMap((name) => byName.get(name) ?? []),
    );
    if (message) yield { path: `tasks.${task.name}.after`, message };
  }

  const sorted = sortGraph(parentsOf(tasks));
  if (!('cycle' in sorted)) return;
  const names = sorted.cycle.map((at) => tasks[at]?.name);
  yield { path: `tasks.${names[0]}.after`, message: describeCycle(names) };
}

/** The paths that a task is known to supply. Patterns and folders are checked once their files exist. */
function claimsOf({ spec, folders }: TaskSpec): string[] {
  const shared = new Set(folders).add('.');
  return spec.array ? [] : spec.outputs.filter((path) => !isPattern(path) && !shared.has(path));
}

/** What can be told before anything has run. */
function handoverFault(task: TaskSpec, parents: (TaskSpec & { claims: string[] })[]): string | undefined {
  const [suppliers, inputs] = [new Map<string, string>(), new Set(task.spec.inputs)];
  for (const { name, spec, claims } of parents) {
    if (spec.workdir || !spec.outputs.length) continue;
    if (task.spec.workdir) return `the outputs of ${name} cannot go into a workdir, where they could overwrite files`;
    for (const path of claims) {
      if (inputs.has(path)) return `"${path}" comes from ${name} by itself: inputs are files from your own computer`;
      const other = suppliers.get(path) ?? name;
      if (other !== name) return `${other} and ${name} both supply "${path}"; if it is a folder, write "${path}/"`;
      suppliers.set(path, name);
    }
  }
  return undefined;
}

export function toTaskFile({ name, spec, after, estimateSeconds, folders }: TaskSpec): TaskFile {
  const shared = new Set(folders);
  const outputs = spec.outputs.map((path) => (shared.has(path) ? `${path}/` : path));
  const file = toJobFile({ ...spec, name: spec.name === name ? undefined : spec.name, after, outputs });
  return estimateSeconds ? { ...file, estimate: exactDuration(estimateSeconds) } : file;
}
