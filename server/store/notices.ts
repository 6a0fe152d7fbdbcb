// Notices as their users read them.
import { MOST_UNREAD, NOTICE_DAYS, NOTICE_KINDS, type NoticeKind, type NoticePage } from '../model/notices';
import type { Database } from './database';

export const NOTICE_TEXT = { id: true, at: true, kind: true, title: true, detail: true, path: true } as const;

export interface NoticeQuery {
  /** Only those with a lower id. */
  before?: number;
  unreadOnly: boolean;
  limit: number;
}

/** Newest first. */
export async function noticePage(db: Database, userId: string, query: NoticeQuery): Promise<NoticePage> {
  const { before, unreadOnly, limit } = query;
  const { noticesRead } = await db.user.findUniqueOrThrow({ where: { id: userId }, select: { noticesRead: true } });
  const found = await db.notice.findMany({
    where: { userId, id: { lt: before, gt: unreadOnly ? noticesRead : undefined } },
    select: NOTICE_TEXT,
    orderBy: { id: 'desc' },
    take: limit + 1,
  });
  const rows = found
    .slice(0, limit)
    .map((row) => ({ ...row, kind: row.kind as NoticeKind, at: Number(row.at), read: row.id <= noticesRead }));
  return {
    rows,
    nextCursor: found.length > limit ? String(rows.at(-1)?.id) : null,
    unread: await db.notice.count({ where: { userId, id: { gt: noticesRead } }, take: MOST_UNREAD }),
  };
}

/** Never goes back, nor past the user's newest, which would hide those to come. */
export async function markRead(db: Database, userId: string, upTo?: number): Promise<void> {
  const where = { userId, id: { lte: upTo } };
  const last = await db.notice.findFirst({ where, select: { id: true }, orderBy: { id: 'desc' } });
  if (!last) return;
  await db.user.updateMany({ where: { id: userId, noticesRead: { lt: last.id } }, data: { noticesRead: last.id } });
}

export async function mailedKinds(db: Database, id: string): Promise<NoticeKind[]> {
  const { mailed } = await db.user.findUniqueOrThrow({ where: { id }, select: { mailed: true } });
  return NOTICE_KINDS.filter((kind) => mailed.split(',').includes(kind));
}

/** Also calls off the mail that still waits for other kinds. */
export async function setMailedKinds(db: Database, userId: string, kinds: NoticeKind[]): Promise<void> {
  await db.user.update({ where: { id: userId }, data: { mailed: [...new Set(kinds)].join() } });
  await db.notice.updateMany({
    where: { userId, mailAt: { not: null }, kind: { notIn: kinds } },
    data: { mailAt: null },
  });
}

export async function removeOldNotices(db: Database): Promise<void> {
  await db.notice.deleteMany({ where: { at: { lt: new Date(Date.now() - NOTICE_DAYS * 86_400_000) } } });
}
