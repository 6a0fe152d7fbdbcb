// Calls every route that is not a procedure's as each kind of caller. A new route fails here until it has a row.
import { globSync } from 'glob';
import { afterAll, expect, it } from 'vitest';
import { AGENT_PATH } from '../../model/agent';
import { validate } from '../../model/fields';
import { jobFile } from '../../model/job-file';
import { addSubmission } from '../../store/submissions';
import { hashOf } from '../auth/secrets';
import { AGENT_ROUTES } from '../http/agents';
import { handleRequest, JOB_ROUTES, USER_ROUTES } from '../http/handler';
import { OIDC_PATHS } from '../http/oidc';
import { HANDLERS } from '../paths';
import { FILE_ROUTES } from '../rest/files';
import { handleTes, TES_ROUTES } from '../tes/handler';
import { ALLOWED, allowedToChange, CALLERS, type Caller, mayLearnSecret, SECRET, scene } from './testing';

const { anyone, users, ownerAndAdmins, agent } = ALLOWED;
const submitters = allowedToChange('users', true);
const task = { name: SECRET, executors: [{ image: 'debian:12', command: [SECRET] }] };

/** Who is admitted, and what is sent. Job 1 has results, and job 2 is a TES task. */
const ROUTES: Record<string, [admitted: readonly Caller[], sent?: { query?: string; body?(caller: Caller): object }]> =
  {
    'POST /api/uploads': [submitters],
    'GET /api/accounting.csv': [users, { query: 'by=attempt' }],
    'GET /api/history.swf': [users],
    'GET /metrics': [ALLOWED.admins],
    'GET /api/jobs/{id}/logs/stdout': [ownerAndAdmins],
    'GET /api/jobs/{id}/logs/stderr': [ownerAndAdmins],
    'GET /api/jobs/{id}/output': [ownerAndAdmins, { query: `path=${SECRET}` }],
    'GET /api/jobs/{id}/preview': [ownerAndAdmins, { query: `path=${SECRET}` }],
    'GET /api/jobs/{id}/archive': [ownerAndAdmins],
    'GET /api/jobs/{id}/checkpoint': [ownerAndAdmins],
    'POST /api/v1/files': [submitters],
    'GET /api/v1/history.swf': [users],
    'GET /api/v1/jobs/{id}/logs': [ownerAndAdmins],
    'GET /api/v1/jobs/{id}/logs/stdout': [ownerAndAdmins],
    'GET /api/v1/jobs/{id}/logs/stderr': [ownerAndAdmins],
    'GET /api/v1/jobs/{id}/outputs/{path}': [ownerAndAdmins],
    'GET /api/v1/jobs/{id}/previews/{path}': [ownerAndAdmins],
    'GET /api/v1/jobs/{id}/archive': [ownerAndAdmins],
    'GET /api/v1/jobs/{id}/checkpoint/archive': [ownerAndAdmins],
    'GET /api/oidc/sign-in': [anyone],
    'GET /api/oidc/callback': [anyone],
    'POST /api/agent/sync': [agent],
    'POST /api/agent/inputs': [agent],
    'POST /api/agent/files': [agent],
    'POST /api/agent/join': [
      ['joinToken'],
      { body: (name) => ({ name, credentialHash: hashOf(name), transient: false }) },
    ],
    'GET /v1/service-info': [anyone],
    'GET /v1/tasks/service-info': [anyone],
    'POST /v1/tasks': [submitters],
    'GET /v1/tasks': [users, { query: 'view=FULL' }],
    'GET /v1/tasks/{id}': [ownerAndAdmins, { query: 'view=FULL' }],
    'POST /v1/tasks/{id}:cancel': [allowedToChange('ownerAndAdmins', true)],
  };

const server = await scene();
afterAll(() => server.close());
server.engine.agentIsWorking = async () => true;
const spec = validate(jobFile, { script: SECRET });
await addSubmission(server.db, { ownerId: server.ownerId, spec, inputs: [], tes: { task, warnings: [] } });

function call(caller: Caller, line: string, headers = {}): Promise<Response> {
  const [method, pattern = ''] = line.split(' ');
  const { query = '', body } = ROUTES[line]?.[1] ?? {};
  const path = pattern.replace('{id}', pattern.startsWith('/v1/') ? '2' : '1').replace('{path}', SECRET);
  return server.clients[caller].fetch(`${path}?${query}`, { method, headers, body: JSON.stringify(body?.(caller)) });
}

it('has a row for every route', () => {
  const served = [
    ...USER_ROUTES.keys(),
    ...[...JOB_ROUTES.keys()].map((path) => `GET /api/jobs/{id}/${path}`),
    ...FILE_ROUTES.map(({ method, path }) => `${method} /api/v1${path}`),
    ...OIDC_PATHS.map((path) => `GET ${path}`),
    ...[...AGENT_ROUTES.keys(), `${AGENT_PATH}/join`].map((path) => `POST ${path}`),
    ...TES_ROUTES.map(({ method, path }) => `${method} /v1${path}`),
  ];
  expect(Object.keys(ROUTES).sort()).toEqual(served.sort());
  // The others are public, and tell nothing of anyone's work.
  const others = HANDLERS.filter(([, handler]) => handler !== handleRequest && handler !== handleTes);
  expect(others.map(([path]) => path)).toEqual([/^\/healthz$/, /^\/readyz$/]);
  expect(globSync('app/**/route.*')).toEqual(['app/api/v1/openapi.json/route.ts']);
});

it.each(Object.entries(ROUTES))('%s admits only whom it should, and never gives a page', async (line, [allowed]) => {
  const admitted = [];
  for (const caller of CALLERS) {
    const response = await call(caller, line);
    const reply = await response.text();
    expect(response.status, reply).toBeLessThan(500);
    if (response.status !== 401 && response.status !== 403) admitted.push(caller);
    if (!mayLearnSecret(caller)) expect(reply, caller).not.toContain(SECRET);
    expect(Object.fromEntries(response.headers)).toMatchObject({
      'content-security-policy': "default-src 'none'; sandbox",
      'x-content-type-options': 'nosniff',
    });
  }
  expect(admitted).toEqual(allowed);
});

it.each(['GET /api/jobs/{id}/output', 'GET /api/v1/jobs/{id}/archive', 'GET /v1/tasks', 'GET /v1/tasks/{id}'])(
  '%s shows the owner what it hides from others',
  async (line) => expect(await (await call('owner', line)).text()).toContain(SECRET),
);

it.each([...Object.keys(ROUTES), 'GET /api/trpc/accounts.me', 'POST /api/v1/accounts/sign-out'])(
  "%s refuses another site's page, and another host's name",
  async (line) => {
    for (const headers of [{ origin: 'http://other.example' }, { host: 'rebound.example:7470' }]) {
      const response = await call('stranger', line, headers);
      expect([response.status, await response.text()]).toEqual([403, expect.stringContaining('GRIDBROKER_ORIGIN')]);
    }
  },
);

it('offers no sign-up', async () => {
  const statusAs = async (caller: Caller) => (await call(caller, 'POST /api/auth/sign-up/email')).status;
  expect([await statusAs('stranger'), await statusAs('admin')]).toEqual([401, 404]);
});
