// Compares prisma/schema.prisma with the migrations of each database.
//   node scripts/schema-diff.mjs             prints what they lack, and then exits 2
//   node scripts/schema-diff.mjs 0002_name   writes it as that migration, replacing one of the same name
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { PGlite } from '@electric-sql/pglite';
import { PrismaLibSql } from '@prisma/adapter-libsql';
import { bindMigrationAwareSqlAdapterFactory } from '@prisma/driver-adapter-utils';
import * as bindings from '@prisma/schema-engine-wasm/schema_engine_bg';
import { PrismaPGlite } from 'pglite-prisma-adapter';
import { schemas } from './schemas.mjs';

async function loadSchemaEngine() {
  const file = new URL('schema_engine_bg.wasm', import.meta.resolve('@prisma/schema-engine-wasm'));
  const { instance } = await WebAssembly.instantiate(readFileSync(file), { './schema_engine_bg.js': bindings });
  bindings.__wbg_set_wasm(instance.exports);
  instance.exports.__wbindgen_start();
}

/** The SQL that takes a database from the migrations in `directory` to `schema`, if they differ. */
async function missingSql(adapter, directory, schema) {
  const connection = await adapter.connect();
  // Each new connection would be a new, empty database in memory.
  adapter.connect = async () => connection;
  for (const name of readdirSync(directory).sort()) {
    await connection.executeScript(readFileSync(`${directory}/${name}`, 'utf8'));
  }
  const files = [{ path: 'schema.prisma', content: schema }];
  const engine = await bindings.SchemaEngine.new(
    { datamodels: [['schema.prisma', schema]] },
    () => {},
    bindMigrationAwareSqlAdapterFactory(adapter),
  );
  const { exitCode, stdout } = await engine.diff({
    from: { tag: 'schemaDatasource', files, configDir: '.' },
    to: { tag: 'schemaDatamodel', files },
    script: true,
    exitCode: true,
    filters: { externalTables: [], externalEnums: [] },
  });
  return exitCode ? stdout : undefined;
}

await loadSchemaEngine();
const [name] = process.argv.slice(2);
const pglite = new PGlite();
const adapters = { sqlite: new PrismaLibSql({ url: ':memory:' }), postgresql: new PrismaPGlite(pglite) };
let drifted = false;
for (const [provider, adapter] of Object.entries(adapters)) {
  const directory = `prisma/migrations/${provider}`;
  if (name) rmSync(`${directory}/${name}.sql`, { force: true });
  const sql = await missingSql(adapter, directory, schemas[provider]);
  if (sql && name) {
    writeFileSync(`${directory}/${name}.sql`, sql);
  } else if (sql) {
    console.log(`The migrations in ${directory} lack:\n${sql}`);
    drifted = true;
  }
}
await pglite.close();
process.exitCode = drifted ? 2 : 0;
