// One SQLite database for many simulations, emptied between them.
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { connect, type Database, Prisma } from '../../server/store/database';
import { someUser } from '../../server/store/fixtures';
import { migrate } from '../../server/store/migrate';
import { type Connection, openSqlite } from '../../server/store/sqlite-file';
import { MIGRATIONS } from '../../server/store/testing';

export interface Store {
  db: Database;
  /** The same database, for the engine. */
  engineDb: Database;
  directory: string;
  ownerId: string;
  empty(): void;
}

/** Runs the journal's SQL on prepared statements, since the way through Prisma would be most of a simulation's time. */
function committingDirectly(db: Database, connection: Connection): Database {
  const prepared = new Map<string, ReturnType<Connection['prepare']>>();
  const bound = (template: Parameters<typeof Prisma.sql>) => {
    const { sql, values } = Prisma.sql(...template);
    const statement = prepared.get(sql) ?? connection.prepare(sql);
    prepared.set(sql, statement);
    const cells = values.map((value) => (value instanceof Date || typeof value === 'boolean' ? Number(value) : value));
    return { run: () => statement.run(cells), all: () => statement.all(cells) };
  };
  const $executeRaw = (...template: Parameters<typeof Prisma.sql>): number => bound(template).run().changes;
  const $queryRaw = async (...template: Parameters<typeof Prisma.sql>): Promise<unknown[]> => bound(template).all();
  const $transaction = async (commit: (transaction: object) => Promise<void>): Promise<void> => {
    connection.exec('BEGIN IMMEDIATE');
    try {
      await commit({ $executeRaw, $queryRaw });
      connection.exec('COMMIT');
    } finally {
      if (connection.inTransaction) connection.exec('ROLLBACK');
    }
  };
  return new Proxy(db, { get: (target, key) => (key === '$transaction' ? $transaction : Reflect.get(target, key)) });
}

export async function withStore<Result>(action: (store: Store) => Promise<Result>): Promise<Result> {
  const directory = await mkdtemp(join(tmpdir(), 'gridbroker-test-'));
  const file = join(directory, 'faults.db');
  await migrate(`file:${file}`, MIGRATIONS);
  const [db, connection] = [connect(`file:${file}`), openSqlite(file)];
  // A killed process loses nothing that it has written, whether or not the disk has it yet.
  await db.$queryRaw`PRAGMA synchronous=OFF`;
  connection.exec('PRAGMA synchronous=OFF');
  const { id: ownerId } = await someUser(db, 'admin', 'admin');
  const tables = await db.$queryRaw<{ name: string }[]>`
    SELECT name FROM sqlite_master WHERE type = 'table' AND name <> 'User'`;
  const emptying = `BEGIN; PRAGMA defer_foreign_keys=ON; ${tables.map(({ name }) => `DELETE FROM "${name}";`).join(' ')} COMMIT`;
  try {
    return await action({
      db,
      engineDb: committingDirectly(db, connection),
      directory,
      ownerId,
      empty: () => connection.exec(emptying),
    });
  } finally {
    connection.close();
    await db.$disconnect();
    await rm(directory, { recursive: true });
  }
}
