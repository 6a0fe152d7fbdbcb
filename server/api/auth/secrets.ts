import { createHash, randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { readOrCreate } from '../../store/private-file';

export interface Secrets {
  /** Signs session cookies. */
  sessionKey: string;
  /** Acts as the first admin. Whoever can read it can read the database too. */
  adminToken: string;
}

export function newToken(prefix = ''): string {
  return prefix + randomBytes(32).toString('base64url');
}

/** Tokens are random and long, so a fast hash is enough to store them. */
export function hashOf(token: string): string {
  return createHash('sha256').update(token).digest('hex');
}

const fileIn = (dataDirectory: string): string => join(dataDirectory, 'secrets.json');

export function readSecrets(dataDirectory: string): Secrets {
  return JSON.parse(readFileSync(fileIn(dataDirectory), 'utf8'));
}

/** Makes them at the first start. */
export function ensureSecrets(dataDirectory: string): Secrets {
  const make = (): string => JSON.stringify({ sessionKey: newToken(), adminToken: newToken('gb_') } satisfies Secrets);
  return JSON.parse(readOrCreate(fileIn(dataDirectory), make));
}
