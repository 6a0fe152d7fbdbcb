import { createHmac } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { prismaAdapter } from 'better-auth/adapters/prisma';
import { createAuthEndpoint, isAPIError } from 'better-auth/api';
import { parseCookies, setSessionCookie } from 'better-auth/cookies';
import { betterAuth } from 'better-auth/minimal';
import pLimit from 'p-limit';
import { z } from 'zod';
import { SHORTEST_PASSWORD } from '../../model/views';
import type { Database } from '../../store/database';
import { hasAccount } from '../../store/users';
import { hashOf } from './secrets';

export const LONGEST_PASSWORD = 128;
const SESSION_SECONDS = 30 * 86_400;
const KNOWN_SECONDS = 365 * 86_400;
/** Hashing shares Node's four threads with the reading of files. */
const CHECKS_AT_ONCE = 2;

export interface SessionOptions {
  db: Database;
  provider: 'sqlite' | 'postgresql';
  key: string;
  /** Whether browsers reach the server by https alone. */
  secure: boolean;
}

/** Passwords and session cookies. better-auth's own HTTP routes are not served, so nobody can sign up. */
export interface Sessions {
  userIdOf(headers: Headers): Promise<string | undefined>;
  /** Undefined when the address or the password is wrong. */
  signIn(email: string, password: string): Promise<{ userId: string; cookies: string[] } | undefined>;
  /** Whether this browser has given the address's password before. */
  knows(headers: Headers, email: string): boolean;
  /** For someone whom the provider has vouched for. Returns the cookies. */
  start(userId: string): Promise<string[]>;
  /** Returns the cookies that clear the browser's. */
  signOut(headers: Headers): Promise<string[]>;
  hashPassword(password: string): Promise<string>;
}

const startSession = createAuthEndpoint.serverOnly(
  { method: 'POST', body: z.object({ userId: z.string() }) },
  async (call) => {
    const { internalAdapter: store } = call.context;
    const user = await store.findUserById(call.body.userId);
    if (!user) throw new Error(`There is no user ${call.body.userId}.`);
    await setSessionCookie(call, { user, session: await store.createSession(user.id) });
  },
);

export function openSessions({ db, provider, key, secure }: SessionOptions): Sessions {
  // Cookies ignore ports, so two servers on one host need different names.
  const cookiePrefix = `gridbroker-${hashOf(key).slice(0, 8)}`;
  const knownName = `${cookiePrefix}.known`;
  const proofFor = (email: string): string => createHmac('sha256', key).update(`known ${email}`).digest('hex');
  const knownCookie = (email: string): string =>
    `${knownName}=${proofFor(email)}; Path=/api; Max-Age=${KNOWN_SECONDS}; HttpOnly; SameSite=Strict${secure ? '; Secure' : ''}`;
  const auth = betterAuth({
    secret: key,
    // Only redirects use it, and there are none.
    baseURL: 'http://localhost',
    database: prismaAdapter(db, { provider }),
    emailAndPassword: {
      enabled: true,
      disableSignUp: true,
      minPasswordLength: SHORTEST_PASSWORD,
      maxPasswordLength: LONGEST_PASSWORD,
    },
    session: { expiresIn: SESSION_SECONDS, disableSessionRefresh: true },
    advanced: { cookiePrefix, useSecureCookies: secure },
    plugins: [{ id: 'start-session', endpoints: { startSession } }],
    telemetry: { enabled: false },
    logger: { level: 'error' },
  });
  const inTurn = pLimit(CHECKS_AT_ONCE);
  let checkMilliseconds = 100;
  const check: Sessions['signIn'] = async (email, password) => {
    const startedAt = performance.now();
    try {
      const { headers, response } = await auth.api.signInEmail({ body: { email, password }, returnHeaders: true });
      return { userId: response.user.id, cookies: [...headers.getSetCookie(), knownCookie(email)] };
    } catch (error) {
      if (isAPIError(error) && error.statusCode < 500) return undefined;
      throw error;
    } finally {
      checkMilliseconds = performance.now() - startedAt;
    }
  };
  return {
    async userIdOf(headers) {
      try {
        return (await auth.api.getSession({ headers }))?.user.id;
      } catch (error) {
        // Only the cause tells that the database is away.
        throw (isAPIError(error) && error.cause) || error;
      }
    },
    async signIn(email, password) {
      if (await hasAccount(db, email)) return inTurn(check, email, password);
      // A made-up address takes as long as a real one, but uses nothing that others need to sign in.
      return sleep(checkMilliseconds, undefined);
    },
    knows: (headers, email) =>
      hashOf(parseCookies(headers.get('cookie') ?? '').get(knownName) ?? '') === hashOf(proofFor(email)),
    start: async (userId) =>
      (await auth.api.startSession({ body: { userId }, returnHeaders: true })).headers.getSetCookie(),
    signOut: async (headers) => (await auth.api.signOut({ headers, returnHeaders: true })).headers.getSetCookie(),
    hashPassword: async (password) => (await auth.$context).password.hash(password),
  };
}
