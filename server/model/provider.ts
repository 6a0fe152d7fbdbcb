// The OpenID Connect provider that people may sign in through, as the server's environment names it.
import { invalid } from './errors';

export interface ProviderSettings {
  issuer: URL;
  clientId: string;
  /** Absent for a public client. */
  clientSecret?: string;
  /** On the button. */
  name: string;
  /** The domains whose addresses get an account without an invitation. `*` stands for all. */
  signUp: string[];
}

/** Why a sign-in failed. Only the key travels in the address, so nobody can put words of theirs on our page. */
export const SIGN_IN_PROBLEMS = {
  expired: 'The sign-in took too long, or began in another browser. Try again.',
  declined: 'The provider did not sign you in.',
  failed: "The provider could not be reached, or its answer was not valid. The server's log has the details.",
  unverified: 'The provider has not verified your email address. Verify it there, or ask an admin for a password.',
  unknown: 'There is no account for your email address. Ask an admin for an invitation.',
  taken: 'The account with your email address belongs to another identity at the provider. Ask an admin.',
  disabled: 'This account is disabled.',
} as const;
export type SignInProblem = keyof typeof SIGN_IN_PROBLEMS;

export const SIGN_IN_PATH = '/api/oidc/sign-in';

const PREFIX = 'GRIDBROKER_OIDC_';

/** Undefined when none of the variables is set. */
export function providerSettings(env: Record<string, string | undefined>): ProviderSettings | undefined {
  const [issuer, clientId, clientSecret, name, domains] = [
    'ISSUER',
    'CLIENT_ID',
    'CLIENT_SECRET',
    'NAME',
    'SIGN_UP',
  ].map((key) => env[PREFIX + key]?.trim() || undefined);
  if (!(issuer ?? clientId ?? clientSecret ?? name ?? domains)) return undefined;

  const isSafe = /^(https:\/\/|http:\/\/(localhost|127\.0\.0\.1|\[::1\])(:\d+)?(\/|$))/i.test(issuer ?? '');
  if (!issuer || !isSafe || !URL.canParse(issuer)) {
    throw invalid(`${PREFIX}ISSUER`, 'must be an https address, such as https://login.example.org');
  }
  if (!clientId) throw invalid(`${PREFIX}CLIENT_ID`, 'is not set');
  const signUp =
    domains
      ?.toLowerCase()
      .match(/[^\s,]+/g)
      ?.map((domain) => domain.replace(/^@/, '')) ?? [];
  const odd = signUp.find((domain) => !/^(\*|[\w-]+(\.[\w-]+)+)$/.test(domain));
  if (odd !== undefined) throw invalid(`${PREFIX}SIGN_UP`, `"${odd}" is not a domain such as example.org, or *`);
  const url = new URL(issuer);
  return { issuer: url, clientId, clientSecret, name: name ?? url.hostname, signUp };
}

/** Where to go after a sign-in: back to the page that asked for it, but never to another site. */
export const pageAfterSignIn = (origin: string, next: string | null | undefined): string =>
  new URL(origin + (next?.startsWith('/') ? next : '/')).href;
