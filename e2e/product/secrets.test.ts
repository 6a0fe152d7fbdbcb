import { once } from 'node:events';
import { readFileSync, statSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { afterAll, expect, onTestFinished, test, vi } from 'vitest';
import { RATES } from '../../server/api/rate-limit';
import { startWithProvider } from '../support/provider';
import { cli, scratch } from '../support/server';
import { reaches } from './support';

/** Stands for a mail server and a database that hang up, so that their failures are logged. */
const rude = createServer((socket) => socket.destroy()).listen(0, '127.0.0.1');
await once(rude, 'listening');
afterAll(() => void rude.close());
const rudeHost = `127.0.0.1:${(rude.address() as AddressInfo).port}`;

test('no secret reaches a job, a page, a reply or the log, and private files are private', async () => {
  const database = join(scratch(), 'hush-database.db');
  const { server, url, stopProvider } = await startWithProvider({
    DATABASE_URL: `file:${database}`,
    GRIDBROKER_SMTP_URL: `smtp://${rudeHost}`,
    GRIDBROKER_SMTP_USER: 'grid',
    GRIDBROKER_SMTP_PASSWORD: 'hush-mail',
    GRIDBROKER_MAIL_FROM: 'grid@example.org',
    UNRELATED_KEY: 'hush-unrelated',
  });
  onTestFinished(() => server.stop().then(stopProvider));
  const ada = await server.addUser('Ada');
  const read = async (path: string) =>
    (await fetch(url + path, { headers: { authorization: `Bearer ${server.token}` } })).text();

  const { id } = await server.api.jobs.submit.mutate({ job: { script: 'env; tr "\\0" "\\n" </proc/$$/environ' } });
  await reaches(server, id, 'succeeded');
  const environment = await read(`/api/jobs/${id}/logs/stdout`);
  expect(environment).toMatch(/^PATH=/m);

  const signIn = (address: string, password: string, headers = {}) =>
    fetch(`${url}/api/v1/accounts/sign-in`, {
      method: 'POST',
      headers: { 'x-forwarded-for': address, ...headers },
      body: JSON.stringify({ email: ada.email, password }),
    }).then(({ status }) => status);
  let guesses = 0;
  // The count starts again each minute, which may end once meanwhile.
  while ((await signIn('192.0.2.1', 'hush-guess', { 'x-client-address': `${guesses}` })) === 401) guesses++;
  expect(guesses).toBeGreaterThanOrEqual(RATES.passwordTries);
  expect(guesses).toBeLessThanOrEqual(2 * RATES.passwordTries);
  expect(await signIn('192.0.2.2', ada.password)).toBe(200);

  const leaving = await fetch(`${url}/api/oidc/sign-in`, { redirect: 'manual' });
  const target = new URL(leaving.headers.get('location')!);
  const answer = new URLSearchParams({ code: 'hush-code', state: target.searchParams.get('state')!, iss: 'another' });
  const cookie = leaving.headers.getSetCookie()[0]!.split(';')[0]!;
  await fetch(`${url}/api/oidc/callback?${answer}`, { redirect: 'manual', headers: { cookie } });
  await vi.waitFor(() => expect(server.log()).toContain('through the provider failed'), 60_000);

  const paths = ['resources', 'logins', 'users', 'tokens', 'audit', 'config/export', `jobs/${id}/scripts?attempt=1`];
  const replies = await Promise.all(
    [...paths.map((path) => `/api/v1/${path}`), '/sign-in', '/settings', '/readyz'].map(read),
  );
  expect(replies.join()).not.toContain('There is no route');
  const kept = Object.values<string>(JSON.parse(readFileSync(join(server.data, 'secrets.json'), 'utf8')));
  const secrets = ['hush-', 'a secret', ada.password, ada.token, server.setupLink!.split('#')[1]!, ...kept];
  for (const text of [environment, target.href, server.log(), ...replies]) {
    for (const secret of secrets) expect(text).not.toContain(secret);
  }

  const backup = join(scratch(), 'backup.tar');
  expect(await server.cli(['backup', backup], { env: { DATABASE_URL: `file:${database}` } })).toMatchObject({
    status: 0,
  });
  const files = [join(server.data, 'secrets.json'), database, `${database}-wal`, backup];
  expect(files.filter((path) => statSync(path).mode & 0o077)).toEqual([]);
});

test.each([
  [`postgresql://grid:hush-1@${rudeHost}/grid`, 1],
  ['postgresql://grid:hush-2@127.0.0.1:port/grid', 1],
  ['mysql://grid:hush-3@', 2],
])('the password in %s is not repeated when the database cannot be used', async (DATABASE_URL, expected) => {
  const { status, stdout, stderr } = await cli(['serve', '--port', '0', '--data', scratch()], {
    env: { DATABASE_URL },
  });
  expect([status, stderr]).toEqual([expected, expect.stringMatching(/database/i)]);
  expect(stdout + stderr).not.toContain('hush-');
});
