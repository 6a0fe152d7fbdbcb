// SQLite for two processes. The stock adapter begins its transactions deferred, and most of them then fail as busy.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Client, InStatement, ResultSet, Transaction } from '@libsql/client';
import { Sqlite3Client, Sqlite3Transaction } from '@libsql/client/sqlite3';
import { PrismaLibSql } from '@prisma/adapter-libsql';
import { BUSY_MILLISECONDS, type Connection, isBusy, openSqlite } from './sqlite-file';

const LOCK_MILLISECONDS = 60_000;
const KEPT_STATEMENTS = 500;
const LONGEST_KEPT_STATEMENT = 4000;

type Statement = ReturnType<Connection['prepare']>;

const needsNoLock = (sql: string): boolean =>
  /^\s*(select|pragma|vacuum|explain)\b/i.test(sql) ||
  (/^\s*with\b/i.test(sql) && !/\b(insert|update|delete)\b/i.test(sql));

export class SqliteAdapter extends PrismaLibSql {
  constructor(private readonly file: string) {
    super({ url: `file:${file}` }, { timestampFormat: 'unixepoch-ms' });
  }

  override createClient(): Client {
    return new SharedFileClient(keepingStatements(openSqlite(this.file)));
  }
}

/** Compiling a statement takes longer than most take to run, and only the garbage collector frees it. */
function keepingStatements(connection: Connection): Connection {
  const compile = connection.prepare.bind(connection);
  const kept = new Map<string, Statement>();
  const prepare = (sql: string): Statement => {
    const statement = kept.get(sql) ?? keepingColumns(compile(sql));
    if (kept.size >= KEPT_STATEMENTS) kept.clear();
    if (sql.length <= LONGEST_KEPT_STATEMENT) kept.set(sql, statement);
    return statement;
  };
  return Object.assign(connection, { prepare });
}

/** The client asks for them twice at every run. */
function keepingColumns(statement: Statement): Statement {
  const columns = statement.columns();
  return Object.assign(statement, { columns: () => columns });
}

/** Builds on constructors that @libsql/client calls private: its version is pinned, and sqlite.test.ts guards this. */
class SharedFileClient extends Sqlite3Client {
  constructor(private readonly connection: Connection) {
    super('', {}, connection, 'bigint');
  }

  override async transaction(): Promise<Transaction> {
    const deadline = Date.now() + LOCK_MILLISECONDS;
    while (!this.tryToBegin()) {
      if (Date.now() > deadline) throw new Error('Another process has kept the database locked for a minute.');
      await sleep(1);
    }
    return new ClosingTransaction(this.connection, 'bigint');
  }

  override async execute(statement: InStatement): Promise<ResultSet> {
    const sql = typeof statement === 'string' ? statement : statement.sql;
    if (needsNoLock(sql)) return super.execute(statement);
    const transaction = await this.transaction();
    try {
      const result = await transaction.execute(statement);
      await transaction.commit();
      return result;
    } finally {
      transaction.close();
    }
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

/** A commit that fails must not keep the write lock. */
class ClosingTransaction extends Sqlite3Transaction {
  override commit(): Promise<void> {
    return super.commit().finally(() => this.close());
  }
}
