import { homedir } from 'node:os';
import { join, resolve } from 'node:path';

/** Absolute. It holds the database, the file store, keys and secrets. `lockDataDirectory` makes it. */
export function dataDirectory(): string {
  return resolve(/* turbopackIgnore: true */ process.env.GRIDBROKER_DATA || join(homedir(), '.local/share/gridbroker'));
}

export function databaseUrl(directory: string): string {
  return process.env.DATABASE_URL || `file:${join(directory, 'gridbroker.db')}`;
}
