import type { TesRecord } from '../model/tes';
import type { Database } from './database';

export async function tesRecord(db: Database, submissionId: number): Promise<TesRecord | undefined> {
  return (await db.tesTask.findUnique({ where: { submissionId } }))?.record as TesRecord | undefined;
}

/** The latest first. */
export async function tesRecordsBefore(
  db: Database,
  ownerId: string,
  before: number | undefined,
  limit: number,
): Promise<(TesRecord & { id: number })[]> {
  const rows = await db.tesTask.findMany({
    where: { ownerId, submissionId: { lt: before } },
    orderBy: { submissionId: 'desc' },
    take: limit,
  });
  return rows.map(({ submissionId, record }) => ({ ...(record as unknown as TesRecord), id: submissionId }));
}
