import { submissionOf } from '../model/ids';
import type { Cause } from '../model/states';
import type { Gantt } from '../model/views';
import { all } from './columns';
import { type Database, Prisma } from './database';

export interface GanttQuery {
  from: number;
  to: number;
  resource?: string;
  ownerId?: string;
  submission?: number;
  limit: number;
}

interface Bar {
  jobId: string;
  resource: string;
  createdAt: Date;
  startedAt: Date | null;
  endedAt: Date | null;
  cause: Cause | null;
}

/** The attempts that overlap the period. Past the limit, those that ended first are left out. */
export async function gantt(db: Database, query: GanttQuery): Promise<Gantt> {
  const { from, to, limit } = query;
  const live = await findBars(db, query, Prisma.sql`a."endedAt" IS NULL`, limit + 1);
  const ended = await findBars(db, query, Prisma.sql`a."endedAt" >= ${new Date(from)}`, limit + 1 - live.length);
  const bars = live.concat(ended).slice(0, limit).reverse();
  const resources = [...new Set(bars.map(({ resource }) => resource))].sort();
  const since = (time: Date | null): number | null => time && Number(time) - from;
  return {
    from,
    to,
    truncated: live.length + ended.length > limit,
    resources,
    submissions: await labelsOf(db, new Set(bars.map(({ jobId }) => submissionOf(jobId)))),
    bars: {
      job: bars.map(({ jobId }) => jobId),
      resource: bars.map(({ resource }) => resources.indexOf(resource)),
      sent: bars.map(({ createdAt }) => Number(createdAt) - from),
      started: bars.map(({ startedAt }) => since(startedAt)),
      ended: bars.map(({ endedAt }) => since(endedAt)),
      cause: bars.map(({ cause }) => cause),
    },
  };
}

function findBars(db: Database, query: GanttQuery, end: Prisma.Sql, limit: number): Promise<Bar[]> {
  const { to, resource, ownerId, submission } = query;
  return db.$queryRaw`
    SELECT a."jobId", l.resource, a."createdAt", a."startedAt", a."endedAt", a.outcome ->> 'cause' AS cause
    FROM "Attempt" a JOIN "Launch" l ON l.token = a.token
    WHERE ${all(
      end,
      Prisma.sql`a."createdAt" <= ${new Date(to)}`,
      submission !== undefined && Prisma.sql`a."jobId" IN (SELECT id FROM "Job" WHERE "submissionId" = ${submission})`,
      resource && Prisma.sql`l.resource = ${resource}`,
      ownerId && Prisma.sql`(SELECT "ownerId" FROM "Job" WHERE id = a."jobId") = ${ownerId}`,
    )}
    ORDER BY a."endedAt" DESC, a."createdAt" DESC LIMIT ${limit}`;
}

async function labelsOf(db: Database, submissions: Set<number>): Promise<Gantt['submissions']> {
  if (!submissions.size) return {};
  // Integers, and more of them than a statement may have parameters.
  const rows = await db.$queryRaw<{ id: number; name: string; owner: string }[]>`
    SELECT s.id, s.name, u.name AS owner FROM "Submission" s JOIN "User" u ON u.id = s."ownerId"
    WHERE s.id IN (${Prisma.raw([...submissions].join())})`;
  return Object.fromEntries(rows.map(({ id, ...label }) => [id, label]));
}
