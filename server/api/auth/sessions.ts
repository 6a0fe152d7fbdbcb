import { prismaAdapter } from 'better-auth/adapters/prisma';
import { isAPIError } from 'better-auth/api';
import { betterAuth } from 'better-auth/minimal';
import { SHORTEST_PASSWORD } from '../../model/views';
import type { Database } from '../../store/database';
import { hashOf } from './secrets';

export const LONGEST_PASSWORD = 128;
const SESSION_SECONDS = 30 * 86_400;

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
  /** Returns the cookies that clear the browser's. */
  signOut(headers: Headers): Promise<string[]>;
  hashPassword(password: string): Promise<string>;
}

export function openSessions({ db, provider, key, secure }: SessionOptions): Sessions {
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
    // Cookies ignore ports, so two servers on one host need different names.
    advanced: { cookiePrefix: `gridbroker-${hashOf(key).slice(0, 8)}`, useSecureCookies: secure },
    telemetry: { enabled: false },
    logger: { level: 'error' },
  });
  return {
    userIdOf: async (headers) => (await auth.api.getSession({ headers }))?.user.id,
    async signIn(email, password) {
      try {
        const { headers, response } = await auth.api.signInEmail({ body: { email, password }, returnHeaders: true });
        return { userId: response.user.id, cookies: headers.getSetCookie() };
      } catch (error) {
        if (isAPIError(error) && error.statusCode < 500) return undefined;
        throw error;
      }
    },
    signOut: async (headers) => (await auth.api.signOut({ headers, returnHeaders: true })).headers.getSetCookie(),
    hashPassword: async (password) => (await auth.$context).password.hash(password),
  };
}
