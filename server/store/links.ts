// Single-use links, stored by the hash of their token.

import type { Invitation, LinkKind, LinkView, Role, Viewer } from '../model/views';
import { replaceAddress } from './configuration';
import type { Database, Transaction } from './database';
import { changeRegistry } from './registry';
import { activeUser, addUser, setPassword } from './users';

export type LinkPurpose =
  { kind: 'setup' | 'reset'; userId: string } | { kind: 'invitation'; email: string; role: Role };

export type LinkRecord = LinkView & LinkPurpose & { id: number };

/** Replaces any earlier link for the same person. */
export async function addLink(
  db: Database,
  purpose: LinkPurpose,
  link: { hash: string; expiresAt: number; createdBy?: string },
): Promise<void> {
  const person = purpose.kind === 'invitation' ? { email: purpose.email } : { userId: purpose.userId };
  await db.$transaction(async (tx) => {
    await tx.link.deleteMany({ where: { OR: [person, { expiresAt: { lt: new Date() } }] } });
    await tx.link.create({ data: { ...purpose, ...link, expiresAt: new Date(link.expiresAt) } });
  });
}

export async function findLink(db: Database, hash: string): Promise<LinkRecord | undefined> {
  const link = await db.link.findFirst({ where: { hash, expiresAt: { gt: new Date() } } });
  if (!link) return undefined;
  const user = link.kind === 'reset' && link.userId ? await activeUser(db, link.userId) : undefined;
  return { ...link, kind: link.kind as LinkKind, email: user?.email ?? link.email } as LinkRecord;
}

export interface Claim {
  passwordHash: string;
  /** Both stay as they are in a reset. */
  person?: { name: string; email: string };
}

/** Undefined when the link has been used meanwhile. */
export function redeemLink(db: Database, link: LinkRecord, claim: Claim): Promise<Viewer | undefined> {
  return changeRegistry(db, async (tx) => {
    const { count } = await tx.link.deleteMany({ where: { id: link.id } });
    const user = count ? await userFor(tx, link, claim) : undefined;
    if (user) await setPassword(tx, user.id, claim.passwordHash);
    return user;
  });
}

async function userFor(tx: Transaction, link: LinkRecord, { person }: Claim): Promise<Viewer | undefined> {
  if (link.kind === 'invitation') return person && addUser(tx, { ...person, role: link.role });
  const before = await activeUser(tx, link.userId);
  if (before && person) await replaceAddress(tx, before.email, person.email);
  await tx.user.update({ where: { id: link.userId }, data: { ...person, updatedAt: new Date() } });
  return activeUser(tx, link.userId);
}

export async function listInvitations(db: Database): Promise<Invitation[]> {
  const rows = await db.link.findMany({
    where: { kind: 'invitation', expiresAt: { gt: new Date() } },
    select: { id: true, email: true, role: true, expiresAt: true },
    orderBy: { id: 'asc' },
  });
  return rows.map((row) => ({ ...row, expiresAt: Number(row.expiresAt) }) as Invitation);
}

export async function removeInvitation(db: Database, id: number): Promise<void> {
  await db.link.deleteMany({ where: { id, kind: 'invitation' } });
}
