// Ties a database to its data directory. With another, it would miss its files, and take those there for unused.
import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Database } from './database';
import { FileStore } from './file-store';
import { readOrCreate } from './private-file';

export const INSTALLATION_FILE = 'installation';

export const installationOf = (directory: string): string =>
  readOrCreate(join(directory, INSTALLATION_FILE), randomUUID);

export async function belongTogether(db: Database, directory: string): Promise<boolean> {
  const row = await db.installation.findFirst();
  return existsSync(join(directory, INSTALLATION_FILE)) && installationOf(directory) === row?.name;
}

/** Joins a new database and a new directory, and refuses two that do not belong together. */
export async function checkInstallation(db: Database, directory: string): Promise<void> {
  if (!(await db.installation.count())) {
    if (!(await new FileStore(directory).hashes().next()).done) {
      throw new Error(
        `The database is empty, but ${directory} holds the files of another. Check DATABASE_URL. ` +
          'To change databases, use "gridbroker backup" and "gridbroker restore".',
      );
    }
    await db.$executeRaw`INSERT INTO "Installation" VALUES (1, ${installationOf(directory)}) ON CONFLICT DO NOTHING`;
  }
  if (await belongTogether(db, directory)) return;
  throw new Error(
    `The database belongs to another data directory than ${directory}. Servers that share a database must share that too.`,
  );
}
