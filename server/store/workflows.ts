// A workflow's tasks and plans.
import { createHash } from 'node:crypto';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { arrayIndices } from '../model/array';
import { supplyOf } from '../model/handover';
import { jobId, taskId } from '../model/ids';
import type { JobSpec } from '../model/job';
import { jobCountOf, type TaskDefinition, type WorkflowPlan, type WorkflowSettings } from '../model/workflow';
import type { Database, Transaction } from './database';
import type { TaskRecord, WorkflowRecord } from './records';
import { type Row, write } from './rows';

const TASKS_PER_TURN = 2000;

/** Tasks with the same fingerprint are taken to run equally long. */
export function fingerprintOf({ command, script, env, cpus, image }: JobSpec): string {
  return createHash('sha256').update(JSON.stringify({ command, script, env, cpus, image })).digest('hex').slice(0, 32);
}

export function taskRow(submissionId: number, position: number, task: TaskDefinition): Row {
  const { name, spec, after, estimateSeconds, folders, inputs } = task;
  const definition = JSON.stringify({ name, spec, after, estimateSeconds, folders, inputs });
  return { id: taskId(submissionId, name), submissionId, position, fingerprint: fingerprintOf(spec), definition };
}

/** Every job waits, until the engine has a plan. */
export async function addTasks(tx: Transaction, id: number, ownerId: string, tasks: TaskDefinition[]): Promise<void> {
  let position = 0;
  const jobRows = ({ name, spec }: TaskDefinition): Row[] =>
    (spec.array ? arrayIndices(spec.array) : [undefined]).map((arrayIndex) => ({
      ...{ id: jobId(taskId(id, name), arrayIndex), submissionId: id, taskId: taskId(id, name) },
      ...{ position: position++, arrayIndex, ownerId, state: 'waiting' },
    }));
  for (let first = 0; first < tasks.length; first += TASKS_PER_TURN) {
    if (first) await nextTurn();
    const part = tasks.slice(first, first + TASKS_PER_TURN);
    const rows = part.map((task, at) => taskRow(id, first + at, task));
    await write(tx, 'Task', rows);
    await write(tx, 'Job', part.flatMap(jobRows));
  }
}

/** In the order of the file. */
export async function tasksOf(db: Database, submissionId: number): Promise<TaskDefinition[]> {
  const select = { definition: true };
  const rows = await db.task.findMany({ where: { submissionId }, select, orderBy: { position: 'asc' } });
  return rows.map(({ definition }) => definition as unknown as TaskDefinition);
}

/** By its number from 0, or else the latest. */
export async function planOf(db: Database, submissionId: number, number?: number): Promise<WorkflowPlan | undefined> {
  const id = number === undefined ? 'desc' : 'asc';
  const row = await db.plan.findFirst({ where: { submissionId }, orderBy: { id }, skip: number });
  return row?.body as unknown as WorkflowPlan | undefined;
}

/** With what its finished jobs have left for their successors. */
export async function loadWorkflow(db: Database, id: number, settings: WorkflowSettings): Promise<WorkflowRecord> {
  const records = (await tasksOf(db, id)).map(
    (task, position): TaskRecord => ({
      ...task,
      position,
      unfinished: jobCountOf(task),
      supplies: [],
      jobs: new Set(),
    }),
  );
  const byId = new Map(records.map((task) => [taskId(id, task.name), task]));
  const where = { submissionId: id, state: 'succeeded' };
  for (const group of await db.job.groupBy({ by: ['taskId'], where, _count: true })) {
    (byId.get(group.taskId as string) as TaskRecord).unfinished -= group._count;
  }

  type Output = { job: string; taskId: string; index: number | null; path: string; hash: string };
  const outputs = await db.$queryRaw<(Output & { size: bigint; executable: boolean })[]>`
    SELECT j.id AS job, j."taskId", j."arrayIndex" AS "index", f.path, f.hash, f.size, f.executable FROM "Job" j
    JOIN "Attempt" a ON a."jobId" = j.id AND a.number = j."attemptCount"
    JOIN "AttemptFile" f ON f."attemptId" = a.id AND f.role = 'output'
    WHERE j."submissionId" = ${id} AND j.state = 'succeeded'`;
  for (const { job, taskId, index, size, ...file } of outputs) {
    const task = byId.get(taskId) as TaskRecord;
    task.supplies.push(supplyOf(job, index ?? undefined, task.spec, { ...file, size: Number(size) }));
  }
  const plan = await planOf(db, id);
  const workflow: WorkflowRecord = { settings, tasks: new Map(records.map((task) => [task.name, task])) };
  if (plan) adoptPlan(workflow, plan);
  return workflow;
}

export function adoptPlan(workflow: WorkflowRecord, plan: WorkflowPlan): void {
  workflow.plan = plan;
  for (const [order, planned] of plan.tasks.entries()) {
    (workflow.tasks.get(planned.name) as TaskRecord).planned = { ...planned, order };
  }
}
