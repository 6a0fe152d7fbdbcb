// API tokens, stored by their hash.
import type { TokenScope } from '../model/rights';
import type { TokenView, Viewer } from '../model/views';
import { batched } from './batching';
import { among, epoch } from './columns';
import type { Database, Prisma } from './database';

function toView({ id, name, start, scope, createdAt, expiresAt }: Prisma.ApiTokenModel): TokenView {
  return { id, name, start, scope: scope as TokenScope, createdAt: Number(createdAt), expiresAt: epoch(expiresAt) };
}

export async function addToken(
  db: Database,
  token: { userId: string; name: string; hash: string; start: string; scope?: TokenScope; expiresAt?: Date },
): Promise<TokenView> {
  return toView(await db.apiToken.create({ data: { ...token, createdAt: new Date() } }));
}

export async function listTokens(db: Database, userId: string): Promise<TokenView[]> {
  return (await db.apiToken.findMany({ where: { userId }, orderBy: { id: 'asc' } })).map(toView);
}

/** False when the user has no such token. */
export async function removeToken(db: Database, userId: string, id: number): Promise<boolean> {
  return (await db.apiToken.deleteMany({ where: { id, userId } })).count > 0;
}

export const userWithToken: (db: Database, hash: string) => Promise<Viewer | undefined> = batched(
  async (db, hashes: string[]) => {
    const rows = await db.$queryRaw<(Viewer & { hash: string })[]>`
    SELECT t.hash, u.id, u.name, u.email, u.role, u.submits, t.scope FROM "ApiToken" t JOIN "User" u ON u.id = t."userId"
    WHERE ${among('t.hash', hashes)} AND NOT u.disabled AND (t."expiresAt" IS NULL OR t."expiresAt" > ${new Date()})`;
    return new Map(rows.map(({ hash, ...user }) => [hash, user]));
  },
);
