// Who used what, read from the attempts.
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Share } from '../model/policy';
import type { SharePoint } from '../model/sharing-views';
import type { Outcome } from '../model/states';
import { all, epoch, moment, timeOf } from './columns';
import { type Database, Prisma } from './database';

const ROWS_PER_QUERY = 2000;

export interface Period {
  from: number;
  to: number;
}

/** An attempt that has started. */
export interface UsageRecord {
  id: string;
  job: string;
  name: string;
  ownerId: string;
  project: string | null;
  queue: string | null;
  resource: string;
  startedAt: number;
  endedAt: number | null;
  cpus: number;
  gpus: number;
  memoryBytes: number | null;
  timeSeconds: number | null;
  outcome: Outcome | null;
}

/** The attempts that ran in the period, a page at a time. */
export async function* usageRecords(
  db: Database,
  { from, to }: Period,
  ownerId?: string,
): AsyncGenerator<UsageRecord[]> {
  const find = async (end: Prisma.Sql, order: Prisma.Sql): Promise<UsageRecord[]> => {
    const rows = await db.$queryRaw<UsageRecord[]>`
      SELECT a.id, a."jobId" AS job, s.name, s."ownerId", l.project, l.queue, l.resource, a."startedAt", a."endedAt",
        l.cpus, l.gpus, l."memoryBytes", l."timeSeconds", a.outcome
      FROM "Attempt" a JOIN "Launch" l ON l.token = a.token JOIN "Job" j ON j.id = a."jobId"
        JOIN "Submission" s ON s.id = j."submissionId"
      WHERE ${all(end, Prisma.sql`a."startedAt" < ${new Date(to)}`, ownerId && Prisma.sql`j."ownerId" = ${ownerId}`)}
      ${order}`;
    return rows.map((row) => ({
      ...row,
      startedAt: Number(row.startedAt),
      endedAt: epoch(row.endedAt),
      memoryBytes: row.memoryBytes && Number(row.memoryBytes),
    }));
  };

  // Those that run come first, so that one that ends meanwhile is neither missed nor counted twice.
  const running = await find(Prisma.sql`a."endedAt" IS NULL`, Prisma.sql`ORDER BY a.id`);
  const seen = new Set(running.map(({ id }) => id));
  yield running;
  for await (const page of pagesByEnd(from, find)) yield page.filter(({ id }) => !seen.has(id));
}

/** The attempts that ended from then on. `find` selects from "Attempt" as `a`, with the condition and the order. */
export async function* pagesByEnd<Row extends { id: string; endedAt: number | null }>(
  from: number,
  find: (end: Prisma.Sql, order: Prisma.Sql) => Promise<Row[]>,
): AsyncGenerator<Row[]> {
  for (let last: Pick<Row, 'id' | 'endedAt'> | undefined = { id: '', endedAt: from }; last; await nextTurn()) {
    const since = new Date(last.endedAt ?? from);
    const beyond = Prisma.sql`a."endedAt" >= ${since} AND (a."endedAt" > ${since} OR a.id > ${last.id})`;
    const page = await find(beyond, Prisma.sql`ORDER BY a."endedAt", a.id LIMIT ${ROWS_PER_QUERY}`);
    yield page;
    last = page[ROWS_PER_QUERY - 1];
  }
}

export interface Use {
  ownerId: string;
  project?: string;
  cpuSeconds: number;
}

export async function firstEndAt(db: Database): Promise<number | undefined> {
  const where = { endedAt: { not: null } };
  const first = await db.attempt.findFirst({ where, orderBy: { endedAt: 'asc' }, select: { endedAt: true } });
  return first?.endedAt?.getTime();
}

/** The cpus that attempts held, times their length, for those that ended in the period. */
export async function useEndedIn(db: Database, { from, to }: Period): Promise<Use[]> {
  const rows = await db.$queryRaw<{ ownerId: string; project: string | null; cpuSeconds: number | null }[]>`
    SELECT j."ownerId", l.project,
      sum(l.cpus * CAST(a.outcome -> 'usage' ->> 'wallSeconds' AS double precision)) AS "cpuSeconds"
    FROM "Attempt" a JOIN "Launch" l ON l.token = a.token JOIN "Job" j ON j.id = a."jobId"
    WHERE a."endedAt" >= ${new Date(from)} AND a."endedAt" < ${new Date(to)} GROUP BY j."ownerId", l.project`;
  return rows.map((row) => ({ ...row, project: row.project ?? undefined, cpuSeconds: Number(row.cpuSeconds) }));
}

/** At equal intervals, from the first sample on. A sample holds until the next. */
export async function sharesOver(db: Database, { from, to }: Period, points: number): Promise<SharePoint[]> {
  const start = Math.max(from, Number((await db.shareSample.findFirst({ orderBy: { at: 'asc' } }))?.at ?? to));
  const end = Math.min(to, Date.now());
  const step = Math.max(1000, (end - start) / points);
  const times: number[] = [];
  for (let point = 0; start + point * step <= end; point++) times.push(Math.round(start + point * step));
  if (!times.length) return [];
  const rows = await db.$queryRaw<{ at: string; shares: Share[] }[]>`
    WITH points(at) AS (VALUES ${Prisma.join(times.map((at) => Prisma.sql`(${moment(at)})`))})
    SELECT CAST(p.at AS text) AS at, s.shares
    FROM points p JOIN "ShareSample" s ON s.at = (SELECT max(at) FROM "ShareSample" WHERE at <= p.at) ORDER BY p.at`;
  return rows.map(({ at, shares }) => ({ at: timeOf(at), shares }));
}
