import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Session, withSession } from './session';

/** Applies the missing migrations, all or none, and returns their names. */
export function migrate(url: string, migrationsDirectory: string): Promise<string[]> {
  return withSession(url, async (session) => {
    await session.run(session.beginChanges);
    const applied = await applyMissing(session, migrationsDirectory);
    if (applied.length && session.keysAreBroken()) throw new Error(`${applied.join(', ')} would break a foreign key.`);
    await session.run('COMMIT');
    return applied;
  });
}

/** Rehearses the missing migrations, and keeps none. `damage` is the first that SQLite finds in its file. */
export function inspect(url: string, migrationsDirectory: string): Promise<{ damage?: string; missing: string[] }> {
  return withSession(url, async (session) => {
    const checks =
      session.provider === 'sqlite' ? await session.rows<{ quick_check: string }>('PRAGMA quick_check(1)') : [];
    const damage = checks.map((row) => row.quick_check).find((words) => words !== 'ok');
    if (damage) return { damage, missing: [] };
    await session.run(session.beginChanges);
    return { missing: await applyMissing(session, migrationsDirectory) };
  });
}

export function migrationNames({ provider }: Session, migrationsDirectory: string): string[] {
  return readdirSync(join(migrationsDirectory, provider))
    .filter((name) => /^\w+\.sql$/.test(name))
    .sort();
}

export async function applyMissing(
  session: Session,
  migrationsDirectory: string,
  names: string[] = migrationNames(session, migrationsDirectory),
): Promise<string[]> {
  await session.run('CREATE TABLE IF NOT EXISTS migrations (name text PRIMARY KEY, checksum text NOT NULL)');
  const done = await session.rows<{ name: string; checksum: string }>('SELECT name, checksum FROM migrations');
  const unknown = done.find(({ name }) => !names.includes(name));
  if (unknown) throw new Error(`The database was written by a newer gridbroker: it has the migration ${unknown.name}.`);

  const applied: string[] = [];
  for (const name of names) {
    const sql = readFileSync(join(migrationsDirectory, session.provider, name), 'utf8').replaceAll('\r\n', '\n');
    const checksum = createHash('sha256').update(sql).digest('hex');
    const earlier = done.find((row) => row.name === name);
    if (earlier?.checksum === checksum) continue;
    if (earlier) throw new Error(`The migration ${name} has changed since it was applied to this database.`);
    await session.run(`${sql};\nINSERT INTO migrations VALUES ('${name}', '${checksum}')`);
    applied.push(name);
  }
  return applied;
}
