// How commands on the server's machine find it: a file in the data directory, which only the server's account reads.
import { readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

export interface ServerAddress {
  url: string;
  token: string;
}

const pathIn = (directory: string): string => join(directory, 'server.json');

export function writeServerFile(directory: string, address: ServerAddress): void {
  const path = pathIn(directory);
  writeFileSync(`${path}.new`, `${JSON.stringify({ ...address, pid: process.pid })}\n`, { mode: 0o600 });
  renameSync(`${path}.new`, path);
}

export function removeServerFile(directory: string): void {
  rmSync(pathIn(directory), { force: true });
}

/** Undefined when no server of this account runs there. */
export function readServerFile(directory: string): ServerAddress | undefined {
  try {
    const { url, token, pid } = JSON.parse(readFileSync(pathIn(directory), 'utf8'));
    // A killed server leaves its file, and whoever listens on its port now must not be sent the token.
    process.kill(pid, 0);
    return { url, token };
  } catch {
    return undefined;
  }
}
