// From a file and flags to the workflow that they describe.
import { dirname, resolve } from 'node:path';
import { exactMoment } from '../model/calendar';
import { InputError, invalid, type Problem } from '../model/errors';
import { problemsOf } from '../model/fields';
import type { StoredFile } from '../model/job';
import { jobFile } from '../model/job-file';
import { groupBy } from '../model/lists';
import type { TaskSpec } from '../model/workflow';
import { readWorkflow, type TaskFile, type WorkflowFile, withDefaults } from '../model/workflow-file';
import { findInputs, type InputFile } from './inputs';
import { flagFor, type JobFlags } from './job-flags';
import { located } from './problems';
import { upload } from './upload';

export interface WorkflowSource {
  workflow: WorkflowFile;
  inputs: { tasks: string[]; files: StoredFile[] }[];
  flags: JobFlags;
}

/** Uploads the inputs, and hands the workflow to `send`. Problems get their place in the file. */
export async function sendWorkflow<Result>(
  file: string,
  text: string,
  flags: JobFlags,
  send: (source: WorkflowSource) => Promise<Result>,
): Promise<Result> {
  const { written, value, locate } = readWorkflow(text, file);
  const workflow = withFlags(written, value.tasks, flags);
  return located(locate, async () =>
    send({ workflow, flags, inputs: await sendInputs(value.tasks, dirname(resolve(file))) }),
  );
}

/** The name and `after` are the workflow's. The other flags override every task. */
function withFlags(workflow: WorkflowFile, specs: TaskSpec[], { name, after, ...flags }: JobFlags): WorkflowFile {
  const misplaced = (['array', 'sweep', 'inputs', 'outputs'] as const).find((key) => flags[key] !== undefined);
  if (misplaced) throw invalid(`--${misplaced}`, 'does not apply to a workflow');
  const { data, error } = jobFile.safeParse({ script: ':', name, after, ...flags });
  if (error) throw new InputError(problemsOf(error).map(({ path, message }) => ({ path: flagFor(path), message })));
  const overridden = specs.map(({ name, spec }) => {
    const task = withDefaults(workflow.tasks[name] as TaskFile, flags);
    // The server may be in another time zone.
    const deadline = data.deadline ?? spec.deadline;
    return [name, deadline ? { ...task, deadline: exactMoment(deadline) } : task];
  });
  const tasks = Object.fromEntries(overridden);
  return { ...workflow, name: name ?? workflow.name, after: after ?? workflow.after, tasks };
}

async function sendInputs(tasks: TaskSpec[], base: string): Promise<WorkflowSource['inputs']> {
  const needy = tasks.filter(({ spec }) => spec.inputs.length);
  const groups: { tasks: string[]; found: InputFile[] }[] = [];
  for (const alike of groupBy(needy, ({ spec }) => JSON.stringify(spec.inputs)).values()) {
    const { name, spec } = alike[0] as TaskSpec;
    const inTask = (problem: Problem): Problem => ({ ...problem, path: `tasks.${name}.${problem.path}` });
    const found = await located(inTask, () => findInputs(spec.inputs, base));
    groups.push({ tasks: alike.map(({ name }) => name), found });
  }
  const distinct = [...new Map(groups.flatMap(({ found }) => found).map((file) => [file.source, file])).values()];
  const stored = distinct.length ? await upload(distinct) : [];
  const bySource = new Map(distinct.map(({ source }, at) => [source, stored[at] as StoredFile]));
  return groups.map(({ tasks, found }) => ({
    tasks,
    files: found.map(({ source, path }) => ({ ...(bySource.get(source) as StoredFile), path })),
  }));
}
