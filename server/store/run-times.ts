import { among } from './columns';
import type { Database } from './database';
import { inParts } from './rows';

export interface EarlierRun {
  seconds: number;
  /** Of its outputs. */
  bytes: number;
}

/** The means over the owner's jobs that succeeded, by their task's fingerprint. */
export async function earlierRuns(
  db: Database,
  ownerId: string,
  fingerprints: string[],
): Promise<Map<string, EarlierRun>> {
  type Row = { fingerprint: string; seconds: unknown; bytes: unknown };
  const rows = await inParts(
    fingerprints,
    (part) => db.$queryRaw<Row[]>`
      SELECT t.fingerprint, avg(CAST(a.outcome -> 'usage' ->> 'wallSeconds' AS real)) AS seconds,
        avg((SELECT coalesce(sum(size), 0) FROM "AttemptFile" WHERE "attemptId" = a.id AND role = 'output')) AS bytes
      FROM "Task" t JOIN "Job" j ON j."taskId" = t.id JOIN "Attempt" a ON a."jobId" = j.id AND a.number = j."attemptCount"
      WHERE ${among('t.fingerprint', part)} AND j.state || '' = 'succeeded' AND j."ownerId" = ${ownerId}
      GROUP BY t.fingerprint`,
  );
  return new Map(rows.map((row) => [row.fingerprint, { seconds: Number(row.seconds), bytes: Number(row.bytes) }]));
}

export interface PastRun {
  ownerId: string;
  spec: { cpus: number; timeSeconds?: number };
  seconds: number;
}

/** The latest attempts that ran, oldest first. An observation has no cpus. */
export async function latestRuns(db: Database, count: number): Promise<PastRun[]> {
  type Row = { ownerId: string; cpus: number; timeSeconds: number | null; seconds: unknown };
  const rows = await db.$queryRaw<Row[]>`
    SELECT j."ownerId", l.cpus, l."timeSeconds", a.outcome -> 'usage' ->> 'wallSeconds' AS seconds
    FROM "Attempt" a JOIN "Launch" l ON l.token = a.token JOIN "Job" j ON j.id = a."jobId"
    WHERE a."endedAt" IS NOT NULL AND a."startedAt" IS NOT NULL AND l.cpus > 0
    ORDER BY a."endedAt" DESC LIMIT ${count}`;
  return rows.reverse().map(({ ownerId, cpus, timeSeconds, seconds }) => ({
    ownerId,
    spec: { cpus: Number(cpus), timeSeconds: Number(timeSeconds) || undefined },
    seconds: Number(seconds),
  }));
}
