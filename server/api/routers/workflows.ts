import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { invalid } from '../../model/errors';
import * as field from '../../model/fields';
import { childrenOf, reachable } from '../../model/graph';
import { submissionOf, TASK_PATTERN, taskId } from '../../model/ids';
import { inputFiles } from '../../model/job-file';
import { LIMITS } from '../../model/limits';
import { sum } from '../../model/lists';
import { counted } from '../../model/units';
import type { Controlled, Submitted } from '../../model/views';
import { parentsOf, type TaskDefinition, type WorkflowPlan } from '../../model/workflow';
import { type WorkflowFile, workflowFile } from '../../model/workflow-file';
import { correctWorkflow } from '../../store/corrections';
import type { Work } from '../../store/submissions';
import { requireOwnJobs } from '../auth/permissions';
import { conflict } from '../errors';
import * as inputs from '../inputs';
import { checkWork, submit } from '../submitting';
import { submitProcedure, userProcedure } from '../trpc';
import { wake } from '../wake';
import { storedWorkflow, workflowRecords } from './workflow-records';

const workflow = inputs.document<WorkflowFile>();
/** Tasks that have the same inputs share an entry. */
const taskInputs = z.array(field.fields({ tasks: z.array(z.string().regex(TASK_PATTERN)), files: inputFiles }));
const written = { workflow, inputs: taskInputs.default([]), flags: z.record(z.string(), z.unknown()).optional() };

export const workflows = {
  ...workflowRecords,

  submit: submitProcedure
    .input(
      field.fields({ ...written, idempotencyKey: inputs.name.optional(), requireRunnable: z.boolean().default(false) }),
    )
    .mutation(({ ctx, input }): Promise<Submitted> => submit(ctx, workFrom(input), input)),

  /** A plan by each algorithm, on the resources as they are now. */
  compare: userProcedure.input(field.fields({ workflow })).query(({ ctx, input }): Promise<WorkflowPlan[]> => {
    const spec = field.validate(workflowFile, input.workflow);
    if (spec.tasks.length > LIMITS.comparedTasks) {
      throw invalid('tasks', `plans are compared for up to ${counted(LIMITS.comparedTasks, 'task')}`);
    }
    return ctx.engine.comparePlans({ user: ctx.viewer.id, workflow: spec });
  }),

  /** Retries a workflow that has ended, with a corrected file. */
  correct: submitProcedure
    .input(field.fields({ id: inputs.jobId, ...written }))
    .mutation(async ({ ctx: { db, engine, viewer }, input }): Promise<Controlled> => {
      await requireOwnJobs(db, viewer, [input.id]);
      const id = submissionOf(input.id);
      const before = (await storedWorkflow(db, id)).workflow;
      const work = workFrom(input);
      await checkWork(db, viewer, work);
      // Only a later job could be waiting for this one in turn.
      if (work.spec.after.some((other) => submissionOf(other) >= id)) {
        throw invalid('after', 'a retry can wait only for jobs that were submitted before the workflow');
      }
      const tasks = matched(before.tasks, work.workflow.tasks);

      const changed = [...tasks.keys()].filter((at) => !isDeepStrictEqual(effect(tasks[at]), effect(before.tasks[at])));
      const children = childrenOf(parentsOf(tasks));
      const outdated = new Set(
        Array.from(
          reachable(changed, (at) => children[at] ?? []),
          (at) => taskId(id, tasks[at]?.name ?? ''),
        ),
      );
      const count = await correctWorkflow(db, id, {
        ...work.workflow,
        spec: work.spec,
        tasks,
        outdated,
        by: viewer.name,
      });
      if (count === undefined) throw conflict(`Workflow ${id} has not ended. Wait for it, or cancel it.`);
      const skipped = count ? [] : [{ id: input.id, reason: 'Every task has succeeded, and none was changed.' }];
      return { count, skipped, applied: !count || (await wake(engine)) };
    }),
};

function workFrom(input: z.output<z.ZodObject<typeof written>>): Required<Work> {
  const { spec, settings, tasks } = field.validate(workflowFile, input.workflow);
  const files = new Map(input.inputs.flatMap(({ tasks, files }) => tasks.map((name) => [name, files] as const)));
  const names = new Set(tasks.map(({ name }) => name));
  const stranger = [...files.keys()].find((name) => !names.has(name));
  if (stranger) throw invalid('inputs', `there is no task "${stranger}"`);
  if (sum([...files.values()], ({ length }) => length) > LIMITS.workflowInputs) {
    throw invalid('inputs', `the tasks have more than ${counted(LIMITS.workflowInputs, 'input')} in all`);
  }
  const definitions = tasks.map((task) => ({ ...task, inputs: files.get(task.name) ?? [] }));
  return { spec, inputs: [], workflow: { settings: { ...settings, flags: input.flags }, tasks: definitions } };
}

/** The corrected tasks in the order of the stored ones. Their jobs exist already, so the set of jobs cannot change. */
function matched(stored: TaskDefinition[], corrected: TaskDefinition[]): TaskDefinition[] {
  const refuse = (path: string, fault: string): Error => invalid(path, `${fault}; submit it as a new workflow`);
  const byName = new Map(corrected.map((task) => [task.name, task]));
  const tasks = stored.map(({ name, spec }) => {
    const task = byName.get(name);
    if (!task) throw refuse('tasks', `a retry cannot remove the task "${name}"`);
    if (!isDeepStrictEqual(task.spec.array?.ranges, spec.array?.ranges)) {
      throw refuse(`tasks.${name}.array`, 'a retry cannot change the indices');
    }
    byName.delete(name);
    return task;
  });
  const [added] = byName.keys();
  if (added) throw refuse(`tasks.${added}`, 'a retry cannot add a task');
  return tasks;
}

/** What decides a task's result, unlike where it runs, or with how much memory and time. */
function effect(task: TaskDefinition | undefined): unknown {
  const { command, script, env, sweep, outputs, mpi, ranks, modules, setup, image, workdir, observe } =
    task?.spec ?? {};
  const work = { command, script, env, sweep, outputs, mpi, ranks, modules, setup, image, workdir };
  const inputs = Object.fromEntries(task?.inputs.map((file) => [file.path, file]) ?? []);
  const { target, exposures } = observe ?? {};
  return JSON.parse(JSON.stringify({ ...work, target, exposures, after: task?.after.toSorted(), inputs }));
}
