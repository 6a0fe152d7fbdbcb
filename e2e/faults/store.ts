// One SQLite database for many simulations, emptied between them.
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { connect, type Database } from '../../server/store/database';
import { someUser } from '../../server/store/fixtures';
import { migrate } from '../../server/store/migrate';
import { openSqlite } from '../../server/store/sqlite-file';
import { MIGRATIONS } from '../../server/store/testing';

export interface Store {
  db: Database;
  directory: string;
  ownerId: string;
  empty(): void;
}

export async function withStore<Result>(action: (store: Store) => Promise<Result>): Promise<Result> {
  const directory = await mkdtemp(join(tmpdir(), 'gridbroker-test-'));
  const file = join(directory, 'faults.db');
  await migrate(`file:${file}`, MIGRATIONS);
  const [db, connection] = [connect(`file:${file}`), openSqlite(file)];
  // A killed process loses nothing that it has written, whether or not the disk has it yet.
  await db.$queryRaw`PRAGMA synchronous=OFF`;
  connection.exec('PRAGMA synchronous=OFF; PRAGMA foreign_keys=OFF');
  const { id: ownerId } = await someUser(db, 'admin', 'admin');
  const tables = await db.$queryRaw<{ name: string }[]>`
    SELECT name FROM sqlite_master WHERE type = 'table' AND name <> 'User'`;
  const emptying = `BEGIN; ${tables.map(({ name }) => `DELETE FROM "${name}";`).join(' ')} COMMIT`;
  try {
    return await action({ db, directory, ownerId, empty: () => connection.exec(emptying) });
  } finally {
    connection.close();
    await db.$disconnect();
    await rm(directory, { recursive: true });
  }
}
