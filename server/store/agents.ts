// Join tokens, and the machines that have used them. Each machine is a resource with one login.
import { randomBytes } from 'node:crypto';
import type { Joined, Joining, JoinTerms, JoinTokenView } from '../model/agent';
import { json } from './columns';
import type { Database, Transaction } from './database';
import { changeRegistry } from './registry';

export async function addJoinToken(db: Database, hash: string, terms: JoinTerms, expiresAt: number): Promise<number> {
  const { ownerId, ...rest } = terms;
  await db.joinToken.deleteMany({ where: { expiresAt: { lt: new Date() } } });
  return (await db.joinToken.create({ data: { hash, ownerId, terms: json(rest), expiresAt: new Date(expiresAt) } })).id;
}

/** Those that can still be used. Everyone's, without `ownerId`. */
export async function listJoinTokens(db: Database, ownerId?: string): Promise<JoinTokenView[]> {
  const rows = await db.joinToken.findMany({
    where: { ownerId, expiresAt: { gt: new Date() } },
    include: { owner: { select: { id: true, name: true } } },
    orderBy: { id: 'asc' },
  });
  return rows.map(({ id, owner, terms, expiresAt }) => {
    const { sharing, grants, resource } = terms as unknown as JoinTerms;
    return { id, owner, sharing, grants, name: resource?.name?.toString() ?? null, expiresAt: Number(expiresAt) };
  });
}

export async function removeJoinToken(db: Database, id: number, ownerId?: string): Promise<boolean> {
  return (await db.joinToken.deleteMany({ where: { id, ownerId } })).count > 0;
}

export async function removeJoinTokensGrantedBy(tx: Transaction, adminId: string): Promise<void> {
  for (const { id, terms } of await tx.joinToken.findMany()) {
    if ((terms as unknown as JoinTerms).grantedBy === adminId) await tx.joinToken.deleteMany({ where: { id } });
  }
}

/** The machine that has this credential, unless its owner is disabled. */
export async function agentWith(db: Database, credentialHash: string): Promise<number | undefined> {
  const [login] = await db.$queryRaw<{ id: number }[]>`
    SELECT l.id FROM "Login" l JOIN "User" u ON u.id = l."ownerId"
    WHERE l."credentialHash" = ${credentialHash} AND NOT u.disabled`;
  return login && Number(login.id);
}

/** Spends the token. Undefined when it is unknown, spent by another machine, or too old. */
export async function joinAgent(db: Database, tokenHash: string, joining: Joining): Promise<Joined | undefined> {
  const { credentialHash, transient } = joining;
  const token = await db.joinToken.findFirst({
    where: { hash: tokenHash, expiresAt: { gt: new Date() }, owner: { disabled: false } },
  });
  if (token && !(await agentWith(db, credentialHash))) {
    await changeRegistry(db, async (tx) => {
      if (!(await tx.joinToken.deleteMany({ where: { id: token.id } })).count) return;
      const { sharing, grants, resource } = token.terms as unknown as JoinTerms;
      const name = await freeName(tx, String(resource?.name ?? joining.name));
      const login = { ownerId: token.ownerId, config: {}, ownKey: false, sharing, credentialHash, transient };
      const logins = { create: { ...login, grants: { create: grants.map((userId) => ({ userId })) } } };
      const config = json({ ...resource, name, kind: 'agent' });
      await tx.resource.create({ data: { name, config, hostKeys: [], logins } });
    });
  }
  const login = await db.login.findUnique({ where: { credentialHash }, include: { resource: true, grants: true } });
  if (!login) return undefined;
  const servesOthers = login.sharing !== 'private' || login.grants.length > 0;
  return { name: login.resource.name, ownerId: login.ownerId, servesOthers };
}

/** Many machines are called localhost. */
async function freeName(tx: Transaction, name: string): Promise<string> {
  const isTaken = await tx.resource.findUnique({ where: { name }, select: { id: true } });
  return isTaken ? `${name.slice(0, 100)}-${randomBytes(3).toString('hex')}` : name;
}

export async function removeAgent(db: Database, loginId: number): Promise<void> {
  await changeRegistry(db, (tx) => tx.resource.deleteMany({ where: { logins: { some: { id: loginId } } } }));
}
