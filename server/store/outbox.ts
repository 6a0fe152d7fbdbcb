// The notices whose mail is still to be sent.
import type { NoticeKind, NoticeText } from '../model/notices';
import type { Database } from './database';
import { checkLease } from './lease';
import { NOTICE_TEXT } from './notices';
import { storable } from './rows';

const MOST_IN_A_MAIL = 900;
const GIVE_UP_MILLISECONDS = 3 * 86_400_000;
/** Longer than sending takes. If the engine dies meanwhile, the next one sends the mail after this. */
const CLAIM_MILLISECONDS = 120_000;

export interface Letter {
  address: string;
  notices: (NoticeText & { id: number; at: Date })[];
  /** With this one. */
  tries: number;
}

/** The users who have mail due, and whether an alarm is among it. */
export async function addressees(db: Database, now: number): Promise<Map<string, boolean>> {
  const groups = await db.notice.groupBy({ by: ['userId', 'kind'], where: { mailAt: { lte: new Date(now) } } });
  const users = new Map<string, boolean>();
  for (const { userId, kind } of groups) users.set(userId, users.get(userId) || kind === 'alarm');
  return users;
}

/** Takes a user's due notices for the engine that leads. Those that are not to be sent any more are dropped. */
export function claimLetter(db: Database, epoch: number, userId: string, now: number): Promise<Letter | undefined> {
  return db.$transaction(async (tx) => {
    await checkLease(tx, epoch);
    const { email, disabled } = await tx.user.findUniqueOrThrow({ where: { id: userId } });
    // The first admin has no address until the setup link is used.
    const isDeaf = disabled || email.endsWith('.invalid');
    const where = { userId, mailAt: { lte: new Date(now) } };
    const unwanted = isDeaf ? where : { ...where, at: { lt: new Date(now - GIVE_UP_MILLISECONDS) } };
    await tx.notice.updateMany({ where: unwanted, data: { mailAt: null } });
    const select = { ...NOTICE_TEXT, mailTries: true };
    const due = await tx.notice.findMany({ where, select, orderBy: { id: 'desc' }, take: MOST_IN_A_MAIL });
    if (!due.length) return undefined;
    const notices = due.toReversed().map((row) => ({ ...row, kind: row.kind as NoticeKind }));
    const data = { mailAt: new Date(now + CLAIM_MILLISECONDS), mailTries: { increment: 1 } };
    await tx.notice.updateMany({ where: heldIn({ notices }), data });
    return { address: email, notices, tries: 1 + Math.min(...due.map(({ mailTries }) => mailTries)) };
  });
}

const heldIn = ({ notices }: Pick<Letter, 'notices'>) => ({ id: { in: notices.map(({ id }) => id) } });

export async function noteSent(db: Database, letter: Letter): Promise<void> {
  await db.notice.updateMany({ where: heldIn(letter), data: { mailAt: null, mailError: null } });
}

export async function noteUnsent(db: Database, letter: Letter, error: string, againAt: number): Promise<void> {
  const where = { ...heldIn(letter), mailAt: { not: null } };
  await db.notice.updateMany({ where, data: { mailAt: new Date(againAt), mailError: storable(error) } });
}

const FAILING = { mailAt: { not: null }, mailError: { not: null } };

/** The notices whose mail has failed and will be tried again, and the latest one's error. */
export async function failingMail(db: Database): Promise<{ count: number; error?: string | null }> {
  const last = await db.notice.findFirst({ where: FAILING, select: { mailError: true }, orderBy: { mailAt: 'desc' } });
  return { count: await db.notice.count({ where: FAILING }), error: last?.mailError };
}
