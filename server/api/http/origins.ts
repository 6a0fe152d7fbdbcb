// Keeps other web sites from acting through a user's browser.
import { isIP } from 'node:net';
import { hostname } from 'node:os';
import { bearerToken } from '../auth/authenticate';
import { forbidden } from '../errors';

/** A browser never adds a bearer token by itself, so a request that has one needs no check. */
export function checkOrigin({ headers, method }: Request, origins: URL[]): void {
  if (bearerToken(headers) !== undefined) return;
  const host = headers.get('host')?.toLowerCase() ?? '';
  const name = host.replace(/:\d+$/, '');
  if (!isOwnName(name) && !origins.some((origin) => origin.hostname === name)) {
    throw forbidden(`This server does not answer to the name "${name}". Add its address to GRIDBROKER_ORIGIN.`);
  }
  const origin = headers.get('origin');
  const ours = [`http://${host}`, `https://${host}`, ...origins.map((url) => url.origin)];
  const foreign = origin
    ? !ours.includes(origin)
    : method !== 'GET' && (headers.get('sec-fetch-site') ?? 'same-origin') !== 'same-origin';
  if (foreign) throw forbidden('The request came from another site. If that is ours, add it to GRIDBROKER_ORIGIN.');
}

/** Names that a stranger's DNS cannot point at this server. */
function isOwnName(name: string): boolean {
  return name === 'localhost' || name === hostname().toLowerCase() || isIP(name.replace(/^\[(.*)\]$/, '$1')) > 0;
}
