import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { openSqlite, sqliteFile } from './sqlite-file';

/** A connection that is ready to migrate. Closing it rolls back what is not committed. */
interface Migrator {
  provider: 'sqlite' | 'postgresql';
  /** Begins a transaction that excludes other migrators. */
  begin: string;
  run(sql: string): Promise<unknown>;
  rows<Row>(sql: string): Promise<Row[]>;
  keysAreBroken(): boolean;
  close(): Promise<void>;
}

/** Applies the missing migrations, all or none, and returns their names. */
export async function migrate(url: string, migrationsDirectory: string): Promise<string[]> {
  const file = sqliteFile(url);
  const migrator = file ? sqliteMigrator(file) : await postgresMigrator(url);
  try {
    await migrator.run(migrator.begin);
    const applied = await applyMissing(migrator, join(migrationsDirectory, migrator.provider));
    if (applied.length && migrator.keysAreBroken()) throw new Error(`${applied.join(', ')} would break a foreign key.`);
    await migrator.run('COMMIT');
    return applied;
  } finally {
    await migrator.close();
  }
}

async function applyMissing(migrator: Migrator, directory: string): Promise<string[]> {
  await migrator.run('CREATE TABLE IF NOT EXISTS migrations (name text PRIMARY KEY, checksum text NOT NULL)');
  const done = await migrator.rows<{ name: string; checksum: string }>('SELECT name, checksum FROM migrations');
  const names = readdirSync(directory)
    .filter((name) => /^\w+\.sql$/.test(name))
    .sort();
  const unknown = done.find(({ name }) => !names.includes(name));
  if (unknown) throw new Error(`The database was written by a newer gridbroker: it has the migration ${unknown.name}.`);

  const applied: string[] = [];
  for (const name of names) {
    const sql = readFileSync(join(directory, name), 'utf8').replaceAll('\r\n', '\n');
    const checksum = createHash('sha256').update(sql).digest('hex');
    const earlier = done.find((row) => row.name === name);
    if (earlier?.checksum === checksum) continue;
    if (earlier) throw new Error(`The migration ${name} has changed since it was applied to this database.`);
    await migrator.run(`${sql};\nINSERT INTO migrations VALUES ('${name}', '${checksum}')`);
    applied.push(name);
  }
  return applied;
}

function sqliteMigrator(file: string): Migrator {
  const connection = openSqlite(file);
  return {
    provider: 'sqlite',
    // SQLite alters a table by copying it and dropping the old one, which must not cascade.
    begin: 'PRAGMA foreign_keys=OFF; BEGIN IMMEDIATE',
    run: async (sql) => connection.exec(sql),
    rows: async <Row>(sql: string) => connection.prepare(sql).all() as Row[],
    keysAreBroken: () => connection.prepare('PRAGMA foreign_key_check').all().length > 0,
    async close() {
      if (connection.inTransaction) connection.exec('ROLLBACK');
      connection.close();
    },
  };
}

async function postgresMigrator(url: string): Promise<Migrator> {
  const { Client } = await import('pg');
  const client = new Client(url);
  await client.connect();
  return {
    provider: 'postgresql',
    begin: "BEGIN; SELECT pg_advisory_xact_lock(hashtext('gridbroker migrations'))",
    run: (sql) => client.query(sql),
    rows: async (sql) => (await client.query(sql)).rows,
    keysAreBroken: () => false,
    close: () => client.end(),
  };
}
