// The two ends of a sign-in through the provider. Both answer with a redirect.
import { parseCookies } from 'better-auth/cookies';
import { pageAfterSignIn, SIGN_IN_PATH, type SignInProblem } from '../../model/provider';
import { userWithIdentity } from '../../store/identities';
import { activeUser } from '../../store/users';
import type { Provider } from '../auth/provider';
import { notFound } from '../errors';
import type { Services } from '../services';
import { wake } from '../wake';

const CALLBACK_PATH = '/api/oidc/callback';
export const OIDC_PATHS: string[] = [SIGN_IN_PATH, CALLBACK_PATH];

const PATIENCE_SECONDS = 600;

interface Visit extends Services {
  provider: Provider;
  headers: Headers;
  /** With the origin that the browser used. */
  url: URL;
}

export async function signInThroughProvider(services: Services, { headers }: Request, asked: URL): Promise<Response> {
  const { provider, origins } = services;
  if (!provider) throw notFound('This server has no OpenID Connect provider.');
  const host = headers.get('host') ?? '';
  // A proxy may call under another name than the browser did.
  const origin = (origins.find((one) => one.host === host) ?? origins[0])?.origin ?? `http://${host}`;
  const visit = { ...services, provider, headers, url: new URL(asked.pathname + asked.search, origin) };
  try {
    return await (asked.pathname === SIGN_IN_PATH ? leave(visit) : comeBack(visit));
  } catch (error) {
    // The error's other fields hold the provider's whole answer, with its tokens.
    console.error(`A sign-in through the provider failed: ${causesOf(error).join(': ')}`);
    return refuse(visit, 'failed');
  }
}

const causesOf = (error: unknown): string[] =>
  error instanceof Error
    ? [error.message, ...('error' in error ? [`${error.error}`] : []), ...causesOf(error.cause)]
    : [];

async function leave({ provider, url }: Visit): Promise<Response> {
  const { url: target, secrets } = await provider.begin(url.origin + CALLBACK_PATH);
  const kept = new URLSearchParams({ ...secrets, next: url.searchParams.get('next') ?? '' });
  return redirect(target.href, [cookie(url, Buffer.from(`${kept}`).toString('base64url'), PATIENCE_SECONDS)]);
}

async function comeBack(visit: Visit): Promise<Response> {
  const { db, engine, sessions, provider, headers, url } = visit;
  const kept = parseCookies(headers.get('cookie') ?? '').get(cookieName(url)) ?? '';
  const { state, nonce, verifier, next } = Object.fromEntries(
    new URLSearchParams(Buffer.from(kept, 'base64url').toString()),
  );
  if (!state || !nonce || !verifier || state !== url.searchParams.get('state')) return refuse(visit, 'expired');
  if (url.searchParams.get('error') === 'access_denied') return refuse(visit, 'declined');

  const identity = await provider.finish(url, { state, nonce, verifier });
  const found = await userWithIdentity(db, identity, provider.maySignUp(identity));
  if (found.problem) return refuse(visit, found.problem);
  if (!(await activeUser(db, found.userId))) return refuse(visit, 'disabled');
  await wake(engine);
  return redirect(pageAfterSignIn(url.origin, next), [...(await sessions.start(found.userId)), cookie(url, '', 0)]);
}

const refuse = ({ url }: Visit, problem: SignInProblem): Response =>
  redirect(`/sign-in?problem=${problem}`, [cookie(url, '', 0)]);

/** The prefix keeps another host of the domain from planting a sign-in of its own. */
const cookieName = ({ protocol }: URL): string => `${protocol === 'https:' ? '__Host-' : ''}gridbroker-oidc`;

const cookie = (url: URL, value: string, seconds: number): string =>
  `${cookieName(url)}=${value}; Path=/; Max-Age=${seconds}; HttpOnly; SameSite=Lax${url.protocol === 'https:' ? '; Secure' : ''}`;

function redirect(location: string, cookies: string[]): Response {
  const headers = new Headers({ location });
  for (const one of cookies) headers.append('set-cookie', one);
  return new Response(null, { status: 303, headers });
}
