/** The web server sets this header on every request, over any that the client sent. */
export const CLIENT_ADDRESS = 'x-client-address';

/** Only a proxy on this machine is believed, and only in the entry of X-Forwarded-For that it added itself. */
export function clientAddress(peer = '', forwardedFor = ''): string {
  const isLocal = /^((::ffff:)?127\.|::1$)/.test(peer);
  return (isLocal && forwardedFor.split(',').at(-1)?.trim()) || peer;
}
