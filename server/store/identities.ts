// Who a provider's user is here.
import { createHash } from 'node:crypto';
import type { SignInProblem } from '../model/provider';
import type { Role } from '../model/views';
import type { Database, Transaction } from './database';
import { changeRegistry } from './registry';
import { addUser, hasPassword } from './users';

export interface Identity {
  issuer: string;
  subject: string;
  name?: string;
  /** Only one that the provider has verified. */
  email?: string;
}

type Found = { userId: string; problem?: undefined } | { problem: SignInProblem };

/** An address counts at the first sign-in only, since providers hand addresses on and never a subject. */
export async function userWithIdentity(db: Database, identity: Identity, maySignUp: boolean): Promise<Found> {
  const { issuer, subject, email } = identity;
  const id = createHash('sha256')
    .update(JSON.stringify([issuer, subject]))
    .digest('hex');
  const known = await db.account.findUnique({ where: { id }, select: { userId: true } });
  if (known) return known;
  if (!email) return { problem: 'unverified' };
  return changeRegistry(db, async (tx) => {
    const found = await userToLink(tx, { ...identity, email }, maySignUp);
    if (found.problem) return found;
    const now = new Date();
    const account = { id, providerId: issuer, accountId: subject, userId: found.userId };
    await tx.account.create({ data: { ...account, createdAt: now, updatedAt: now } });
    return found;
  });
}

async function userToLink(tx: Transaction, identity: Identity & { email: string }, maySignUp: boolean): Promise<Found> {
  const { issuer, email, name = email } = identity;
  const user = await tx.user.findUnique({ where: { email }, include: { accounts: { where: { providerId: issuer } } } });
  if (user?.disabled) return { problem: 'disabled' };
  if (user?.accounts.length) return { problem: 'taken' };
  // The first admin's account is claimed by its link alone.
  if (user) return (await hasPassword(tx, user.id)) ? { userId: user.id } : { problem: 'unknown' };

  const invitation = await tx.link.findFirst({ where: { kind: 'invitation', email, expiresAt: { gt: new Date() } } });
  if (!invitation && !maySignUp) return { problem: 'unknown' };
  if (invitation) await tx.link.delete({ where: { id: invitation.id } });
  return { userId: (await addUser(tx, { name, email, role: (invitation?.role ?? 'user') as Role })).id };
}
