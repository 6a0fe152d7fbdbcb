// Sums over the attempts of a period.
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Period } from './accounting';
import { moment, timeOf } from './columns';
import { type Database, Prisma } from './database';

/** A query on SQLite holds up the whole process. */
const ATTEMPTS_PER_QUERY = 5000;

/** Of some attempts that are alike. */
export interface UsageSum {
  ownerId: string;
  project: string | null;
  resource: string;
  attempts: number;
  /** Within the period. */
  cpuSeconds: number;
  gpuSeconds: number;
  /** These four are of the attempts that ended in the period, with both a request and a measurement. */
  requestedSeconds: number;
  usedSeconds: number;
  requestedMemoryBytes: number;
  usedMemoryBytes: number;
}

/** Each attempt that ran in the period is in one of them. */
export async function* usageSums(db: Database, period: Period): AsyncGenerator<UsageSum> {
  for (let after = new Date(period.from - 1); ; await nextTurn()) {
    const later = Prisma.sql`"endedAt" > ${after}`;
    const [last] = await db.$queryRaw<{ endedAt: Date }[]>`
      SELECT "endedAt" FROM "Attempt" WHERE ${later} ORDER BY "endedAt" LIMIT 1 OFFSET ${ATTEMPTS_PER_QUERY}`;
    // Those that run are read together with the latest, so that one that ends meanwhile counts once.
    if (!last) return yield* await sumsWhere(db, period, Prisma.sql`(${later} OR "endedAt" IS NULL)`);
    yield* await sumsWhere(db, period, Prisma.sql`${later} AND "endedAt" <= ${last.endedAt}`);
    after = last.endedAt;
  }
}

type Sums = Omit<UsageSum, 'cpuSeconds' | 'gpuSeconds'> & { cpus: number; gpus: number; held: string };

/** The attempts of a launch share their owner and request, so they are added up before the joins. */
async function sumsWhere(db: Database, { from, to }: Period, ends: Prisma.Sql): Promise<UsageSum[]> {
  const measured = (field: string): Prisma.Sql => Prisma.sql`
    CASE WHEN "endedAt" < ${moment(to)} THEN CAST(outcome -> 'usage' ->> ${Prisma.raw(`'${field}'`)} AS double precision) END`;
  // The concatenation keeps the planner from walking every attempt in the order of tokens.
  // The databases share no type for a length of time, so `held` is the moment that long after the epoch.
  const rows = await db.$queryRaw<Sums[]>`
    WITH ran AS (
      SELECT token || '' AS token, "jobId", ${measured('wallSeconds')} AS seconds, ${measured('maxMemoryBytes')} AS bytes,
        CASE WHEN "startedAt" > ${moment(from)} THEN "startedAt" ELSE ${moment(from)} END AS since,
        CASE WHEN "endedAt" IS NULL THEN ${moment(Math.min(to, Date.now()))}
          WHEN "endedAt" < ${moment(to)} THEN "endedAt" ELSE ${moment(to)} END AS until
      FROM "Attempt" WHERE ${ends} AND "startedAt" < ${moment(to)}
    ), launched AS (
      SELECT token, min("jobId") AS job, count(*) AS attempts,
        sum(CASE WHEN until > since THEN until ELSE since END - since) AS held,
        count(seconds) AS timed, sum(seconds) AS seconds, count(bytes) AS weighed, sum(bytes) AS bytes
      FROM ran GROUP BY token
    )
    SELECT j."ownerId", l.project, l.resource, l.cpus, l.gpus, CAST(sum(attempts) AS integer) AS attempts,
      CAST(${moment(0)} + sum(held) AS text) AS held,
      sum(timed * CAST(l."timeSeconds" AS double precision)) AS "requestedSeconds",
      sum(CASE WHEN l."timeSeconds" > 0 THEN seconds END) AS "usedSeconds",
      sum(weighed * CAST(l."memoryBytes" AS double precision)) AS "requestedMemoryBytes",
      sum(CASE WHEN l."memoryBytes" > 0 THEN bytes END) AS "usedMemoryBytes"
    FROM launched JOIN "Launch" l ON l.token = launched.token JOIN "Job" j ON j.id = launched.job
    GROUP BY j."ownerId", l.project, l.resource, l.cpus, l.gpus`;
  return rows.map(({ ownerId, project, resource, cpus, gpus, held, ...sums }) => ({
    ownerId,
    project,
    resource,
    attempts: Number(sums.attempts),
    cpuSeconds: (cpus * timeOf(held)) / 1000,
    gpuSeconds: (gpus * timeOf(held)) / 1000,
    requestedSeconds: Number(sums.requestedSeconds),
    usedSeconds: Number(sums.usedSeconds),
    requestedMemoryBytes: Number(sums.requestedMemoryBytes),
    usedMemoryBytes: Number(sums.usedMemoryBytes),
  }));
}
