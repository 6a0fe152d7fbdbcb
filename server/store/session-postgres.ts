import { Client, escapeIdentifier as quoted } from 'pg';
import type { Session } from './session';

const ROWS_PER_BATCH = 200;

const COLUMNS = `
  SELECT table_name AS name, json_object_agg(column_name, udt_name ORDER BY ordinal_position) AS types
  FROM information_schema.columns WHERE table_schema = current_schema() GROUP BY 1`;

const COUNTERS = `
  SELECT table_name AS name, pg_sequence_last_value(pg_get_serial_sequence(quote_ident(table_name), 'id')) AS last
  FROM information_schema.columns WHERE table_schema = current_schema() AND column_name = 'id'`;

const FOREIGN_KEYS = `
  SELECT conrelid::regclass::text AS owner, quote_ident(conname) AS name, pg_get_constraintdef(oid) AS definition
  FROM pg_constraint WHERE contype = 'f' AND connamespace = current_schema()::regnamespace`;

function exported(column: string, type: string | undefined): string {
  if (type === 'timestamp') return `(extract(epoch FROM ${column}) * 1000)::bigint`;
  return type === 'bool' ? `${column}::int` : type === 'jsonb' ? `${column}::text` : column;
}

function imported(text: string, type: string | undefined): string {
  return type === 'timestamp' ? `timestamp 'epoch' + ${text}::bigint * interval '1 ms'` : `${text}::${type ?? 'text'}`;
}

export async function postgresSession(url: string): Promise<Session> {
  // The next query fails too, and tells.
  const client = new Client(url).on('error', () => {});
  await client.connect();
  const rows = async <Row>(sql: string): Promise<Row[]> => (await client.query(sql)).rows;
  const types = new Map<string, Record<string, string>>();
  return {
    provider: 'postgresql',
    beginChanges: "BEGIN; SELECT pg_advisory_xact_lock(hashtext('gridbroker migrations'))",
    beginSnapshot: 'BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY',
    run: (sql) => client.query(sql),
    rows,
    async tables() {
      const tables = await rows<{ name: string; types: Record<string, string> }>(COLUMNS);
      for (const table of tables) types.set(table.name, table.types);
      return new Map(tables.map((table) => [table.name, Object.keys(table.types)]));
    },
    async *read(table, columns) {
      const values = columns.map((name) => exported(quoted(name), types.get(table)?.[name]));
      await client.query(
        `DECLARE lines CURSOR FOR SELECT json_build_array(${values})::text AS line FROM ${quoted(table)}`,
      );
      for (;;) {
        const batch = await rows<{ line: string }>(`FETCH ${ROWS_PER_BATCH} FROM lines`);
        if (!batch.length) break;
        yield batch.map(({ line }) => line);
      }
      await client.query('CLOSE lines');
    },
    async insert(table, columns, batch) {
      const values = columns.map((name, at) => imported(`(value ->> ${at})`, types.get(table)?.[name]));
      const into = `${quoted(table)} (${columns.map(quoted)})`;
      await client.query(`INSERT INTO ${into} SELECT ${values} FROM jsonb_array_elements($1)`, [batch]);
    },
    async counters() {
      const used = (await rows<{ name: string; last: string | null }>(COUNTERS)).filter(({ last }) => last);
      return Object.fromEntries(used.map(({ name, last }) => [name, Number(last)]));
    },
    async setCounter(table, last) {
      // SQLite also counts for a table whose key is another table's id.
      if (!last || !types.get(table)?.id) return;
      await client.query("SELECT setval(pg_get_serial_sequence($1, 'id'), $2)", [quoted(table), last]);
    },
    async withKeysDeferred(work) {
      const keys = await rows<{ owner: string; name: string; definition: string }>(FOREIGN_KEYS);
      for (const { owner, name } of keys) await client.query(`ALTER TABLE ${owner} DROP CONSTRAINT ${name}`);
      const result = await work();
      for (const key of keys)
        await client.query(`ALTER TABLE ${key.owner} ADD CONSTRAINT ${key.name} ${key.definition}`);
      return result;
    },
    keysAreBroken: () => false,
    close: () => client.end(),
  };
}
