import { afterAll, beforeAll, expect, test } from 'vitest';
import { pathFields, procedureRoutes } from './rest/routes';
import { appRouter } from './router';
import { type Client, type TestApi, testApi } from './testing';

let server: TestApi;
let ada: Client;
beforeAll(async () => {
  server = await testApi();
  ada = await server.addUser('Ada');
});
afterAll(() => server.close());

async function call(client: Client, line: string, body?: unknown, headers = {}) {
  const [method, path] = line.split(' ');
  const text = typeof body === 'string' ? body : JSON.stringify(body);
  const response = await client.fetch(`/api/v1${path}`, { method, body: text, headers });
  return { status: response.status, headers: response.headers, body: await response.json().catch(() => undefined) };
}

const job = { script: 'true' };

test('every query and mutation has a route, which refuses strangers as the procedure does', async () => {
  const routes = procedureRoutes();
  const procedures = Object.entries(appRouter._def.procedures).filter(([, { _def }]) => _def.type !== 'subscription');
  expect(new Set(routes.map(({ name }) => name))).toEqual(new Set(procedures.map(([name]) => name)));
  for (const route of routes) {
    const path = pathFields(route).reduce((text, name) => text.replace(`{${name}}`, '1'), route.path);
    const direct = await server.client().fetch(`/api/trpc/${route.name}`, {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: '{}',
    });
    const { status } = await call(server.client(), `${route.method} ${path}`);
    expect(status === 204 ? 200 : status, route.name).toBe(direct.status);
  }
});

test('an idempotency key gives the first submission back, for its own user and the same work', async () => {
  const submit = (client: Client, body: object, key: string) =>
    call(client, 'POST /jobs', body, { 'idempotency-key': key });
  const [first, again] = await Promise.all([submit(ada, { job }, 'k'), submit(ada, { job }, '"k"')]);
  expect(first.status).toBe(201);
  expect(again.body.id).toBe(first.body.id);
  expect((await submit(server.admin, { job }, 'k')).body.id).not.toBe(first.body.id);
  expect((await submit(ada, { job: { script: 'false' } }, 'k')).status).toBe(409);
  expect((await submit(ada, { job, idempotencyKey: 'other' }, 'k')).body.message).toContain('given twice');
});

test('paths, query strings and bodies become the input', async () => {
  const { id } = (await call(ada, 'POST /jobs', { job: { ...job, name: '2027' } })).body;
  const listed = await call(ada, 'GET /jobs?states=queued,held&states=running&mine=True&limit=1&search=2027');
  expect(listed.body.rows).toMatchObject([{ id }]);
  expect((await call(ada, `GET /jobs/${id}/`)).body.definition.file.name).toBe('2027');
  expect((await call(ada, 'GET /jobs/counts')).body.queued).toBeGreaterThan(0);
  expect((await call(ada, `POST /jobs/${id}/hold`)).body.count).toBe(1);
  expect((await call(ada, 'POST /jobs/cancel', `\uFEFF{"ids": ["${id}"]}\r\n`)).body.count).toBe(1);
  const token = await call(ada, 'POST /tokens', { name: 'brief' });
  expect((await call(ada, `DELETE /tokens/${token.body.id}`)).status).toBe(204);
  expect((await call(server.client(token.body.token), 'GET /jobs')).status).toBe(401);
});

test('a failure has its status and names its cause', async () => {
  const { id } = (await call(server.admin, 'POST /jobs', { job })).body;
  const failures: [string, unknown, number, string][] = [
    ['POST /jobs', { job: { ...job, memory: 8 } }, 400, 'memory'],
    ['POST /jobs', '{"job":', 400, 'not JSON'],
    ['POST /jobs', '[]', 400, 'JSON object'],
    ['POST /jobs', `"${'x'.repeat(9 << 20)}"`, 413, 'larger'],
    ['GET /jobs?limit=many', undefined, 400, 'limit'],
    ['GET /jobs?state=queued', undefined, 400, 'did you mean "states"'],
    ['GET /jobs/%zz', undefined, 400, 'escape'],
    ['GET /jobs/999', undefined, 404, 'no job 999'],
    ['GET /nothing', undefined, 404, 'openapi.json'],
    [`GET /jobs/${id}/logs`, undefined, 403, 'another user'],
    [`GET /jobs/${id}/outputs/a/b`, undefined, 403, 'another user'],
    [`POST /jobs/${id}/cancel`, undefined, 403, 'another user'],
    ['DELETE /resources/local', undefined, 403, 'admin'],
    [`GET /jobs/${id}/cancel`, undefined, 405, 'POST'],
  ];
  for (const [line, body, status, words] of failures) {
    expect(await call(ada, line, body), line).toMatchObject({
      status,
      body: { message: expect.stringContaining(words) },
    });
  }
  expect((await call(ada, 'PUT /jobs')).headers.get('allow')).toBe('POST, GET');
  const foreign = await call(server.client(), 'POST /accounts/sign-out', {}, { origin: 'https://other.example' });
  expect(foreign.status).toBe(403);
});
