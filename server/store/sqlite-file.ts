import { existsSync, writeFileSync } from 'node:fs';
import Sqlite from 'libsql';
import { invalid } from '../model/errors';

export type Connection = Sqlite.Database;

export const BUSY_MILLISECONDS = 5000;
const SQLITE_BUSY = 5;

/** The path in a `file:` URL, or undefined for PostgreSQL. */
export function sqliteFile(url: string): string | undefined {
  if (url.startsWith('file:')) return url.slice('file:'.length);
  if (/^postgres(ql)?:\/\//.test(url)) return undefined;
  throw invalid('DATABASE_URL', 'must start with postgresql:// or file:');
}

export function openSqlite(file: string): Connection {
  // SQLite gives its log the mode of the database. Closing a file drops the process's locks on it, hence the check.
  if (!existsSync(file)) writeFileSync(file, '', { flag: 'a', mode: 0o600 });
  const connection = new Sqlite(file, { timeout: BUSY_MILLISECONDS });
  connection.exec('PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA foreign_keys=ON');
  return connection;
}

export function isBusy(error: unknown): boolean {
  return error instanceof Error && 'rawCode' in error && (Number(error.rawCode) & 0xff) === SQLITE_BUSY;
}
