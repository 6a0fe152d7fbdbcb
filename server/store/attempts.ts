import type { StoredFile } from '../model/job';
import { type AttemptPhase, LIVE_PHASES, type LogStream, type Outcome } from '../model/states';
import type { AttemptView, Script } from '../model/views';
import { all, epoch } from './columns';
import { type Database, Prisma, type Transaction } from './database';
import type { Content } from './file-store';
import { namedBy } from './jobs';

export async function attemptsOf(db: Database, jobId: string): Promise<AttemptView[]> {
  const rows = await db.attempt.findMany({
    where: { jobId },
    include: { launch: { select: { resource: true, target: true } } },
    orderBy: { number: 'asc' },
  });
  return rows.map((row) => ({
    id: row.id,
    number: row.number,
    phase: row.phase as AttemptPhase,
    ...row.launch,
    nativeId: row.nativeId,
    node: row.node,
    outcome: row.outcome as Outcome | null,
    createdAt: Number(row.createdAt),
    startedAt: epoch(row.startedAt),
    endedAt: epoch(row.endedAt),
  }));
}

export async function scriptsOf(db: Database, jobId: string, number: number): Promise<Script[] | undefined> {
  const attempt = await db.attempt.findUnique({
    where: { jobId_number: { jobId, number } },
    select: { launch: { select: { scripts: true } } },
  });
  return attempt?.launch.scripts as Script[] | undefined;
}

/** The number of attempts that have not ended, by login. */
export async function liveAttempts(db: Transaction): Promise<Map<number, number>> {
  const rows = await db.$queryRaw<{ loginId: number; count: bigint }[]>`
    SELECT l."loginId", count(*) AS count FROM "Attempt" a JOIN "Launch" l ON l.token = a.token
    WHERE a.phase IN (${Prisma.join(LIVE_PHASES)}) GROUP BY l."loginId"`;
  return new Map(rows.map(({ loginId, count }) => [loginId, Number(count)]));
}

export interface LogSource {
  job: string;
  attempt: string;
  number: number;
  position: number;
  ended: boolean;
  /** Absent while the attempt is live, and for an empty log. */
  stored?: Content & { size: number };
}

export interface LogQuery {
  id: string;
  stream: LogStream;
  /** The latest, when absent. */
  attempt?: number;
  afterPosition?: number;
  limit: number;
}

/** Where the log is, for each job that the id names and that has such an attempt. */
export async function logSources(db: Database, query: LogQuery): Promise<LogSource[]> {
  type Row = Omit<LogSource, 'ended' | 'stored'> & {
    phase: AttemptPhase;
    hash: string | null;
    size: bigint;
    content: string | null;
  };
  const rows = await db.$queryRaw<Row[]>`
    SELECT j.id AS job, a.id AS attempt, a.number, j.position, a.phase, f.hash, f.size, f.content FROM "Job" j
    JOIN "Attempt" a ON a."jobId" = j.id AND a.number = ${query.attempt ?? Prisma.raw('j."attemptCount"')}
    LEFT JOIN "AttemptFile" f ON f."attemptId" = a.id AND f.role = 'log' AND f.path = ${query.stream}
    WHERE ${namedBy([query.id])} AND j.position > ${query.afterPosition ?? -1}
    ORDER BY j.position LIMIT ${query.limit}`;
  return rows.map(({ phase, hash, size, content, ...same }) => ({
    ...same,
    ended: phase === 'ended',
    stored: hash ? { hash, size: Number(size), content } : undefined,
  }));
}

export type FileKey = [position: number, role: string, path: string];

export interface ResultFile extends StoredFile, Content {
  job: string;
  role: 'log' | 'output';
  key: FileKey;
}

export interface FileQuery {
  id: string;
  logs?: boolean;
  path?: string;
  after?: FileKey;
  limit: number;
}

/** What the latest attempt left, for each job that the id names. */
export async function resultFiles(db: Database, { id, logs, path, after, limit }: FileQuery): Promise<ResultFile[]> {
  const rows = await db.$queryRaw<(Omit<ResultFile, 'key' | 'size'> & { position: number; size: bigint })[]>`
    SELECT j.id AS job, j.position, f.role, f.path, f.hash, f.size, f.executable, f.content FROM "Job" j
    JOIN "Attempt" a ON a."jobId" = j.id AND a.number = j."attemptCount"
    JOIN "AttemptFile" f ON f."attemptId" = a.id
    WHERE ${all(
      namedBy([id]),
      !logs && Prisma.sql`f.role = 'output'`,
      path !== undefined && Prisma.sql`f.path = ${path}`,
      after && Prisma.sql`j.position >= ${after[0]} AND (j.position, f.role, f.path) > (${Prisma.join(after)})`,
    )}
    ORDER BY j.position, f.role, f.path LIMIT ${limit}`;
  return rows.map(({ position, size, ...same }) => ({
    ...same,
    size: Number(size),
    key: [position, same.role, same.path],
  }));
}
