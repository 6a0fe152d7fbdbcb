import { setImmediate as nextTurn } from 'node:timers/promises';
import { escapeIdentifier as quoted } from 'pg';
import type { Session } from './session';
import { openSqlite } from './sqlite-file';

const ROWS_PER_BATCH = 200;

const COLUMNS = `
  SELECT tables.name, json_group_array(columns.name) AS columns
  FROM sqlite_schema tables, pragma_table_info(tables.name) columns
  WHERE tables.type = 'table' AND tables.name NOT LIKE 'sqlite%' GROUP BY 1`;

export function sqliteSession(file: string): Session {
  const connection = openSqlite(file);
  const all = <Row>(sql: string, ...values: unknown[]): Row[] => connection.prepare(sql).all(values) as Row[];
  return {
    provider: 'sqlite',
    // SQLite alters a table by copying it and dropping the old one, which must not cascade.
    beginChanges: 'PRAGMA foreign_keys=OFF; BEGIN IMMEDIATE',
    beginSnapshot: 'BEGIN',
    run: async (sql) => connection.exec(sql),
    rows: async <Row>(sql: string) => all<Row>(sql),
    tables: async () =>
      new Map(all<{ name: string; columns: string }>(COLUMNS).map(({ name, columns }) => [name, JSON.parse(columns)])),
    async *read(table, columns) {
      const next = connection.prepare(`
        SELECT rowid AS position, json_array(${columns.map(quoted)}) AS line FROM ${quoted(table)}
        WHERE rowid > ? ORDER BY rowid LIMIT ${ROWS_PER_BATCH}`);
      for (let after: number | undefined = Number.MIN_SAFE_INTEGER; after !== undefined; await nextTurn()) {
        const rows = next.all([after]) as { position: number; line: string }[];
        if (rows.length) yield rows.map(({ line }) => line);
        after = rows.at(-1)?.position;
      }
    },
    async insert(table, columns, rows) {
      const values = columns.map((_, at) => `value ->> ${at}`);
      connection
        .prepare(`INSERT INTO ${quoted(table)} (${columns.map(quoted)}) SELECT ${values} FROM json_each(?)`)
        .run([rows]);
    },
    counters: async () =>
      Object.fromEntries(
        all<{ name: string; seq: number }>('SELECT * FROM sqlite_sequence').map(({ name, seq }) => [name, seq]),
      ),
    async setCounter(table, last) {
      connection.prepare('DELETE FROM sqlite_sequence WHERE name = ?').run([table]);
      connection.prepare('INSERT INTO sqlite_sequence VALUES (?, CAST(? AS integer))').run([table, last]);
    },
    withKeysDeferred: (work) => work(),
    keysAreBroken: () => all('PRAGMA foreign_key_check').length > 0,
    async close() {
      if (connection.inTransaction) connection.exec('ROLLBACK');
      connection.close();
    },
  };
}
