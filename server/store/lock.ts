import { chmodSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'libsql';
import { type Connection, isBusy } from './sqlite-file';

/** A connection that is collected as garbage gives up its lock. */
const held = new Set<Connection>();

export function makeDataDirectory(directory: string): void {
  mkdirSync(directory, { recursive: true });
  chmodSync(directory, 0o700);
}

/**
 * Makes the directory, private to this account, and holds it until `release` or the end of the process, however that
 * comes. Node has no flock, so the lock is SQLite's, on an empty file.
 */
export function lockDataDirectory(directory: string): { release(): void } {
  makeDataDirectory(directory);
  const connection = new Sqlite(join(directory, 'lock'));
  try {
    connection.exec('PRAGMA journal_mode=OFF; BEGIN EXCLUSIVE');
  } catch (error) {
    connection.close();
    if (!isBusy(error)) throw error;
    throw new Error(`Another gridbroker server is already using the data directory ${directory}.`);
  }
  held.add(connection);
  return {
    release() {
      held.delete(connection);
      connection.close();
    },
  };
}
