import { execFile } from 'node:child_process';
import { cpSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { afterEach, beforeEach, expect, it } from 'vitest';
import { migrate } from './migrate';
import { type EmptyDatabase, emptyDatabase, MIGRATIONS } from './testing';

let database: EmptyDatabase;
let directory: string;

beforeEach(async () => {
  database = await emptyDatabase();
  directory = mkdtempSync(join(tmpdir(), 'gridbroker-migrations-'));
  cpSync(MIGRATIONS, directory, { recursive: true });
  await migrate(database.url, directory);
});
afterEach(async () => {
  await database.close();
  rmSync(directory, { recursive: true });
});

function write(name: string, sql: string) {
  for (const provider of ['sqlite', 'postgresql']) writeFileSync(join(directory, provider, name), sql);
}

it('applies what is missing, all of it or none', async () => {
  expect(await migrate(database.url, directory)).toEqual([]);
  write('9001_good.sql', 'CREATE TABLE good (id integer)');
  write('9002_bad.sql', 'CREATE NONSENSE');
  await expect(migrate(database.url, directory)).rejects.toThrow(/syntax error/);
  write('9002_bad.sql', 'INSERT INTO good VALUES (1)');
  expect(await migrate(database.url, directory)).toEqual(['9001_good.sql', '9002_bad.sql']);
});

it('refuses a newer database, and a migration that has changed', async () => {
  write('9001_new.sql', 'CREATE TABLE a (id integer)');
  await migrate(database.url, directory);
  await expect(migrate(database.url, MIGRATIONS)).rejects.toThrow('newer gridbroker');
  write('9001_new.sql', 'CREATE TABLE b (id integer)');
  await expect(migrate(database.url, directory)).rejects.toThrow('9001_new.sql has changed');
});

it('has migrations that build the schema on both databases', { timeout: 180_000 }, async () => {
  const { stdout } = await promisify(execFile)(process.execPath, ['scripts/schema-diff.mjs']);
  expect(stdout).not.toContain('lack');
});
