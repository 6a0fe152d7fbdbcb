import { lastWords } from '../shell/program';
import { LoginError } from '../site';

/** Reads why ssh did not connect. Anything but a LoginError may pass by itself. */
export function failureOf(log: string, host: string, reliesOnKey: boolean): Error {
  const said = log.replaceAll('\r', '').trim();
  // The site's banner comes first, and may say anything.
  const verdict = said.split('\n').slice(-4).join('\n');
  if (/^Host key verification failed/m.test(verdict)) {
    const fingerprint = /SHA256:[\w+/]+/.exec(said)?.[0] ?? 'another';
    return new LoginError(
      'hostKey',
      /HAS CHANGED|REVOKED/.test(said)
        ? `the host key of ${host} has changed: it now presents ${fingerprint}. Someone may be intercepting the connection. An admin must check the new key with the site and confirm it`
        : `the host key of ${host} is not known: an admin must confirm it`,
    );
  }
  const methods = /: Permission denied \(([\w,@.-]*)\)/.exec(verdict)?.[1];
  if (methods && /password|keyboard-interactive/.test(methods)) {
    // A site that has accepted a key, and wants a second factor, no longer lists keys.
    return reliesOnKey && methods.includes('publickey')
      ? new LoginError(
          'refused',
          `${host} did not accept the key. Install it and reconnect, or sign in with a password`,
        )
      : new LoginError('needsLogin', `${host} asks for a password or a code: sign in to continue`);
  }
  if (methods !== undefined || /Too many authentication failures/i.test(verdict)) {
    return new LoginError(
      'refused',
      `${host} refused the login, which is not tried again until you reconnect: ${verdict}`,
    );
  }
  return new Error(`cannot connect to ${host}: ${lastWords(verdict) || 'no answer'}`);
}
