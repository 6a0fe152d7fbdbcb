// The attempts that have computed here, as far as a trace needs them.
import { type Period, pagesByEnd } from './accounting';
import { all } from './columns';
import { type Database, Prisma } from './database';

/** Times are epoch milliseconds. */
export interface PastRun {
  ownerId: string;
  resource: string;
  /** When its job was last free to start: submitted, released by those before it, or put back in the queue. */
  queuedAt: number;
  startedAt: number;
  endedAt: number;
  cpus: number;
  timeSeconds: number | null;
}

/** Those that ended in the period, a page at a time. */
export function pastRuns(db: Database, { from, to }: Period, ownerId?: string): AsyncGenerator<PastRun[]> {
  return pagesByEnd(from, async (end, order) => {
    const rows: (PastRun & { id: string; createdAt: Date })[] = await db.$queryRaw`
      SELECT a.id, j."ownerId", l.resource, s."createdAt", a."startedAt", a."endedAt", l.cpus, l."timeSeconds",
        (SELECT e.at FROM "Event" e
          WHERE e."submissionId" = s.id AND e."jobId" = j.id AND e.state = 'queued' AND e.at <= a."createdAt"
          ORDER BY e.id DESC LIMIT 1) AS "queuedAt"
      FROM "Attempt" a JOIN "Launch" l ON l.token = a.token JOIN "Job" j ON j.id = a."jobId"
        JOIN "Submission" s ON s.id = j."submissionId" LEFT JOIN "Task" t ON t.id = j."taskId"
      WHERE ${all(
        Prisma.sql`${end} AND a."endedAt" < ${new Date(to)} AND a."startedAt" IS NOT NULL`,
        Prisma.sql`coalesce(t.definition -> 'spec', s.spec) -> 'observe' IS NULL`,
        ownerId && Prisma.sql`j."ownerId" = ${ownerId}`,
      )}
      ${order}`;
    return rows.map((row) => ({
      ...row,
      queuedAt: Number(row.queuedAt ?? row.createdAt),
      startedAt: Number(row.startedAt),
      endedAt: Number(row.endedAt),
    }));
  });
}

/** By the latest sample in which each had any. */
export async function cpusOf(db: Database, resources: Iterable<string>): Promise<number> {
  let total = 0;
  for (const resource of resources) {
    const sample = await db.sample.findFirst({ where: { resource, cpus: { gt: 0 } }, orderBy: { at: 'desc' } });
    total += sample?.cpus ?? 0;
  }
  return total;
}
