// The programs and the data directory.
import { spawnSync } from 'node:child_process';
import { accessSync, constants, statfsSync, statSync } from 'node:fs';
import { formatSize, GiB } from '../../model/units';
import { FileStore } from '../../store/file-store';
import { sqliteFile } from '../../store/sqlite-file';
import { ok, problem, type Verdict, warning } from './finding';

const PROGRAMS = { bash: 'bash', tar: 'tar', ssh: 'openssh-client', 'ssh-keygen': 'openssh-client' };

/** By the number that statfs gives. */
const NETWORK_FILE_SYSTEMS = new Map([
  [0x6969, 'NFS'],
  [0xff534d42, 'SMB'],
  [0xfe534d42, 'SMB'],
  [0x0bd00bd0, 'Lustre'],
]);

export function programs(): Verdict | Verdict[] {
  const missing = Object.entries(PROGRAMS).filter(
    ([name]) => spawnSync('/bin/sh', ['-c', `command -v ${name}`]).status,
  );
  if (!missing.length) return ok(`Node.js ${process.versions.node}, ${Object.keys(PROGRAMS).join(', ')}`);
  return missing.map(([name, from]) => problem(`${name} is not on the PATH.`, `Install the package ${from}.`));
}

export function directory(data: string, databaseUrl: string): Verdict {
  const found = statSync(data, { throwIfNoEntry: false });
  if (!found?.isDirectory()) {
    return problem(`There is no directory ${data}.`, 'Name it with --data, or make it with "gridbroker serve".');
  }
  accessSync(data, constants.R_OK | constants.W_OK);
  if (found.mode & 0o077) return problem(`Other accounts have access to ${data}.`, `Run "chmod 700 ${data}".`);
  const remote = sqliteFile(databaseUrl) && NETWORK_FILE_SYSTEMS.get(statfsSync(data).type);
  if (!remote) return ok(`${data} is private.`);
  return problem(`${data} is on ${remote}, where SQLite is not safe.`, 'Move it to a local disk, or use PostgreSQL.');
}

export async function disk(data: string): Promise<Verdict> {
  const files = new FileStore(data);
  const room = await files.room();
  const free = `${formatSize(room + files.limits.reserveBytes)} is free`;
  const remedy = `Make room on the disk of ${data}.`;
  if (room <= 0) return problem(`${free}, which is below the reserve, so uploads and results wait.`, remedy);
  return room < GiB ? warning(`${free}, which is near the reserve.`, remedy) : ok(`${free}.`);
}
