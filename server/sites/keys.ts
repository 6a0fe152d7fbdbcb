// The keys that we make for logins, and those that hosts present.
import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { link, mkdir, mkdtemp, rm } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import type { HostKey, ResourceConfig } from '../model/resource';
import { lastWords, outputOf, runProgram } from './shell/program';

function keyPath(dataDirectory: string, loginId: number): string {
  return resolve(dataDirectory, 'keys', `${loginId}`);
}

/** The path of the login's private key, which is made at the first call. */
export async function privateKeyFile(dataDirectory: string, loginId: number): Promise<string> {
  const path = keyPath(dataDirectory, loginId);
  if (existsSync(path)) return path;
  await mkdir(dirname(path), { recursive: true, mode: 0o700 });
  const scratch = await mkdtemp(`${path}.new-`);
  try {
    const made = await runProgram(['ssh-keygen', '-t', 'ed25519', '-N', '', '-C', 'gridbroker', '-f', 'key'], scratch);
    outputOf(made, 'cannot make a key');
    // Of two calls at once, the first wins: its key may already have been shown.
    await link(join(scratch, 'key'), path).catch((error: unknown) => {
      if (!existsSync(path)) throw error;
    });
  } finally {
    await rm(scratch, { recursive: true });
  }
  return path;
}

/** A line for authorized_keys. */
export async function publicKey(dataDirectory: string, loginId: number): Promise<string> {
  const path = await privateKeyFile(dataDirectory, loginId);
  return outputOf(await runProgram(['ssh-keygen', '-y', '-f', path]), 'cannot read the key').trim();
}

export async function removeKey(dataDirectory: string, loginId: number): Promise<void> {
  await rm(keyPath(dataDirectory, loginId), { force: true });
}

export async function scanHostKeys({ name, ssh }: ResourceConfig): Promise<HostKey[]> {
  if (!ssh) throw new Error(`${name} is not reached through ssh`);
  const { stdout, stderr } = await runProgram(['ssh-keyscan', '-T', '10', '-p', `${ssh.port ?? 22}`, '--', ssh.host]);
  const keys = [...stdout.matchAll(/^[^#\s]+ (\S+) (\S+)$/gm)].map(([line, type = '', key = '']) => {
    const digest = createHash('sha256').update(key, 'base64').digest('base64');
    return { type, fingerprint: `SHA256:${digest.replace(/=+$/, '')}`, line };
  });
  if (!keys.length) throw new Error(`${ssh.host} presented no host key: ${lastWords(stderr) || 'no answer'}`);
  return keys.sort((a, b) => a.type.localeCompare(b.type));
}
