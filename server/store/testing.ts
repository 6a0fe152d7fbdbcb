import { randomBytes } from 'node:crypto';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Client } from 'pg';
import { connect, type Database } from './database';
import { migrate } from './migrate';

export const MIGRATIONS: string = fileURLToPath(new URL('../../prisma/migrations', import.meta.url));

export interface EmptyDatabase {
  url: string;
  /** Also deletes the database. */
  close(): Promise<void>;
}

export interface TestDatabase extends EmptyDatabase {
  db: Database;
}

/** A fresh, migrated database: on the PostgreSQL server at TEST_DATABASE_URL if that is set, and else in SQLite. */
export async function testDatabase(): Promise<TestDatabase> {
  const { url, close } = await emptyDatabase();
  await migrate(url, MIGRATIONS);
  const db = connect(url);
  return { db, url, close: () => db.$disconnect().then(close) };
}

export function emptyDatabase(): Promise<EmptyDatabase> {
  const server = process.env.TEST_DATABASE_URL;
  return server ? emptyPostgres(server) : emptySqlite();
}

async function emptySqlite(): Promise<EmptyDatabase> {
  const directory = await mkdtemp(join(tmpdir(), 'gridbroker-test-'));
  return { url: `file:${directory}/test.db`, close: () => rm(directory, { recursive: true, force: true }) };
}

async function emptyPostgres(server: string): Promise<EmptyDatabase> {
  const run = async (sql: string): Promise<void> => {
    const client = new Client(server);
    await client.connect();
    await client.query(sql).finally(() => client.end());
  };
  const name = `test_${randomBytes(8).toString('hex')}`;
  await run(`CREATE DATABASE ${name}`);
  const url = Object.assign(new URL(server), { pathname: name });
  return { url: url.href, close: () => run(`DROP DATABASE ${name} WITH (FORCE)`) };
}
