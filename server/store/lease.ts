import type { Database, Transaction } from './database';

const id = 1;

export interface EngineAddress {
  url: string;
  secret: string;
}

/** Makes the caller the one engine that may commit, and returns its epoch. */
export async function takeLease(db: Database, address: EngineAddress): Promise<number> {
  const lease = await db.lease.upsert({
    where: { id },
    create: { id, epoch: 1, ...address },
    update: { epoch: { increment: 1 }, ...address },
  });
  return lease.epoch;
}

/** A write, so that the row stays locked until the transaction ends. */
export async function checkLease(transaction: Transaction, epoch: number): Promise<void> {
  const held = await transaction.$executeRaw`UPDATE "Lease" SET epoch = epoch WHERE epoch = ${epoch}`;
  if (!held) throw new Error('Another engine has taken over this database.');
}

export async function engineAddress(db: Database): Promise<EngineAddress | undefined> {
  return (await db.lease.findUnique({ where: { id } })) ?? undefined;
}
