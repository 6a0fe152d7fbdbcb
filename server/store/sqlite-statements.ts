// Runs Prisma's statements on a connection. libsql's own client would make each row an object, which doubles a large read.
import type { Connection } from './sqlite-file';

const KEPT_STATEMENTS = 500;
const LONGEST_KEPT_STATEMENT = 4000;

export interface Query {
  sql: string;
  args: unknown[];
}

export interface Result {
  columns: string[];
  columnTypes: string[];
  rows: unknown[][];
  rowsAffected: number;
}

type Compiled = (values: unknown[]) => Result;

const toSqlite = (value: unknown): unknown => (typeof value === 'boolean' ? BigInt(value) : value);
const fromSqlite = (value: unknown): unknown => (value instanceof Buffer ? value.buffer : value);

function compile(connection: Connection, sql: string): Compiled {
  const statement = connection.prepare(sql).safeIntegers();
  const described = statement.columns();
  const heading = { columns: described.map(({ name }) => name), columnTypes: described.map(({ type }) => type ?? '') };
  if (!described.length) return (values) => ({ ...heading, rows: [], rowsAffected: statement.run(values).changes });
  statement.raw();
  return (values) => {
    const rows = statement.all(values) as unknown[][];
    return { ...heading, rows: rows.map((row) => row.map(fromSqlite)), rowsAffected: 0 };
  };
}

/** Compiling a statement takes longer than most take to run, and only the garbage collector frees it. */
export function statementRunner(connection: Connection): (query: Query) => Result {
  const kept = new Map<string, Compiled>();
  return ({ sql, args }) => {
    if (!connection.open) throw new Error('The database is closed.');
    const run = kept.get(sql) ?? compile(connection, sql);
    if (kept.size >= KEPT_STATEMENTS) kept.clear();
    if (sql.length <= LONGEST_KEPT_STATEMENT) kept.set(sql, run);
    return run(args.map(toSqlite));
  };
}
