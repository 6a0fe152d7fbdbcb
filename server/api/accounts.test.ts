import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import { bootstrap } from './bootstrap';
import { CLIENT_ADDRESS, clientAddress } from './http/client-address';
import { RATES } from './rate-limit';
import { type Client, type TestApi, testApi } from './testing';

const password = 'correct horse';
const tokenIn = (path?: string) => path!.split('#')[1]!;

let server: TestApi;

beforeEach(async () => {
  server = await testApi([new URL('https://grid.example.org')]);
});
afterEach(() => {
  vi.useRealTimers();
  return server.close();
});

async function invited(email: string) {
  const browser = server.client();
  const token = tokenIn((await server.admin.api.users.invite.mutate({ email })).path);
  const user = await browser.api.accounts.redeem.mutate({ token, password, name: 'Bob', email: 'other@example.org' });
  return { ...browser, ...user };
}

describe('the first start', () => {
  it('gives a token that works at once, and a link that claims the same account once', async () => {
    const { id } = (await server.admin.api.accounts.me.query())!;
    expect(await server.admin.api.resources.get.query({ name: 'local' })).toMatchObject({
      usable: true,
      logins: [{ sharing: 'admins', ownKey: false }],
    });
    const { api } = server.client();
    expect(await api.accounts.needsSetup.query()).toBe(true);

    const restarted = await bootstrap(server.db, server.directory);
    expect(restarted.adminToken).toBe(server.adminToken);
    await expect(api.accounts.link.mutate({ token: tokenIn(server.setupPath) })).rejects.toThrow('replaced');

    const claim = { token: tokenIn(restarted.setupPath), password, name: 'Ada', email: ' Ada@Example.org ' };
    await expect(api.accounts.redeem.mutate({ ...claim, email: 'ada' })).rejects.toThrow('email: is not an email');
    await expect(api.accounts.redeem.mutate({ ...claim, password: 'short' })).rejects.toThrow('at least 10');
    const race = await Promise.allSettled([api.accounts.redeem.mutate(claim), api.accounts.redeem.mutate(claim)]);
    expect(race.map(({ status }) => status).sort()).toEqual(['fulfilled', 'rejected']);
    expect(await api.accounts.me.query()).toEqual({
      id,
      name: 'Ada',
      email: 'ada@example.org',
      role: 'admin',
      submits: true,
    });
    expect(await api.accounts.needsSetup.query()).toBe(false);

    await server.admin.api.resources.remove.mutate({ name: 'local' });
    expect(await bootstrap(server.db, server.directory)).toEqual({ adminToken: server.adminToken });
    expect(await api.resources.list.query()).toEqual([]);
  });
});

describe('an account', () => {
  it('comes from an invitation, and signs out and in', async () => {
    const bob = await invited('bob@example.org');
    expect(bob).toMatchObject({ email: 'bob@example.org', role: 'user' });
    await expect(invited('BOB@example.org')).rejects.toThrow('already has an account');
    await bob.api.accounts.signOut.mutate();
    expect(await bob.api.accounts.me.query()).toBeNull();
    await expect(bob.api.accounts.signIn.mutate({ email: bob.email, password: 'wrong' })).rejects.toThrow('Wrong');
    await bob.api.accounts.signIn.mutate({ email: 'Bob@example.org', password });
    expect(await bob.api.accounts.me.query()).toMatchObject({ id: bob.id });
  });

  it('is signed out elsewhere by a new password or a reset', async () => {
    const bob = await invited('bob@example.org');
    const phone = server.client().api.accounts;
    await phone.signIn.mutate({ email: bob.email, password });
    await bob.api.accounts.changePassword.mutate({ current: password, password: 'battery staple' });
    expect([await bob.api.accounts.me.query(), await phone.me.query()]).toEqual([expect.any(Object), null]);

    const token = tokenIn((await server.admin.api.users.resetLink.mutate({ id: bob.id })).path);
    expect(await phone.link.mutate({ token })).toEqual({ kind: 'reset', email: bob.email });
    expect(await phone.redeem.mutate({ token, password, email: 'x@example.org' })).toMatchObject({ email: bob.email });
    expect(await bob.api.accounts.me.query()).toBeNull();
  });

  it('loses its sessions and cannot sign in once disabled', async () => {
    const bob = await invited('bob@example.org');
    await server.admin.api.users.update.mutate({ id: bob.id, disabled: true });
    expect(await bob.api.accounts.me.query()).toBeNull();
    await expect(bob.api.accounts.signIn.mutate({ email: bob.email, password })).rejects.toThrow('disabled');
  });

  it('cannot be the last admin to go', async () => {
    const { id } = (await server.admin.api.accounts.me.query())!;
    for (const change of [{ role: 'user' as const }, { disabled: true }]) {
      await expect(server.admin.api.users.update.mutate({ id, ...change })).rejects.toThrow('at least one admin');
    }
  });

  it('stays open to users while strangers try made-up addresses', async () => {
    const bob = await invited('bob@example.org');
    const signIn = (email: string) => bob.api.accounts.signIn.mutate({ email, password });
    const tries = await Promise.allSettled(Array.from({ length: 310 }, (_, n) => signIn(`nobody${n}@example.org`)));
    expect(new Set(tries.map(({ reason }) => reason.message))).toEqual(new Set(['Wrong email address or password.']));
    await expect(signIn(bob.email)).resolves.toMatchObject({ id: bob.id });
  });

  it("takes only a few guesses a minute, and a stranger's do not shut its owner out", async () => {
    vi.useFakeTimers({ toFake: ['Date'] });
    const bob = await invited('bob@example.org');
    const mallory = await invited('mallory@example.org');
    await bob.api.accounts.signOut.mutate();
    const signIn = async (address: string, browser: Client = server.client()) => {
      const init = { method: 'POST', body: JSON.stringify({ email: bob.email, password }) };
      return (await browser.fetch('/api/v1/accounts/sign-in', { ...init, headers: { [CLIENT_ADDRESS]: address } }))
        .status;
    };
    const { signIn: check } = server.sessions;
    async function guess(count: number, addressOf: (n: number) => string, browser: Client = mallory) {
      server.sessions.signIn = async () => undefined;
      const statuses = [];
      for (let n = 0; n < count; n++) statuses.push(await signIn(addressOf(n), browser));
      server.sessions.signIn = check;
      return statuses.filter((status) => status !== 429).length;
    }

    expect(await guess(100, () => 'afar')).toBe(RATES.passwordTries);
    expect([await signIn('afar'), await signIn('home')]).toEqual([429, 200]);
    expect(await guess(100, (n) => `afar ${n}`)).toBe(RATES.strangersTries - RATES.passwordTries - 1);
    expect([await signIn('home'), await signIn('afar', bob)]).toEqual([429, 200]);
    await bob.api.accounts.changePassword.mutate({ current: password, password });
    expect(await guess(100, (n) => `home ${n}`, bob)).toBe(RATES.passwordTries - 1);
    vi.advanceTimersByTime(60_000);
    expect(await signIn('afar')).toBe(200);
  });

  it('is told where a try came from by a proxy on this machine alone', () => {
    const peers = ['127.0.0.1', '::ffff:127.0.0.1', '::1', '192.0.2.7', '::12'];
    const addresses = peers.map((peer) => clientAddress(peer, 'forged, 192.0.2.1'));
    expect(addresses).toEqual(['192.0.2.1', '192.0.2.1', '192.0.2.1', '192.0.2.7', '::12']);
    expect(clientAddress('::1')).toBe('::1');
  });
});

describe('links and tokens', () => {
  it('stop working when revoked or expired', async () => {
    vi.useFakeTimers({ toFake: ['Date'] });
    const { api } = server.admin;
    const me = (token: string) => server.client(token).api.accounts.me.query();
    const brief = await api.tokens.create.mutate({ name: 'brief', days: 1 });
    const lasting = await api.tokens.create.mutate({ name: 'lasting' });
    const token = tokenIn((await api.users.invite.mutate({ email: 'bob@example.org' })).path);
    expect(await me(brief.token)).not.toBeNull();
    expect(JSON.stringify(await server.db.apiToken.findMany())).not.toContain(brief.token);

    vi.advanceTimersByTime(8 * 86_400_000);
    expect(await me(brief.token)).toBeNull();
    await expect(api.accounts.link.mutate({ token })).rejects.toThrow('expired');
    const bob = await server.addUser('bob');
    await expect(bob.api.tokens.revoke.mutate({ id: lasting.id })).rejects.toThrow('no token');
    expect(await me(lasting.token)).not.toBeNull();
    await api.tokens.revoke.mutate({ id: lasting.id });
    expect(await me(lasting.token)).toBeNull();
  });
});

describe('a browser', () => {
  it('acts only from our own pages, under our own names', async () => {
    const bob = await invited('bob@example.org');
    const status = async (headers: Record<string, string>) => {
      const init = {
        method: 'POST',
        body: '{"name":"B"}',
        headers: { 'content-type': 'application/json', ...headers },
      };
      return (await bob.fetch('/api/trpc/accounts.rename', init)).status;
    };
    expect(await status({ origin: 'http://localhost:7470' })).toBe(200);
    expect(await status({ host: '[::1]:7470', origin: 'http://[::1]:7470' })).toBe(200);
    expect(await status({ host: 'grid.example.org', origin: 'https://grid.example.org' })).toBe(200);
    expect(await status({ origin: 'https://grid.example.org' })).toBe(200);

    expect(await status({ origin: 'http://localhost:8888' })).toBe(403);
    expect(await status({ origin: 'null' })).toBe(403);
    expect(await status({ 'sec-fetch-site': 'cross-site' })).toBe(403);
    expect(await status({ host: 'rebound.example:7470', origin: 'http://rebound.example:7470' })).toBe(403);
    expect(await status({ origin: 'http://other.example', authorization: 'Bearer wrong' })).toBe(401);
    expect((await bob.fetch('/api/trpc/accounts.rename?input={"name":"B"}')).status).toBe(405);
  });

  it('gets a cookie that scripts and other sites cannot use', async () => {
    const { email, fetch } = await invited('bob@example.org');
    const { headers } = await fetch('/api/trpc/accounts.signIn', {
      method: 'POST',
      body: JSON.stringify({ email, password }),
      headers: { 'content-type': 'application/json' },
    });
    expect(headers.getSetCookie()[0]!.split('; ')).toEqual(
      expect.arrayContaining(['HttpOnly', 'Secure', 'SameSite=Lax']),
    );
  });
});
