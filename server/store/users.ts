import { randomUUID } from 'node:crypto';
import type { Role, UserRow, Viewer } from '../model/views';
import { removeJoinTokensGrantedBy } from './agents';
import type { Database, Prisma, Transaction } from './database';
import { changeRegistry } from './registry';

const VIEWER_COLUMNS = { id: true, name: true, email: true, role: true, submits: true } as const;

/** Undefined for a disabled user. */
export function activeUser(db: Transaction, id: string): Promise<Viewer | undefined> {
  return oldestActive(db, { id });
}

export async function hasAccount(db: Database, email: string): Promise<boolean> {
  return (await db.user.count({ where: { email } })) > 0;
}

export function firstAdmin(db: Transaction): Promise<Viewer | undefined> {
  return oldestActive(db, { role: 'admin' });
}

async function oldestActive(db: Transaction, where: Prisma.UserWhereInput): Promise<Viewer | undefined> {
  const user = await db.user.findFirst({
    where: { ...where, disabled: false },
    select: VIEWER_COLUMNS,
    orderBy: [{ createdAt: 'asc' }, { id: 'asc' }],
  });
  return (user as Viewer | null) ?? undefined;
}

export async function listUsers(db: Database): Promise<UserRow[]> {
  const rows = await db.user.findMany({
    select: { ...VIEWER_COLUMNS, disabled: true, createdAt: true },
    orderBy: { name: 'asc' },
  });
  return rows.map((row) => ({ ...row, role: row.role as Role, createdAt: Number(row.createdAt) }));
}

export async function addUser(tx: Transaction, user: Pick<Viewer, 'name' | 'email' | 'role'>): Promise<Viewer> {
  const now = new Date();
  const added = { ...user, id: randomUUID(), submits: true };
  await tx.user.create({ data: { ...added, emailVerified: false, createdAt: now, updatedAt: now } });
  return added;
}

export async function renameUser(db: Database, id: string, name: string): Promise<void> {
  await db.user.update({ where: { id }, data: { name, updatedAt: new Date() } });
}

export async function hasPassword(db: Transaction, userId: string): Promise<boolean> {
  return (await db.account.count({ where: { userId } })) > 0;
}

export async function nobodyHasPassword(db: Database): Promise<boolean> {
  return (await db.account.count()) === 0;
}

/** Also ends the user's sessions. The row is the one that better-auth looks for. */
export async function setPassword(tx: Transaction, userId: string, password: string): Promise<void> {
  const now = new Date();
  const account = { userId, providerId: 'credential' };
  await tx.session.deleteMany({ where: { userId } });
  await tx.account.deleteMany({ where: account });
  await tx.account.create({
    data: { ...account, id: randomUUID(), accountId: userId, password, createdAt: now, updatedAt: now },
  });
}

export function changePassword(db: Database, userId: string, passwordHash: string): Promise<void> {
  return db.$transaction((tx) => setPassword(tx, userId, passwordHash));
}

export class LastAdminError extends Error {
  override readonly name = 'LastAdminError';
}

export async function updateUser(
  db: Database,
  id: string,
  change: Partial<Pick<UserRow, 'role' | 'submits' | 'disabled'>>,
): Promise<void> {
  await changeRegistry(db, async (tx) => {
    // On PostgreSQL this locks the admins' rows, so that two cannot demote each other at once.
    await tx.user.updateMany({ where: { role: 'admin' }, data: { role: 'admin' } });
    await tx.user.update({ where: { id }, data: { ...change, updatedAt: new Date() } });
    const heir = await firstAdmin(tx);
    if (!heir) throw new LastAdminError('There must be at least one admin. Make someone else an admin first.');
    if (change.disabled) {
      await tx.session.deleteMany({ where: { userId: id } });
      await tx.link.deleteMany({ where: { userId: id } });
    }
    if (change.disabled || (change.role && change.role !== 'admin')) await takeAdminRights(tx, id, heir.id);
  });
}

/** What only an admin could set up must not go on serving someone who no longer is one. */
async function takeAdminRights(tx: Transaction, id: string, heirId: string): Promise<void> {
  await tx.link.deleteMany({ where: { createdBy: id } });
  await removeJoinTokensGrantedBy(tx, id);
  // An agent's machine stays in its owner's hands, so it must never be given the heir's jobs.
  await tx.login.updateMany({ where: { ownerId: id, ownKey: false, credentialHash: null }, data: { ownerId: heirId } });
  await tx.login.updateMany({ where: { ownerId: id }, data: { sharing: 'private' } });
  await tx.grant.deleteMany({ where: { login: { ownerId: id } } });
}
