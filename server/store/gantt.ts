import { submissionOf } from '../model/ids';
import type { Cause } from '../model/states';
import type { Gantt } from '../model/views';
import { all, timeOf } from './columns';
import { type Database, Prisma } from './database';

export interface GanttQuery {
  from: number;
  to: number;
  resource?: string;
  ownerId?: string;
  submission?: number;
  limit: number;
}

/** Times are as the database prints them, and what is not known is empty. */
type Bar = [job: string, resource: string, sent: string, started: string, ended: string, cause: Cause | ''];

/** The attempts that overlap the period. Past the limit, those that ended first are left out. */
export async function gantt(db: Database, query: GanttQuery): Promise<Gantt> {
  const { from, to, limit } = query;
  const live = await findBars(db, query, Prisma.sql`a."endedAt" IS NULL`, limit + 1);
  const ended = await findBars(db, query, Prisma.sql`a."endedAt" >= ${new Date(from)}`, limit + 1 - live.length);
  const bars = live.concat(ended).slice(0, limit).reverse();
  const resources = [...new Set(bars.map((bar) => bar[1]))].sort();
  const places = new Map(resources.map((name, at) => [name, at]));
  const since = (time: string): number | null => (time ? timeOf(time) - from : null);
  return {
    from,
    to,
    truncated: live.length + ended.length > limit,
    resources,
    submissions: await labelsOf(db, new Set(bars.map((bar) => submissionOf(bar[0])))),
    bars: {
      job: bars.map((bar) => bar[0]),
      resource: bars.map((bar) => places.get(bar[1]) ?? 0),
      sent: bars.map((bar) => timeOf(bar[2]) - from),
      started: bars.map((bar) => since(bar[3])),
      ended: bars.map((bar) => since(bar[4])),
      cause: bars.map((bar) => bar[5] || null),
    },
  };
}

/** The rows travel as one text, since the driver takes several times as long over each as the database does. */
async function rowsOf<Row extends string[]>(db: Database, columns: string[], source: Prisma.Sql): Promise<Row[]> {
  const line = columns.map((column) => `coalesce(CAST(${column} AS text), '')`).join(" || '\t' || ");
  const [joined] = await db.$queryRaw<{ text: string | null }[]>`
    SELECT string_agg(line, '\n') AS text FROM (SELECT ${Prisma.raw(line)} AS line ${source}) AS lines`;
  return joined?.text?.split('\n').map((row) => row.split('\t') as Row) ?? [];
}

const oneLine = (column: string): string => `replace(replace(${column}, '\n', ' '), '\t', ' ')`;

function findBars(db: Database, query: GanttQuery, end: Prisma.Sql, limit: number): Promise<Bar[]> {
  const { to, resource, ownerId, submission } = query;
  return rowsOf(
    db,
    ['a."jobId"', 'l.resource', 'a."createdAt"', 'a."startedAt"', 'a."endedAt"', "a.outcome ->> 'cause'"],
    Prisma.sql`FROM "Attempt" a JOIN "Launch" l ON l.token = a.token
      WHERE ${all(
        end,
        Prisma.sql`a."createdAt" <= ${new Date(to)}`,
        submission !== undefined &&
          Prisma.sql`a."jobId" IN (SELECT id FROM "Job" WHERE "submissionId" = ${submission})`,
        resource && Prisma.sql`l.resource = ${resource}`,
        ownerId && Prisma.sql`(SELECT "ownerId" FROM "Job" WHERE id = a."jobId") = ${ownerId}`,
      )}
      ORDER BY a."endedAt" DESC, a."createdAt" DESC LIMIT ${limit}`,
  );
}

async function labelsOf(db: Database, submissions: Set<number>): Promise<Gantt['submissions']> {
  if (!submissions.size) return {};
  const rows = await rowsOf<[id: string, name: string, owner: string]>(
    db,
    ['s.id', oneLine('s.name'), oneLine('u.name')],
    // Integers, and more of them than a statement may have parameters.
    Prisma.sql`FROM "Submission" s JOIN "User" u ON u.id = s."ownerId" WHERE s.id IN (${Prisma.raw([...submissions].join())})`,
  );
  return Object.fromEntries(rows.map(([id, name, owner]) => [id, { name, owner }]));
}
