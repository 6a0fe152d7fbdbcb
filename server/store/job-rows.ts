// Rows of the queue. An array's row is read from indexes alone, so that its size matters little.
import { submissionOf, taskName } from '../model/ids';
import { isFinal, JOB_STATES, type JobState, overallState } from '../model/states';
import type { JobRow, StateCounts } from '../model/views';
import { batched } from './batching';
import { among, epoch } from './columns';
import type { Database } from './database';

interface JobRecord
  extends Pick<
    JobRow,
    'id' | 'arrayIndex' | 'taskId' | 'state' | 'cause' | 'exitCode' | 'reason' | 'resource' | 'attemptCount'
  > {
  startedAt: Date | null;
  endedAt: Date | null;
  name: string;
  createdAt: Date;
  ownerId: string;
  ownerName: string;
  observes: boolean | number;
}

/** In the order of the ids, leaving out those that do not exist. `reason` is not yet hidden from other users. */
export async function jobRows(db: Database, ids: string[]): Promise<JobRow[]> {
  const rows = await singleRows(db, ids);
  const arrays = ids.filter((id) => !rows.has(id) && !id.includes('.')).map(Number);
  for (const row of arrays.length ? await arrayRows(db, arrays) : []) rows.set(row.id, row);
  for (const id of ids.filter((id) => !rows.has(id) && id.includes('.'))) {
    for (const row of await taskRows(db, id)) rows.set(id, row);
  }
  return ids.flatMap((id) => rows.get(id) ?? []);
}

export const jobRow: (db: Database, id: string) => Promise<JobRow | undefined> = batched(
  async (db, ids: string[]) => new Map((await jobRows(db, ids)).map((row) => [row.id, row])),
);

async function singleRows(db: Database, ids: string[]): Promise<Map<string, JobRow>> {
  const records = await db.$queryRaw<JobRecord[]>`
    SELECT j.id, j."arrayIndex", j."taskId", j.state, j.cause, j."exitCode", j.reason, j.resource, j."attemptCount", j."startedAt",
      j."endedAt", s.name, s."createdAt", s."ownerId", u.name AS "ownerName",
      coalesce(t.definition -> 'spec', s.spec) -> 'observe' IS NOT NULL AS observes
    FROM "Job" j JOIN "Submission" s ON s.id = j."submissionId" JOIN "User" u ON u.id = s."ownerId"
      LEFT JOIN "Task" t ON t.id = j."taskId"
    WHERE ${among('j.id', ids)}`;
  return new Map(records.map((record) => [record.id, toRow(record)]));
}

function toRow({ createdAt, startedAt, endedAt, ownerId, ownerName, observes, ...same }: JobRecord): JobRow {
  return {
    ...same,
    owner: { id: ownerId, name: ownerName },
    isArray: false,
    isWorkflow: false,
    isObservation: Boolean(Number(observes)),
    jobCount: 1,
    counts: { [same.state]: 1 },
    submittedAt: Number(createdAt),
    startedAt: epoch(startedAt),
    endedAt: epoch(endedAt),
  };
}

interface StateGroup {
  submissionId: number;
  state: JobState;
  count: bigint;
  firstJob: string;
  /** Of the whole array. */
  startedAt: Date | bigint | null;
  endedAt: Date | bigint | null;
}

async function arrayRows(db: Database, submissions: number[]): Promise<JobRow[]> {
  const groups = await db.$queryRaw<StateGroup[]>`
    SELECT g."submissionId", g.state, g.count,
      (SELECT id FROM "Job" WHERE state = g.state AND "submissionId" = g."submissionId" ORDER BY position LIMIT 1)
        AS "firstJob",
      (SELECT min("startedAt") FROM "Job" WHERE "submissionId" = g."submissionId" AND "startedAt" IS NOT NULL)
        AS "startedAt",
      (SELECT max("endedAt") FROM "Job" WHERE "submissionId" = g."submissionId") AS "endedAt"
    FROM (
      SELECT state, "submissionId", count(*) AS count FROM "Job"
      WHERE ${among('state', JOB_STATES)} AND ${among('"submissionId"', submissions)} GROUP BY state, "submissionId"
    ) g`;
  const summaries = submissions.flatMap((submission) => {
    const own = groups.filter(({ submissionId }) => Number(submissionId) === submission);
    const counts: StateCounts = Object.fromEntries(own.map(({ state, count }) => [state, Number(count)]));
    const telling = own.find(({ state }) => state === overallState(counts));
    return telling ? [{ ...telling, counts }] : [];
  });
  const firstJobs = await singleRows(
    db,
    summaries.map(({ firstJob }) => firstJob),
  );
  const used = await resourcesUsed(db, submissions);

  return summaries.flatMap(({ firstJob, counts, startedAt, endedAt }) => {
    const first = firstJobs.get(firstJob);
    if (!first) return [];
    const submission = submissionOf(firstJob);
    const resources = used.filter(({ id }) => id === submission).map(({ name }) => name);
    const reason = first.taskId && first.reason ? `Task ${taskName(first.taskId)}: ${first.reason}` : first.reason;
    const whole = { id: String(submission), isWorkflow: first.taskId !== null, taskId: null, reason };
    return { ...groupRow(first, { counts, resources, startedAt, endedAt }), ...whole };
  });
}

interface Group extends Pick<StateGroup, 'startedAt' | 'endedAt'> {
  counts: StateCounts;
  resources: string[];
}

/** `first` is the first of the group's jobs in its overall state. */
function groupRow(first: JobRow, { counts, resources, startedAt, endedAt }: Group): JobRow {
  const state = overallState(counts);
  return {
    ...first,
    isArray: true,
    arrayIndex: null,
    jobCount: Object.values(counts).reduce((sum, count) => sum + count, 0),
    counts,
    state,
    resource: resources.sort().join(', ') || null,
    attemptCount: 0,
    startedAt: epoch(startedAt),
    endedAt: isFinal(state) ? epoch(endedAt) : null,
  };
}

/** The row of a task that is an array, if there is one. */
async function taskRows(db: Database, taskId: string): Promise<JobRow[]> {
  const where = { taskId };
  const groups = await db.job.groupBy({ by: ['state', 'resource'], where, _count: true });
  const counts: StateCounts = {};
  for (const { state, _count } of groups) counts[state as JobState] = (counts[state as JobState] ?? 0) + _count;
  // Prisma's own aggregates of dates are invalid on SQLite.
  const [times] = await db.$queryRaw<[Pick<StateGroup, 'startedAt' | 'endedAt'>]>`
    SELECT min("startedAt") AS "startedAt", max("endedAt") AS "endedAt" FROM "Job" WHERE "taskId" = ${taskId}`;
  const telling = { taskId, state: overallState(counts) };
  const job = await db.job.findFirst({ where: telling, orderBy: { position: 'asc' }, select: { id: true } });
  if (!job) return groups.length ? taskRows(db, taskId) : [];
  const resources = [...new Set(groups.flatMap(({ resource }) => resource ?? []))];
  const firsts = [...(await singleRows(db, [job.id])).values()];
  return firsts.map((first) => ({ ...groupRow(first, { counts, resources, ...times }), id: taskId }));
}

/** Steps through the index from one name to the next, since removed resources count too. */
function resourcesUsed(db: Database, submissions: number[]): Promise<{ id: number; name: string }[]> {
  return db.$queryRaw`
    WITH RECURSIVE names(name) AS (
      SELECT min(resource) FROM "Job" WHERE resource IS NOT NULL
      UNION ALL SELECT (SELECT min(resource) FROM "Job" WHERE resource > name) FROM names WHERE name IS NOT NULL
    )
    SELECT s.id, names.name FROM names, "Submission" s
    WHERE ${among('s.id', submissions)}
      AND EXISTS (SELECT 1 FROM "Job" WHERE resource = names.name AND "submissionId" = s.id)`;
}
