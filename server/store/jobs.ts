// Finding jobs by the ids that users type, each of which names one job, a task or a whole submission.
import { submissionOf } from '../model/ids';
import { type JobState, LIVE_STATES } from '../model/states';
import type { StateCounts } from '../model/views';
import { among } from './columns';
import { type Database, Prisma } from './database';
import { inParts } from './rows';

/** Holds for the rows of "Job" AS j that the ids name. There must be at least one. */
export function namedBy(ids: string[]): Prisma.Sql {
  const submissions = ids.filter((id) => !id.includes('.')).map(Number);
  const jobs = ids.filter((id) => id.includes('.'));
  // SQLite would scan the table for "FALSE OR ...".
  const sides = [
    submissions.length && among('j."submissionId"', submissions),
    ...['j.id', 'j."taskId"'].map((column) => jobs.length && among(column, jobs)),
  ];
  return Prisma.sql`(${Prisma.join(
    sides.filter((side) => side !== 0),
    ' OR ',
  )})`;
}

/** The owner for each id that exists. */
export async function ownersOf(db: Database, ids: string[]): Promise<Map<string, string>> {
  if (!ids.length) return new Map();
  const rows = await db.$queryRaw<{ id: string; ownerId: string }[]>`
    SELECT id, "ownerId" FROM "Job" WHERE ${among('id', ids)}
    UNION SELECT t.id, s."ownerId" FROM "Task" t JOIN "Submission" s ON s.id = t."submissionId" WHERE ${among('t.id', ids)}
    UNION SELECT CAST(id AS text), "ownerId" FROM "Submission" WHERE ${among('id', ids.map(submissionOf))}`;
  return new Map(rows.map(({ id, ownerId }) => [id, ownerId]));
}

/** The ids of single jobs, in order. */
export async function jobsInStates(
  db: Database,
  ids: string[],
  states: readonly JobState[],
  limit: number,
  /** Only those that no resource has. */
  unsent = false,
): Promise<string[]> {
  const sent = Prisma.sql`SELECT 1 FROM "Attempt" a WHERE a."jobId" = j.id AND a.phase <> 'ended'`;
  // The concatenation keeps the planner from walking every job in these states.
  const rows = await db.$queryRaw<{ id: string }[]>`
    SELECT j.id FROM "Job" j WHERE ${namedBy(ids)} AND ${among(`j.state || ''`, states)}
      ${unsent ? Prisma.sql`AND NOT EXISTS (${sent})` : Prisma.empty}
    ORDER BY j."submissionId", j.position LIMIT ${limit}`;
  return rows.map(({ id }) => id);
}

/** The jobs that were cancelled for another's failure, in the workflows that these jobs belong to. */
export async function strandedJobs(db: Database, jobs: string[]): Promise<string[]> {
  const rows = await inParts([...new Set(jobs.map(submissionOf))], (part) => {
    const where = { submissionId: { in: part }, state: 'cancelled', cause: 'predecessor', taskId: { not: null } };
    return db.job.findMany({ where, select: { id: true } });
  });
  return rows.map(({ id }) => id);
}

export async function liveCounts(db: Database, ownerId?: string): Promise<StateCounts> {
  const where = { state: { in: LIVE_STATES }, ownerId };
  const groups = await db.job.groupBy({ by: ['state'], where, _count: true });
  return Object.fromEntries(groups.map(({ state, _count }) => [state, _count]));
}
