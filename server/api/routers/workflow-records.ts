// What only a workflow's owner and admins may see.
import { z } from 'zod';
import { submissionOf } from '../../model/ids';
import { groupBy } from '../../model/lists';
import { toTaskFile } from '../../model/workflow-file';
import { graphOf, type WorkflowProgress, type WorkflowSource } from '../../model/workflow-views';
import type { Database } from '../../store/database';
import { gantt } from '../../store/gantt';
import { type Work, workOfSubmission } from '../../store/submissions';
import { planHistory, taskCounts } from '../../store/workflow-progress';
import { planOf } from '../../store/workflows';
import { notFound } from '../errors';
import * as inputs from '../inputs';
import { ownJobProcedure } from '../trpc';

const MOST_BARS = 20_000;

export async function storedWorkflow(db: Database, id: number): Promise<Required<Work>> {
  const { workflow, ...whole } = await workOfSubmission(db, id);
  if (!workflow) throw notFound(`Job ${id} is not a workflow.`);
  return { ...whole, workflow };
}

export const workflowRecords = {
  /** `plan` counts from 0. The critical path is that of the latest. */
  progress: ownJobProcedure
    .input(z.object({ plan: inputs.number.default(0), unfolded: z.boolean().default(false) }))
    .query(async ({ ctx: { db }, input }): Promise<WorkflowProgress> => {
      const id = submissionOf(input.id);
      const { tasks } = (await storedWorkflow(db, id)).workflow;
      // An observation's time comes from the plan of the nights, of which a workflow's plan knows nothing.
      const isPlanned = tasks.every(({ spec }) => !spec.observe);
      const [latest, plan] = isPlanned ? [await planOf(db, id), await planOf(db, id, input.plan)] : [];
      return {
        taskCount: tasks.length,
        nodes: graphOf(tasks, input.unfolded, latest?.criticalPath ?? [], await taskCounts(db, id)),
        plans: isPlanned ? await planHistory(db, id) : [],
        plan: plan
          ? { ...plan, tasks: plan.tasks.slice(0, MOST_BARS), criticalPath: plan.criticalPath.slice(0, MOST_BARS) }
          : null,
        actual: await gantt(db, { from: 0, to: Date.now(), submission: id, limit: MOST_BARS }),
      };
    }),

  source: ownJobProcedure.query(async ({ ctx: { db }, input }): Promise<WorkflowSource> => {
    const { spec, workflow } = await storedWorkflow(db, submissionOf(input.id));
    const { flags = {}, ...settings } = workflow.settings;
    const tasks = Object.fromEntries(workflow.tasks.map((task) => [task.name, toTaskFile(task)]));
    const byPath = groupBy(
      workflow.tasks.flatMap((task) => task.inputs),
      ({ path }) => path,
    );
    // A path under which tasks had different files is left out, so that none gets another's.
    const agreed = [...byPath.values()].filter((files) => new Set(files.map(({ hash }) => hash)).size === 1);
    return {
      file: { name: spec.name, after: spec.after.length ? spec.after : undefined, ...settings, tasks },
      flags,
      inputs: agreed.flatMap((files) => files.slice(0, 1)),
    };
  }),
};
