// A connection without Prisma, for work on whatever tables there are. Closing it rolls back what is not committed.
import { postgresSession } from './session-postgres';
import { sqliteSession } from './session-sqlite';
import { sqliteFile } from './sqlite-file';

export interface Session {
  provider: 'sqlite' | 'postgresql';
  /** Begins a transaction that excludes others which change the schema. */
  beginChanges: string;
  /** Begins a transaction that sees one moment, and holds up no writer. */
  beginSnapshot: string;
  run(sql: string): Promise<unknown>;
  rows<Row>(sql: string): Promise<Row[]>;
  /** With their columns. */
  tables(): Promise<Map<string, string[]>>;
  /** In batches. A row is a JSON array, alike in both databases: times in milliseconds, flags as 0 or 1, JSON as text. */
  read(table: string, columns: string[]): AsyncGenerator<string[]>;
  /** Takes a JSON array of such rows. */
  insert(table: string, columns: string[], rows: string): Promise<void>;
  /** The last id that each table has given out. */
  counters(): Promise<Record<string, number>>;
  setCounter(table: string, last: number): Promise<void>;
  /** Foreign keys are checked only after the work, which may fill the tables in any order. */
  withKeysDeferred<Result>(work: () => Promise<Result>): Promise<Result>;
  keysAreBroken(): boolean;
  close(): Promise<void>;
}

export async function withSession<Result>(url: string, work: (session: Session) => Promise<Result>): Promise<Result> {
  const file = sqliteFile(url);
  const session = file ? sqliteSession(file) : await postgresSession(url);
  return work(session).finally(() => session.close());
}
