// Our attempts on a resource's nodes.
import type { NodeAttempt } from '../model/nodes';
import type { Cause } from '../model/states';
import { epoch } from './columns';
import { type Database, Prisma } from './database';

type Row = Pick<NodeAttempt, 'job' | 'name' | 'owner' | 'node'> & {
  startedAt: Date | null;
  endedAt: Date | null;
  cause: Cause | null;
};

async function attemptsWhere(db: Database, resource: string, where: Prisma.Sql, limit: number): Promise<NodeAttempt[]> {
  const rows = await db.$queryRaw<Row[]>`
    SELECT a."jobId" AS job, s.name, u.name AS owner, a.node, a."startedAt", a."endedAt", a.outcome ->> 'cause' AS cause
    FROM "Attempt" a JOIN "Launch" l ON l.token = a.token JOIN "Job" j ON j.id = a."jobId"
    JOIN "Submission" s ON s.id = j."submissionId" JOIN "User" u ON u.id = s."ownerId"
    WHERE l.resource = ${resource} AND ${where} ORDER BY a."createdAt" DESC LIMIT ${limit}`;
  return rows.map((row) => ({ ...row, startedAt: epoch(row.startedAt), endedAt: epoch(row.endedAt) }));
}

export function runningOnNodes(db: Database, resource: string, limit: number): Promise<NodeAttempt[]> {
  return attemptsWhere(db, resource, Prisma.sql`a.phase IN ('running', 'suspended')`, limit);
}

export function historyOfNode(db: Database, resource: string, node: string, limit: number): Promise<NodeAttempt[]> {
  return attemptsWhere(db, resource, Prisma.sql`a.node = ${node}`, limit);
}
