import { among } from './columns';
import type { Database } from './database';
import { write } from './rows';

const RENEW_AFTER_MILLISECONDS = 86_400_000;

export function addUpload(db: Database, ownerId: string, ...files: { hash: string; size: number }[]): Promise<void> {
  // PostgreSQL lets a statement change a row only once, and two that took rows in different orders could deadlock.
  const sizes = new Map(files.map(({ hash, size }) => [hash, BigInt(size)]));
  const rows = [...sizes].sort().map(([hash, size]) => ({ ownerId, hash, size, createdAt: new Date() }));
  return write(db, 'Upload', rows, ['ownerId', 'hash']);
}

/** The size for each of the hashes that the user has uploaded. Asking keeps them from being removed as unused. */
export async function uploadedSizes(db: Database, ownerId: string, hashes: string[]): Promise<Map<string, number>> {
  if (!hashes.length) return new Map();
  const rows = await db.$queryRaw<{ hash: string; size: bigint; createdAt: Date }[]>`
    SELECT hash, size, "createdAt" FROM "Upload" WHERE "ownerId" = ${ownerId} AND ${among('hash', hashes)}`;
  if (rows.some(({ createdAt }) => Number(createdAt) < Date.now() - RENEW_AFTER_MILLISECONDS)) {
    await db.$executeRaw`UPDATE "Upload" SET "createdAt" = ${new Date()} WHERE "ownerId" = ${ownerId} AND ${among('hash', hashes)}`;
    return uploadedSizes(db, ownerId, hashes);
  }
  return new Map(rows.map(({ hash, size }) => [hash, Number(size)]));
}
