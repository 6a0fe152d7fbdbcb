// Sums over the attempts of a period. They are read in stretches, by their ends, and those of past stretches are kept.
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Period } from './accounting';
import { json, moment, timeOf } from './columns';
import { type Database, Prisma, type Transaction } from './database';
import { checkLease } from './lease';

/** A query on SQLite holds up the whole process. */
const ATTEMPTS_PER_STRETCH = 2000;
const STRETCHES_PER_QUERY = 50;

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
export async function usageSums(db: Database, period: Period): Promise<UsageSum[]> {
  const parts: UsageSum[][] = [];
  let after = new Date(period.from - 1);
  for (; ; await nextTurn()) {
    const stretches = await db.stretch.findMany({
      where: { until: { gt: after } },
      orderBy: { until: 'asc' },
      take: STRETCHES_PER_QUERY,
    });
    for (const { until, earliest, sums, ...stretch } of stretches) {
      const isWithin =
        Number(stretch.after) === Number(after) && Number(earliest) >= period.from && Number(until) < period.to;
      if (isWithin) parts.push(sums as unknown as UsageSum[]);
      else if (Number(earliest) < period.to) parts.push(await sumsWhere(db, period, endedIn(after, until)));
      after = until;
    }
    if (stretches.length < STRETCHES_PER_QUERY) break;
  }
  for (; ; await nextTurn()) {
    const until = await endOfStretch(db, after);
    if (!until) break;
    parts.push(await sumsWhere(db, period, endedIn(after, until)));
    after = until;
  }
  // Those that run are read together with the latest, so that one that ends meanwhile counts once.
  parts.push(await sumsWhere(db, period, Prisma.sql`("endedAt" > ${after} OR "endedAt" IS NULL)`));
  return parts.flat();
}

/** Stores the sums of the next stretch, if it is full and ended before `latest`. Tells whether it did. */
export function addStretch(db: Database, epoch: number, latest: number): Promise<boolean> {
  return db.$transaction(async (transaction) => {
    // This also keeps any attempt from ending meanwhile.
    await checkLease(transaction, epoch);
    const last = await transaction.stretch.findFirst({ orderBy: { until: 'desc' }, select: { until: true } });
    const after = last?.until ?? new Date(0);
    const until = await endOfStretch(transaction, after);
    if (!until || Number(until) >= latest) return false;
    const [first] = await transaction.$queryRaw<{ at: Date | null }[]>`
      SELECT min("startedAt") AS at FROM "Attempt" WHERE ${endedIn(after, until)}`;
    const earliest = new Date(Number(first?.at ?? until));
    const sums = await sumsWhere(transaction, { from: 0, to: latest }, endedIn(after, until));
    await transaction.stretch.create({ data: { after, until, earliest, sums: json(sums) } });
    return true;
  });
}

/** A site that was out of reach tells of ends that lie in the past. */
export async function reopenStretches(transaction: Transaction, ends: number[]): Promise<void> {
  if (!ends.length) return;
  const first = new Date(ends.reduce((a, b) => Math.min(a, b)));
  await transaction.$executeRaw`DELETE FROM "Stretch" WHERE until >= ${first}`;
}

const endedIn = (after: Date, until: Date): Prisma.Sql => Prisma.sql`"endedAt" > ${after} AND "endedAt" <= ${until}`;

async function endOfStretch(db: Transaction, after: Date): Promise<Date | undefined> {
  const [last] = await db.$queryRaw<{ endedAt: Date }[]>`
    SELECT "endedAt" FROM "Attempt" WHERE "endedAt" > ${after} ORDER BY "endedAt" LIMIT 1 OFFSET ${ATTEMPTS_PER_STRETCH - 1}`;
  return last?.endedAt;
}

type Sums = Omit<UsageSum, 'cpuSeconds' | 'gpuSeconds'> & { cpus: number; gpus: number; held: string };

/** The attempts of a launch share their owner and request, so they are added up before the joins. */
async function sumsWhere(db: Transaction, { from, to }: Period, ends: Prisma.Sql): Promise<UsageSum[]> {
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
