import { afterAll, beforeAll, expect, test } from 'vitest';
import { type Person, startWithProvider } from '../support/provider';
import { cli, scratch } from '../support/server';

let site: Awaited<ReturnType<typeof startWithProvider>>;
beforeAll(async () => {
  site = await startWithProvider({ GRIDBROKER_OIDC_SIGN_UP: '@Open.example' });
});
afterAll(() => site.stopProvider());

/** Keeps cookies, and follows redirects until one leads to `goal`. */
function browser() {
  const jar = new Map<string, string>();
  async function get(url: string): Promise<Response> {
    const cookie = [...jar].map((pair) => pair.join('=')).join('; ');
    const response = await fetch(url, { redirect: 'manual', headers: { cookie } });
    for (const line of response.headers.getSetCookie()) jar.set(...(line.split(/[=;]/, 2) as [string, string]));
    return response;
  }
  async function go(url: string, goal = /^http:\/\/localhost:\d+\/(?!api)/): Promise<string> {
    if (goal.test(url)) return url;
    const response = await get(url);
    expect(response.status, await response.text()).toBe(303);
    return go(new URL(response.headers.get('location')!, url).href, goal);
  }
  return { go, me: async () => (await get(`${site.url}/api/v1/accounts/me`)).json() };
}

/** The user who is signed in afterwards, or the problem. */
async function signIn(person?: Person) {
  site.desk.person = person && { email_verified: true, ...person };
  const { go, me } = browser();
  const problem = new URL(await go(`${site.url}/api/oidc/sign-in`)).searchParams.get('problem');
  const user = await me();
  expect(user === null).toBe(problem !== null);
  return problem ?? user;
}

test('only a verified address finds an account, and from then on only the same identity does', async () => {
  const [unclaimed] = await site.server.api.users.list.query();
  expect(await signIn({ sub: 'early', email: unclaimed!.email })).toBe('unknown');
  const { id, email } = await site.server.addUser('Kim');
  expect(await signIn({ sub: 'other', email, email_verified: false })).toBe('unverified');
  expect(await signIn({ sub: 'other', email, email_verified: undefined })).toBe('unverified');
  expect(await signIn({ sub: 'other', email: email.replace('k', '\u212A') })).toBe('unverified');
  expect(await signIn({ sub: 'kim', email: email.toUpperCase() })).toMatchObject({ id });
  expect(await signIn({ sub: 'heir', email })).toBe('taken');
  expect(await signIn({ sub: 'kim', email: 'renamed@example.org' })).toMatchObject({ id, email });
  await site.server.api.users.update.mutate({ id, disabled: true });
  expect(await signIn({ sub: 'kim', email })).toBe('disabled');
});

test('a newcomer needs an invitation, or an address in a domain that the admin has opened', async () => {
  const grace = { sub: 'grace', email: 'grace@example.org', name: 'Grace' };
  expect(await signIn(grace)).toBe('unknown');
  await site.server.api.users.invite.mutate({ email: grace.email, role: 'operator' });
  expect(await signIn({ ...grace, email_verified: false })).toBe('unverified');
  expect(await signIn(grace)).toMatchObject({ name: 'Grace', role: 'operator' });
  expect(await site.server.api.users.invitations.query()).toEqual([]);
  expect(await signIn({ sub: 'near', email: 'near@notopen.example' })).toBe('unknown');
  expect(await signIn({ sub: 'lin', email: 'lin@open.example' })).toMatchObject({ role: 'user' });
  expect(await signIn()).toBe('declined');
});

test('an answer works only in the browser that asked, and leads only to our own pages', async () => {
  site.desk.person = { sub: 'mei', email: 'mei@open.example', email_verified: true };
  const [own, other] = [browser(), browser()];
  const answer = await own.go(`${site.url}/api/oidc/sign-in?next=@localhost:1/`, /\/api\/oidc\/callback\?/);
  await other.go(`${site.url}/api/oidc/sign-in`, /\/auth\?/);
  expect(await other.go(answer)).toContain('problem=expired');
  expect(await other.me()).toBeNull();
  expect(await own.go(answer)).toBe(`${site.url}/`);
  expect(await own.me()).toMatchObject({ email: 'mei@open.example' });

  const garbled = await other.go(`${site.url}/api/oidc/sign-in`, /\/api\/oidc\/callback\?/);
  expect(await other.go(garbled.replace('code=', 'code=x'))).toContain('problem=failed');
  expect(await other.me()).toBeNull();
});

test('the server does not start with a provider that is half set up', async () => {
  const env = { GRIDBROKER_OIDC_CLIENT_ID: 'grid' };
  expect(await cli(['serve', '--port', '0', '--data', scratch()], { env })).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('GRIDBROKER_OIDC_ISSUER: must be an https address'),
  });
});
