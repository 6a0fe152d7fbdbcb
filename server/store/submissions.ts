import { setImmediate as nextTurn } from 'node:timers/promises';
import { arrayIndices } from '../model/array';
import { lineageOf, submissionOf } from '../model/ids';
import { type JobSpec, jobName, SPEC_VERSION, type StoredFile } from '../model/job';
import { sum } from '../model/lists';
import type { TesRecord } from '../model/tes';
import { jobCountOf, type TaskDefinition, type WorkflowSettings } from '../model/workflow';
import { isDuplicate } from './columns';
import { addCommand } from './commands';
import { type Database, Prisma, type Transaction } from './database';
import { inGroups } from './group-commit';
import { type Row, write, writeNumbered } from './rows';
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

type Stored = NewSubmission & { id: number };

const indicesOf = ({ array }: JobSpec): (number | undefined)[] => (array ? arrayIndices(array) : [undefined]);
const countOf = (work: Work): number => sum(work.workflow?.tasks ?? [work], jobCountOf);

const storeInGroup = inGroups(store);

/** Stores the jobs and the command that admits them. Undefined when the owner has used the key before. */
export async function addSubmission(db: Database, submission: NewSubmission): Promise<number | undefined> {
  try {
    // A large one would hold up its group.
    if (countOf(submission) <= JOBS_PER_STATEMENT) return await storeInGroup(db, submission);
    return (await db.$transaction((tx) => store(tx, [submission])))[0];
  } catch (error) {
    if (submission.idempotencyKey !== undefined && isDuplicate(error)) return undefined;
    throw error;
  }
}

async function store(tx: Transaction, submissions: NewSubmission[]): Promise<number[]> {
  const ids = await writeNumbered(tx, 'Submission', submissions.map(rowOf));
  const stored = submissions.map((submission, at): Stored => ({ ...submission, id: ids[at] as number }));
  for (const { id, ownerId, workflow, tes } of stored) {
    if (workflow) await addTasks(tx, id, ownerId, workflow.tasks);
    if (tes) await write(tx, 'TesTask', [{ submissionId: id, ownerId, record: JSON.stringify(tes) }]);
  }
  await addJobs(
    tx,
    stored.filter(({ workflow }) => !workflow),
  );
  await addCommand(tx, ...ids.map((submission) => ({ kind: 'admit' as const, submission })));
  return ids;
}

function rowOf(submission: NewSubmission): Row {
  const { ownerId, idempotencyKey, spec, inputs, workflow } = submission;
  return {
    ownerId,
    idempotencyKey,
    name: jobName(spec),
    specVersion: SPEC_VERSION,
    spec: JSON.stringify(spec),
    inputs: JSON.stringify(inputs),
    workflow: workflow && JSON.stringify(workflow.settings),
    jobCount: countOf(submission),
    createdAt: new Date(),
  };
}

/** Parameters would take ten times as long. Only integers are written into the statement's text. */
async function addJobs(tx: Transaction, submissions: Stored[]): Promise<void> {
  const jobs = submissions.flatMap(({ id, spec }) =>
    indicesOf(spec).map((index, position) => `(${id},${position},${index ?? 'NULL'},${spec.after.length})`),
  );
  for (let first = 0; first < jobs.length; first += JOBS_PER_STATEMENT) {
    if (first) await nextTurn();
    await tx.$executeRaw`
      INSERT INTO "Job" (id, "submissionId", position, "arrayIndex", "ownerId", state)
      SELECT s.id || coalesce('.' || column3, ''), s.id, column2, CAST(column3 AS integer), s."ownerId",
        CASE column4 WHEN 0 THEN 'queued' ELSE 'waiting' END
      FROM (VALUES ${Prisma.raw(jobs.slice(first, first + JOBS_PER_STATEMENT).join())}) AS jobs
      JOIN "Submission" s ON s.id = column1`;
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
