// What only a real connection shows.
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { readdirSync, rmSync, truncateSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { afterAll, expect, test, vi } from 'vitest';
import { FileStore } from '../../server/store/file-store';
import { download, run } from '../support/jobs';
import { startServer } from '../support/server';

const server = await startServer();
afterAll(() => server.stop());

function post(path: string, headers = {}) {
  const all = { authorization: `Bearer ${server.token}`, 'content-type': 'application/json', ...headers };
  return request(server.url + path, { method: 'POST', headers: all, agent: false }).on('error', () => {});
}

test.each([
  ['declared', { 'content-length': 3e7 }],
  ['not declared', {}],
])('a call that is too large is refused with the limit, when its size is %s', async (_, headers) => {
  const call = post('/api/v1/jobs', { ...headers, connection: 'keep-alive' });
  call.write(Buffer.alloc(3e7, ' '));
  const [[response]] = await Promise.all([once(call, 'response'), once(call.end(), 'finish')]);
  expect([response.statusCode, await json(response)]).toMatchObject([413, { message: expect.stringContaining('8') }]);
  call.destroy();
});

test('an upload that is broken off leaves no file and no error', async () => {
  const files = () =>
    readdirSync(join(server.data, 'files'), { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const call = post('/api/uploads', { 'content-length': 1e7 });
  call.write(Buffer.alloc(1e6));
  await vi.waitFor(() => expect(files()).toHaveLength(1), 60_000);
  call.destroy();
  await expect.poll(files).toEqual([]);
  expect((await fetch(`${server.url}/healthz`, { method: 'HEAD' })).status).toBe(200);
  expect(server.log()).not.toContain('error');
});

test('a client cannot name its own address to get more tries at a password', async () => {
  const body = JSON.stringify({ email: 'nobody@example.org', password: 'not the password' });
  const tries = Array.from({ length: 30 }, (_, at) =>
    fetch(`${server.url}/api/v1/accounts/sign-in`, {
      method: 'POST',
      body,
      headers: { 'x-client-address': `192.0.2.${at}` },
    }),
  );
  expect(new Set((await Promise.all(tries)).map(({ status }) => status))).toEqual(new Set([401, 429]));
});

test('a request that offers HTTP/2 is answered, also once a page has been served', async () => {
  await (await fetch(`${server.url}/sign-in`)).text();
  const call = request(`${server.url}/readyz`, { headers: { connection: 'upgrade', upgrade: 'h2c' }, agent: false });
  const [response] = await once(call.end(), 'response');
  expect(await json(response)).toMatchObject({ database: 'ok' });
});

test.each([
  [501, { method: 'TRACE', path: '/api/trpc/jobs.counts' }],
  [501, { method: 'TRACE', path: '/sign-in' }],
  [400, { method: 'OPTIONS', path: '*' }],
  [400, { path: '/v1/service-info', headers: { host: 'localhost:99999' } }],
  [400, { path: '/api/v1/jobs', headers: { host: 'local host' } }],
  [200, { path: `${server.url}/readyz` }],
  [401, { path: `${server.url}/api/v1/jobs?limit=1` }],
])('an unusual request gets %i and logs no error: %j', async (status, options) => {
  const logged = server.log().length;
  const [response] = await once(request(server.url, { ...options, agent: false }).end(), 'response');
  expect([response.statusCode, await json(response)]).toEqual([status, expect.any(Object)]);
  expect(server.log().slice(logged)).not.toContain('error');
});

test('the download of a stored file that is cut short or missing fails, and the log names the missing one', async () => {
  const content = '0'.repeat(100_000);
  const { id } = await run(server, { script: `printf %0${content.length}d 0 > zeros`, outputs: ['zeros'] });
  const output = () => download(server, `/api/jobs/${id}/output?path=zeros`);
  expect(await output()).toBe(content);
  const stored = new FileStore(server.data).pathOf(createHash('sha256').update(content).digest('hex'));
  truncateSync(stored, 10);
  await expect(output()).rejects.toThrow();
  rmSync(stored);
  await expect(output()).rejects.toThrow();
  await vi.waitFor(() => expect(server.log()).toContain(stored), 60_000);
});
