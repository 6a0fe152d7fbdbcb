import type { Load, LoadPoint } from '../model/views';
import { moment } from './columns';
import { type Database, Prisma } from './database';
import { NO_PILOT } from './machines';

const BROKER_QUEUE = '';

/** An interval's last sample, and its highest values. */
interface Interval extends Omit<LoadPoint, 'at'> {
  number: number | bigint;
  resource: string;
  mostCpus: number | bigint;
  mostBusy: number | bigint;
  mostWaiting: number | bigint;
}

/** A sample holds until the next. Peaks are kept, so that a short burst shows on a long chart. */
export async function loadOver(db: Database, from: number, to: number, points: number): Promise<Load> {
  const startOf = (number: number): number => Math.round(from + ((to - from) * number) / points);
  const intervals = await intervalsOf(db, points, startOf);

  const seriesOf = async (resource: string): Promise<LoadPoint[]> => {
    const own = new Map(intervals.filter((row) => row.resource === resource).map((row) => [Number(row.number), row]));
    let level: Omit<LoadPoint, 'at'> | null = await db.sample.findFirst({
      where: { resource, at: { lt: new Date(from) } },
      orderBy: { at: 'desc' },
    });
    const series: LoadPoint[] = [];
    for (let number = 0; number < points; number++) {
      const interval = own.get(number);
      if (!level && !interval) continue;
      series.push({
        at: startOf(number),
        cpus: Math.max(level?.cpus ?? 0, Number(interval?.mostCpus ?? 0)),
        busyCpus: Math.max(level?.busyCpus ?? 0, Number(interval?.mostBusy ?? 0)),
        waitingJobs: Math.max(level?.waitingJobs ?? 0, Number(interval?.mostWaiting ?? 0)),
      });
      level = interval ?? level;
    }
    return series;
  };

  const resources = await db.resource.findMany({ where: NO_PILOT, select: { name: true }, orderBy: { name: 'asc' } });
  return {
    queue: await seriesOf(BROKER_QUEUE),
    resources: await Promise.all(resources.map(async ({ name }) => ({ name, points: await seriesOf(name) }))),
  };
}

/** By the latest sample of each resource. */
export async function busyCpus(db: Database): Promise<Map<string, number>> {
  const rows = await db.$queryRaw<{ name: string; busy: number | bigint | null }[]>`
    SELECT name, (SELECT "busyCpus" FROM "Sample" WHERE resource = name ORDER BY at DESC LIMIT 1) AS busy FROM "Resource"`;
  return new Map(rows.map(({ name, busy }) => [name, Number(busy)]));
}

/** The two databases share no arithmetic on times, so the bounds are passed as a table. */
function intervalsOf(db: Database, count: number, startOf: (number: number) => number): Promise<Interval[]> {
  const bounds = Array.from(
    { length: count },
    (_, number) => Prisma.sql`(CAST(${number} AS integer), ${moment(startOf(number))}, ${moment(startOf(number + 1))})`,
  );
  return db.$queryRaw`
    WITH bounds(number, since, until) AS (VALUES ${Prisma.join(bounds)})
    SELECT g.number, g."mostCpus", g."mostBusy", g."mostWaiting", s.resource, s.cpus, s."busyCpus", s."waitingJobs"
    FROM (
      SELECT number, resource, max(at) AS latest, max(cpus) AS "mostCpus", max("busyCpus") AS "mostBusy",
        max("waitingJobs") AS "mostWaiting"
      FROM bounds CROSS JOIN "Sample" WHERE at >= since AND at < until GROUP BY number, resource
    ) g JOIN "Sample" s ON s.at = g.latest AND s.resource = g.resource`;
}
