// How commands on the server's machine find it: a file in the data directory, which only the server's account reads.
import { readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';

export interface ServerAddress {
  url: string;
  token: string;
}

const SERVER_FILE = /^server(?:\.(.+)\.\d+)?\.json$/;

function isOfThisHost(name: string): boolean {
  const parts = SERVER_FILE.exec(name);
  return parts !== null && (parts[1] ?? hostname()) === hostname();
}

/** Servers that share their directory have a file each. */
export function serverFileIn(directory: string, isShared: boolean): string {
  return join(directory, isShared ? `server.${hostname()}.${process.pid}.json` : 'server.json');
}

export function writeServerFile(path: string, address: ServerAddress): void {
  writeFileSync(`${path}.new`, `${JSON.stringify({ ...address, pid: process.pid })}\n`, {
    mode: 0o600,
  });
  renameSync(`${path}.new`, path);
}

/** A killed server leaves its file, and whoever listens on its port now must not be sent the token. */
function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

function serversHere(directory: string): (ServerAddress & { path: string; pid: number })[] {
  try {
    return readdirSync(directory)
      .filter(isOfThisHost)
      .map((name) => join(directory, name))
      .map((path) => ({ ...JSON.parse(readFileSync(path, 'utf8')), path }));
  } catch {
    return [];
  }
}

export function removeStaleServerFiles(directory: string): void {
  for (const { path, pid } of serversHere(directory)) if (!isAlive(pid)) rmSync(path, { force: true });
}

/** Undefined when no server of this account runs there, on this machine. */
export function readServerFile(directory: string): ServerAddress | undefined {
  return serversHere(directory).find(({ pid }) => isAlive(pid));
}
