// Which engine may commit, and where it answers.
import type { Database, Transaction } from './database';

const id = 1;

export interface EngineAddress {
  /** Empty once the lease has been released. */
  url: string;
  secret: string;
}

export interface Holder extends EngineAddress {
  /** Names one run of `serve`, whichever engine it has started. */
  server?: string;
  host?: string;
}

export interface LeaseView extends Required<Holder> {
  epoch: number;
  /** Grows while the holder lives. */
  beats: number;
}

/** Makes the caller the one engine that may commit, and returns its epoch. */
export async function takeLease(db: Database, holder: Holder): Promise<number> {
  const lease = await db.lease.upsert({
    where: { id },
    create: { id, epoch: 1, ...holder },
    update: { epoch: { increment: 1 }, ...holder },
  });
  return lease.epoch;
}

/** On PostgreSQL: takes the lease unless it has changed hands since `seen`, and returns the new epoch. */
export async function succeed(db: Database, seen: number, holder: Holder): Promise<number | undefined> {
  if (!seen) {
    const { count } = await db.lease.createMany({ data: { id, epoch: 1, ...holder }, skipDuplicates: true as never });
    return count ? 1 : undefined;
  }
  // An engine that was paused in the middle of a commit would keep the row locked for ever.
  await db.$executeRaw`
    SELECT pg_terminate_backend(pid) FROM pg_stat_activity, "Lease" WHERE backend_xid = "Lease".xmax AND epoch = ${seen}`;
  const { count } = await db.lease.updateMany({ where: { id, epoch: seen }, data: { epoch: seen + 1, ...holder } });
  return count ? seen + 1 : undefined;
}

/** A write, so that the row stays locked until the transaction ends. */
export async function checkLease(transaction: Transaction, epoch: number): Promise<void> {
  const held = await transaction.$executeRaw`UPDATE "Lease" SET epoch = epoch WHERE epoch = ${epoch}`;
  if (!held) throw new Error('Another engine has taken over this database.');
}

/** Spares a standby the wait. */
export async function releaseLease(db: Database, epoch: number): Promise<void> {
  await db.lease.updateMany({ where: { id, epoch }, data: { epoch: epoch + 1, url: '', secret: '' } });
}

export async function currentLease(db: Database): Promise<LeaseView | undefined> {
  const [lease] = await db.$queryRaw<LeaseView[]>`
    SELECT epoch, url, secret, server, host, coalesce((SELECT beats FROM "Heartbeat"), 0) AS beats FROM "Lease"`;
  return lease && { ...lease, epoch: Number(lease.epoch), beats: Number(lease.beats) };
}

/** Whether attempts are live under a login that only the server on this host can reach. */
export async function hasAttemptsOn(db: Database, host: string): Promise<boolean> {
  const logins = await db.$queryRaw<unknown[]>`
    SELECT 1 FROM "Login" WHERE survey ->> 'serverHost' = ${host} AND EXISTS (
      SELECT 1 FROM "Attempt" JOIN "Launch" USING (token) WHERE "loginId" = "Login".id
        AND phase IN ('submitting', 'pending', 'running', 'suspended', 'collecting'))`;
  return logins.length > 0;
}
