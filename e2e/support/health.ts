import { execFileSync } from 'node:child_process';
import type { Health } from '../../server/api/http/health';
import type { TestServer } from './server';

export async function healthOf({ url }: TestServer, path = 'healthz'): Promise<Health & { status: number }> {
  const response = await fetch(`${url}/${path}`);
  return { ...(await response.json()), status: response.status };
}

export const enginePid = ({ pid }: TestServer): number =>
  Number(execFileSync('pgrep', ['-P', String(pid), '-f', 'engine.js'], { encoding: 'utf8' }));

/** Words that run a program under this host name. They need root. */
export const onHost = (name: string): string[] => [
  'unshare',
  '--uts',
  'sh',
  '-c',
  `hostname ${name} && exec "$@"`,
  'sh',
];
