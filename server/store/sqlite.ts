// SQLite for two processes. The stock adapter begins its transactions deferred, and most of them then fail as busy.
import { setTimeout as sleep } from 'node:timers/promises';
import { PrismaLibSql } from '@prisma/adapter-libsql';
import { BUSY_MILLISECONDS, type Connection, isBusy, openSqlite } from './sqlite-file';
import { type Query, type Result, statementRunner } from './sqlite-statements';

const LOCK_MILLISECONDS = 60_000;

type Client = ReturnType<PrismaLibSql['createClient']>;

interface Transaction {
  execute(query: Query): Promise<Result>;
  commit(): Promise<void>;
  rollback(): Promise<void>;
}

const needsNoLock = (sql: string): boolean =>
  /^\s*(select|pragma|vacuum|explain)\b/i.test(sql) ||
  (/^\s*with\b/i.test(sql) && !/\b(insert|update|delete)\b/i.test(sql));

export class SqliteAdapter extends PrismaLibSql {
  constructor(private readonly file: string) {
    super({ url: `file:${file}` }, { timestampFormat: 'unixepoch-ms' });
  }

  override createClient(): Client {
    return new SharedFileClient(openSqlite(this.file)) as unknown as Client;
  }
}

/** The part of libsql's client that the adapter calls. Its version is pinned, and sqlite.test.ts guards this. */
class SharedFileClient {
  private readonly run: (query: Query) => Result;

  constructor(private readonly connection: Connection) {
    this.run = statementRunner(connection);
  }

  async transaction(): Promise<Transaction> {
    const deadline = Date.now() + LOCK_MILLISECONDS;
    while (!this.tryToBegin()) {
      if (Date.now() > deadline) throw new Error('Another process has kept the database locked for a minute.');
      await sleep(1);
    }
    const execute = async (query: Query): Promise<Result> => {
      // SQLite rolls back by itself after some errors, and what followed would be committed alone.
      if (!this.isInTransaction) throw new Error('The transaction has ended.');
      return this.run(query);
    };
    const rollback = async (): Promise<void> => {
      if (this.isInTransaction) this.connection.exec('ROLLBACK');
    };
    // A commit that fails must not keep the write lock.
    const commit = async (): Promise<void> => void (await execute({ sql: 'COMMIT', args: [] }).finally(rollback));
    return { execute, commit, rollback };
  }

  async execute(query: Query): Promise<Result> {
    if (needsNoLock(query.sql)) return this.run(query);
    const transaction = await this.transaction();
    try {
      const result = await transaction.execute(query);
      await transaction.commit();
      return result;
    } finally {
      await transaction.rollback();
    }
  }

  close(): void {
    this.connection.close();
  }

  private get isInTransaction(): boolean {
    return this.connection.open && this.connection.inTransaction;
  }

  /** SQLite's own wait for the write lock would block the event loop. */
  private tryToBegin(): boolean {
    try {
      this.connection.exec('PRAGMA busy_timeout=0; BEGIN IMMEDIATE');
      return true;
    } catch (error) {
      if (isBusy(error)) return false;
      throw error;
    } finally {
      this.connection.exec(`PRAGMA busy_timeout=${BUSY_MILLISECONDS}`);
    }
  }
}
