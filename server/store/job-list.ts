// The queue, paged by key: a page costs the same however deep it lies.
import { jobId } from '../model/ids';
import { JOB_STATES, type JobState } from '../model/states';
import type { JobRow, JobSort, Page } from '../model/views';
import { all, among } from './columns';
import { type Database, Prisma } from './database';
import { jobRows } from './job-rows';
import { namedBy } from './jobs';

export interface JobQuery {
  /** An array matches when any of its jobs does. */
  states?: JobState[];
  resource?: string;
  ownerId?: string;
  /** Part of the name, or the id. */
  search?: string;
  /** Lists the jobs of this submission or task. */
  array?: string;
  sort: JobSort;
  order: 'asc' | 'desc';
  cursor?: string;
  limit: number;
}

/** With the submissions that the owner and the search leave, in place of those two, when they are few. */
type Narrowed = JobQuery & { submissions?: number[] };

const FEW_SUBMISSIONS = 500;

export const CURSOR_PATTERN: RegExp = /^\d{1,15}_\d{1,9}_\d{1,9}$/;

/** A row's place in the order: its time, submission and position, with zero for those that play no part. */
type Key = [time: number, submission: number, position: number];

interface Found {
  id: string;
  key: Key;
}

const TIME_COLUMNS = { id: undefined, started: 'j."startedAt"', ended: 'j."endedAt"' };

export async function listJobs(db: Database, query: JobQuery): Promise<Page<JobRow>> {
  const find = query.sort === 'id' && !query.array ? findSubmissions : findJobs;
  const found = (await Promise.all(branchesOf(await narrowed(db, query)).map((branch) => find(db, branch)))).flat();
  const sign = query.order === 'asc' ? 1 : -1;
  const sorted = [...new Map(found.map((row) => [row.id, row])).values()].sort(
    ({ key: a }, { key: b }) => sign * (a[0] - b[0] || a[1] - b[1] || a[2] - b[2]),
  );
  const page = sorted.slice(0, query.limit);
  return {
    rows: await jobRows(
      db,
      page.map(({ id }) => id),
    ),
    nextCursor: sorted.length > page.length ? (page.at(-1)?.key.join('_') ?? null) : null,
  };
}

/** A walk through the jobs ends early only if many match. Neither database can tell that beforehand. */
async function narrowed(db: Database, query: JobQuery): Promise<Narrowed> {
  const { ownerId, search, sort, array, ...rest } = query;
  const walksJobs = sort !== 'id' || (search && (query.states || query.resource));
  if (array || !walksJobs || !(ownerId || search)) return query;
  const rows = await db.$queryRaw<{ id: number }[]>`
    SELECT s.id FROM "Submission" s WHERE ${all(ownerId && Prisma.sql`s."ownerId" = ${ownerId}`, search && named(search))}
    LIMIT ${FEW_SUBMISSIONS + 1}`;
  return rows.length > FEW_SUBMISSIONS ? query : { ...rest, sort, submissions: rows.map(({ id }) => id) };
}

/** The indexes are in order only within a state, so each state is asked for its own first rows. */
function branchesOf(query: Narrowed): Narrowed[] {
  if (query.submissions?.length === 0) return [];
  const states = query.array ? undefined : (query.states ?? (query.sort === 'id' ? undefined : JOB_STATES));
  return states?.map((state) => ({ ...query, states: [state] })) ?? [query];
}

async function findSubmissions(db: Database, query: Narrowed): Promise<Found[]> {
  const byJobs = query.states || query.resource;
  const column = byJobs ? 'j."submissionId"' : 's.id';
  const rows = await db.$queryRaw<{ id: number }[]>`
    SELECT DISTINCT ${Prisma.raw(column)} AS id FROM ${byJobs ? jobsTable(query) : Prisma.sql`"Submission" s`}
    WHERE ${filters(query, byJobs ? 'j' : 's')} ${paged(query, [column], ([, submission]) => [submission])}`;
  return rows.map(({ id }) => ({ id: jobId(id), key: [0, id, 0] }));
}

async function findJobs(db: Database, query: Narrowed): Promise<Found[]> {
  const time = TIME_COLUMNS[query.sort];
  const place = ['j."submissionId"', 'j.position'];
  const paging = time
    ? paged(query, [time, ...place], ([at, ...rest]) => [new Date(at), ...rest])
    : paged(query, place, ([, ...rest]) => rest);
  const rows = await db.$queryRaw<{ id: string; time: Date | number; submissionId: number; position: number }[]>`
    SELECT j.id, ${Prisma.raw(time ?? '0')} AS time, j."submissionId", j.position FROM ${jobsTable(query)}
    WHERE ${all(filters(query, 'j'), time !== undefined && Prisma.raw(`${time} IS NOT NULL`))} ${paging}`;
  return rows.map((row) => ({ id: row.id, key: [Number(row.time), row.submissionId, row.position] }));
}

function jobsTable({ search }: JobQuery): Prisma.Sql {
  return Prisma.raw(search ? '"Job" j JOIN "Submission" s ON s.id = j."submissionId"' : '"Job" j');
}

function filters({ states, resource, ownerId, search, array, submissions }: Narrowed, table: 'j' | 's'): Prisma.Sql {
  return all(
    states && among('j.state', states),
    resource && Prisma.sql`j.resource = ${resource}`,
    array !== undefined && namedBy([array]),
    submissions && among('j."submissionId"', submissions),
    ownerId && Prisma.sql`${Prisma.raw(table)}."ownerId" = ${ownerId}`,
    search && named(search),
  );
}

function named(search: string): Prisma.Sql {
  const pattern = `%${search.replace(/[!%_]/g, '!$&')}%`;
  const id = /^[1-9]\d{0,8}$/.test(search) ? Number(search) : 0;
  return Prisma.sql`(lower(s.name) LIKE lower(${pattern}) ESCAPE '!' OR s.id = ${id})`;
}

/** Ends a WHERE clause. It asks for one row more than a page, which tells whether another follows. */
function paged(
  { cursor, order, limit }: JobQuery,
  columns: string[],
  valuesOf: (key: Key) => (number | Date)[],
): Prisma.Sql {
  const key = cursor?.split('_').map(Number) as Key | undefined;
  const beyond = Prisma.raw(`(${columns.join()}) ${order === 'asc' ? '>' : '<'}`);
  return Prisma.sql`AND ${all(key && Prisma.sql`${beyond} (${Prisma.join(valuesOf(key))})`)}
    ORDER BY ${Prisma.raw(columns.map((column) => `${column} ${order}`).join())} LIMIT ${limit + 1}`;
}
