import { jobId, submissionOf } from '../model/ids';
import type { JobState } from '../model/states';
import type { EventView } from '../model/views';
import { type Database, Prisma } from './database';

export interface OwnedEvent extends EventView {
  ownerId: string;
}

export interface EventQuery {
  /** Keeps to the events of this job and those of its whole submission. */
  id?: string;
  after: number;
  limit: number;
}

interface EventRecord extends Omit<OwnedEvent, 'job' | 'at'> {
  submissionId: number;
  jobId: string | null;
  at: Date;
  state: JobState;
}

/** Oldest first. */
export async function eventsAfter(db: Database, { id, after, limit }: EventQuery): Promise<OwnedEvent[]> {
  const ofSubmission = id && Prisma.sql`SELECT id FROM "Event" WHERE "submissionId" = ${submissionOf(id)}`;
  const ofJob = ofSubmission
    ? Prisma.sql`AND e.id IN (${ofSubmission} AND "jobId" = ${id} UNION ALL ${ofSubmission} AND "jobId" IS NULL)`
    : Prisma.empty;
  const rows = await db.$queryRaw<EventRecord[]>`
    SELECT e.id, e."submissionId", e."jobId", e.at, e.state, e.message, s."ownerId"
    FROM "Event" e JOIN "Submission" s ON s.id = e."submissionId"
    WHERE e.id > ${after} ${ofJob} ORDER BY e.id LIMIT ${limit}`;
  return rows.map(({ submissionId, jobId: job, at, ...same }) => ({
    ...same,
    job: job ?? jobId(submissionId),
    at: Number(at),
  }));
}

export async function lastEventNumber(db: Database): Promise<number> {
  return (await db.event.findFirst({ orderBy: { id: 'desc' }, select: { id: true } }))?.id ?? 0;
}
