// What admins and operators have done. Nothing here removes an entry.
import type { AuditEntry } from '../model/sharing-views';
import type { Page } from '../model/views';
import type { Database } from './database';

export async function addAuditEntry(
  db: Database,
  entry: Pick<AuditEntry, 'by' | 'action' | 'details'>,
): Promise<number> {
  return (await db.auditEntry.create({ data: { ...entry, at: new Date() }, select: { id: true } })).id;
}

export async function amendAuditEntry(
  db: Database,
  id: number,
  data: { details?: string; error?: string },
): Promise<void> {
  await db.auditEntry.updateMany({ where: { id }, data });
}

/** The latest first. */
export async function auditPage(db: Database, limit: number, before?: number): Promise<Page<AuditEntry>> {
  const found = await db.auditEntry.findMany({
    where: { id: { lt: before } },
    orderBy: { id: 'desc' },
    take: limit + 1,
  });
  const rows = found.slice(0, limit).map((row) => ({ ...row, at: Number(row.at) }));
  return { rows, nextCursor: found.length > limit ? String(rows.at(-1)?.id) : null };
}
