import { setImmediate as nextTurn } from 'node:timers/promises';
import { arrayIndices } from '../model/array';
import { lineageOf, submissionOf } from '../model/ids';
import { type JobSpec, jobName, SPEC_VERSION, type StoredFile } from '../model/job';
import { sum } from '../model/lists';
import type { TesRecord } from '../model/tes';
import { jobCountOf, type TaskDefinition, type WorkflowSettings } from '../model/workflow';
import { isDuplicate, json } from './columns';
import { addCommand } from './commands';
import { type Database, Prisma, type Transaction } from './database';
import { commitInGroup } from './group-commit';
import { addTasks, tasksOf } from './workflows';

const JOBS_PER_STATEMENT = 5000;

export interface Definition {
  spec: JobSpec;
  inputs: StoredFile[];
}

export interface Work extends Definition {
  workflow?: { settings: WorkflowSettings; tasks: TaskDefinition[] };
}

export interface NewSubmission extends Work {
  ownerId: string;
  idempotencyKey?: string;
  tes?: TesRecord;
}

/** Stores the jobs and the command that admits them. Undefined when the owner has used the key before. */
export async function addSubmission(db: Database, submission: NewSubmission): Promise<number | undefined> {
  const { ownerId, idempotencyKey, spec, inputs, workflow, tes } = submission;
  const indices = spec.array ? arrayIndices(spec.array) : [undefined];
  const data = {
    ownerId,
    idempotencyKey,
    name: jobName(spec),
    specVersion: SPEC_VERSION,
    spec: json(spec),
    inputs: json(inputs),
    workflow: workflow && json(workflow.settings),
    jobCount: workflow ? sum(workflow.tasks, jobCountOf) : indices.length,
    createdAt: new Date(),
    tes: tes && { create: { ownerId, record: json(tes) } },
  };
  const store = async (tx: Transaction): Promise<number> => {
    const { id } = await tx.submission.create({ data, select: { id: true } });
    await (workflow ? addTasks(tx, id, ownerId, workflow.tasks) : addJobs(tx, id, submission, indices));
    await addCommand(tx, { kind: 'admit', submission: id });
    return id;
  };
  try {
    // A large one would hold up its group.
    return await (data.jobCount > JOBS_PER_STATEMENT ? db.$transaction(store) : commitInGroup(db, store));
  } catch (error) {
    if (idempotencyKey !== undefined && isDuplicate(error)) return undefined;
    throw error;
  }
}

/** createMany takes ten times as long. Only integers are written into the statement's text. */
async function addJobs(
  tx: Transaction,
  id: number,
  { ownerId, spec }: NewSubmission,
  indices: (number | undefined)[],
): Promise<void> {
  for (let first = 0; first < indices.length; first += JOBS_PER_STATEMENT) {
    if (first) await nextTurn();
    const places = indices
      .slice(first, first + JOBS_PER_STATEMENT)
      .map((index, at) => `(${first + at},${index ?? 'NULL'})`);
    await tx.$executeRaw`
      INSERT INTO "Job" (id, "submissionId", position, "arrayIndex", "ownerId", state)
      SELECT ${String(id)} || coalesce('.' || column2, ''), CAST(${id} AS integer), column1, CAST(column2 AS integer),
        ${ownerId}, ${spec.after.length ? 'waiting' : 'queued'}
      FROM (VALUES ${Prisma.raw(places.join())}) AS places`;
  }
}

export async function submissionWithKey(db: Database, ownerId: string, key: string): Promise<number | undefined> {
  const where = { ownerId_idempotencyKey: { ownerId, idempotencyKey: key } };
  return (await db.submission.findUnique({ where, select: { id: true } }))?.id;
}

/** Of the task that the id lies in, or else of its submission. */
export async function definitionOf(db: Database, id: string): Promise<Definition> {
  const task = await db.task.findFirst({ where: { id: { in: lineageOf(id) } }, select: { definition: true } });
  const where = { id: submissionOf(id) };
  const found = task?.definition ?? (await db.submission.findUniqueOrThrow({ where }));
  const { spec, inputs } = found as unknown as Definition;
  return { spec, inputs };
}

export async function workOfSubmission(db: Database, id: number): Promise<Work> {
  const select = { spec: true, inputs: true, workflow: true };
  const { workflow, ...definition } = await db.submission.findUniqueOrThrow({ where: { id }, select });
  const work = workflow
    ? { ...definition, workflow: { settings: workflow, tasks: await tasksOf(db, id) } }
    : definition;
  return work as unknown as Work;
}
