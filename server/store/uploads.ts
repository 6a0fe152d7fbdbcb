import { among } from './columns';
import type { Database } from './database';

export async function addUpload(db: Database, ownerId: string, file: { hash: string; size: number }): Promise<void> {
  await db.$executeRaw`
    INSERT INTO "Upload" ("ownerId", hash, size, "createdAt") VALUES (${ownerId}, ${file.hash}, ${BigInt(file.size)}, ${new Date()})
    ON CONFLICT DO NOTHING`;
}

/** The size for each of the hashes that the user has uploaded. */
export async function uploadedSizes(db: Database, ownerId: string, hashes: string[]): Promise<Map<string, number>> {
  if (!hashes.length) return new Map();
  const rows = await db.$queryRaw<{ hash: string; size: bigint }[]>`
    SELECT hash, size FROM "Upload" WHERE "ownerId" = ${ownerId} AND ${among('hash', hashes)}`;
  return new Map(rows.map(({ hash, size }) => [hash, Number(size)]));
}
