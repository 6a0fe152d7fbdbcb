// Calls every procedure and route as each kind of caller. A new procedure fails here until it has a row.

import { Readable } from 'node:stream';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { studyPlan } from '../simulator/study';
import { joinAgent } from '../store/agents';
import { setJob, someAttempt, someEvent } from '../store/fixtures';
import { addSimulation } from '../store/simulations';
import { hashOf } from './auth/secrets';
import { appRouter } from './router';
import { type Client, HOST_KEY, type TestApi, testApi } from './testing';

const SECRET = 'only-for-ada';
const CALLERS = ['stranger', 'disabled', 'other', 'owner', 'admin'] as const;
type Caller = (typeof CALLERS)[number];

const ALLOWED = {
  anyone: CALLERS,
  users: ['other', 'owner', 'admin'],
  ownerAndAdmins: ['owner', 'admin'],
  owner: ['owner'],
  admins: ['admin'],
  nobody: [],
} satisfies Record<string, readonly Caller[]>;

const job = { id: '1' };
const flow = { workflow: { tasks: { only: { script: 'true' } } } };
const trace = { name: 'a.swf', hash: 'a'.repeat(64) };
const login = { id: 3 };
const orion = { name: 'orion' };
const period = { from: 0, to: Date.now() + 1e7 };
const config = { ...orion, kind: 'slurm', ssh: { host: 'orion.invalid' } };

const PROCEDURES: Record<string, [keyof typeof ALLOWED, unknown?]> = {
  'jobs.submit': ['users', { job: { script: 'true' } }],
  'jobs.preview': ['users', { job: { script: 'true' } }],
  'jobs.readScript': ['users', { text: '#!/bin/sh\ntrue' }],
  'jobs.readRequests': [
    'users',
    {
      text: '{"requests": [{"configurations": [{"type": "BIAS", "instrument_configs": [{"exposure_time": 0, "exposure_count": 1}]}]}]}',
    },
  ],
  'jobs.list': ['users'],
  'jobs.counts': ['users'],
  'jobs.status': ['users', job],
  'jobs.get': ['users', job],
  'jobs.wait': ['users', job],
  'jobs.why': ['ownerAndAdmins', job],
  'jobs.attempts': ['ownerAndAdmins', job],
  'jobs.checkpoint': ['ownerAndAdmins', job],
  'jobs.scripts': ['ownerAndAdmins', { ...job, attempt: 1 }],
  'jobs.searchLog': ['ownerAndAdmins', { ...job, text: 'only' }],
  'nodes.running': ['users', { resource: 'local' }],
  'nodes.history': ['users', { resource: 'local', node: 'here' }],
  'jobs.outputs': ['ownerAndAdmins', job],
  'jobs.cancel': ['ownerAndAdmins', { ids: ['1'] }],
  'jobs.hold': ['ownerAndAdmins', { ids: ['1'] }],
  'jobs.suspend': ['ownerAndAdmins', { ids: ['1'] }],
  'jobs.resume': ['ownerAndAdmins', { ids: ['1'] }],
  'jobs.migrate': ['ownerAndAdmins', { ids: ['1'] }],
  'jobs.release': ['ownerAndAdmins', { ids: ['1'] }],
  'jobs.retry': ['ownerAndAdmins', { ids: ['1'] }],
  'workflows.submit': ['users', flow],
  'workflows.progress': ['ownerAndAdmins', job],
  'workflows.source': ['ownerAndAdmins', job],
  'workflows.compare': ['users', flow],
  'workflows.correct': ['ownerAndAdmins', { ...job, ...flow }],
  'templates.list': ['users'],
  'templates.get': ['users', { template: 1 }],
  'templates.save': ['users', { file: { name: 'new', job: { script: 'true' } } }],
  'templates.submit': ['users', { template: 2 }],
  'templates.share': ['ownerAndAdmins', { template: 2 }],
  'templates.remove': ['ownerAndAdmins', { template: 2 }],
  'jobs.alter': ['ownerAndAdmins', { ids: ['1'], changes: { priority: -1 } }],
  'jobs.top': ['ownerAndAdmins', { ids: ['1'] }],
  'jobs.standings': ['users', { ids: ['1'] }],
  'accounting.usage': ['users', { ...period, by: 'user' }],
  'accounting.shares': ['users', period],
  'simulations.create': ['users', { trace }],
  'simulations.list': ['users'],
  'simulations.get': ['ownerAndAdmins', { id: 1 }],
  'simulations.cancel': ['ownerAndAdmins', { id: 1 }],
  'simulations.remove': ['ownerAndAdmins', { id: 1 }],
  'uploads.missing': ['users', { hashes: [] }],
  'events.list': ['users'],
  'events.follow': ['users', { lastEventId: 0 }],
  'events.changes': ['users'],
  'charts.gantt': ['users', period],
  'charts.load': ['users', period],
  'expressions.match': ['users', { job: { requirements: 'Cpus > 1' } }],
  'pilots.list': ['users', { resource: 'orion' }],
  'telescopes.list': ['users'],
  'telescopes.nights': ['users'],
  'telescopes.stop': ['admins', orion],
  'telescopes.clearAlarm': ['admins', orion],
  'observations.preview': ['users', { job: { observe: { exposures: { type: 'bias' } } } }],
  'observations.frames': ['ownerAndAdmins', job],
  'machines.list': ['users'],
  'machines.get': ['users', { name: 'desk' }],
  'machines.drain': ['ownerAndAdmins', { name: 'desk' }],
  'machines.remove': ['ownerAndAdmins', { name: 'desk' }],
  'resources.list': ['users'],
  'resources.get': ['users', orion],
  'resources.add': ['admins', { file: { name: 'lyra', kind: 'sge' } }],
  'resources.update': ['admins', { ...orion, config }],
  'resources.drain': ['admins', orion],
  'resources.remove': ['admins', { name: 'lyra' }],
  'resources.scanHostKeys': ['admins', orion],
  'resources.confirmHostKeys': ['admins', { ...orion, fingerprints: [HOST_KEY.fingerprint] }],
  'logins.list': ['users'],
  'logins.add': ['users', { resource: 'orion', config: { user: 'me' } }],
  'logins.update': ['owner', { ...login, config: { user: SECRET } }],
  'logins.publicKey': ['owner', login],
  'logins.reconnect': ['owner', login],
  'logins.signIn': ['owner', login],
  'logins.test': ['owner', login],
  'logins.share': ['nobody', { ...login, sharing: 'everyone' }],
  'logins.remove': ['ownerAndAdmins', login],
  'agents.createToken': ['users'],
  'agents.tokens': ['users'],
  'agents.revokeToken': ['users', { id: 99 }],
  'accounts.me': ['anyone'],
  'accounts.needsSetup': ['anyone'],
  'accounts.link': ['anyone', { token: 'unknown' }],
  'accounts.redeem': ['anyone', { token: 'unknown', password: 'long enough' }],
  'accounts.signIn': ['nobody', { email: 'ada@example.org', password: '' }],
  'accounts.signOut': ['anyone'],
  'accounts.changePassword': ['users', { current: 'wrong', password: 'long enough' }],
  'accounts.rename': ['users', { name: 'Renamed' }],
  'users.people': ['users'],
  'users.list': ['admins'],
  'users.update': ['admins', { id: 'unknown', role: 'admin' }],
  'users.invite': ['admins', { email: 'new@example.org' }],
  'users.invitations': ['admins'],
  'users.revokeInvitation': ['admins', { id: 9 }],
  'users.resetLink': ['admins', { id: 'unknown' }],
  'config.export': ['admins'],
  'config.serverTimeZone': ['users'],
  'config.choices': ['users'],
  'config.import': ['admins', { config: { queues: [{ name: 'small' }] } }],
  'config.remove': ['admins', { section: 'queues', name: 'small' }],
  'audit.list': ['admins'],
  'tokens.list': ['users'],
  'tokens.create': ['users', { name: 'laptop' }],
  'tokens.revoke': ['users', { id: 99 }],
};

let server: TestApi;
let clients: Record<Caller, Client>;

beforeAll(async () => {
  server = await testApi();
  const { db, admin, files } = server;
  const [owner, other] = [await server.addUser('ada'), await server.addUser('bob')];
  const disabled = await server.addUser('eve', 'admin');
  await admin.api.users.update.mutate({ id: disabled.id, disabled: true });
  clients = { stranger: server.client(), disabled, other, owner, admin };

  await admin.api.resources.add.mutate({ file: { ...config, setup: SECRET } });
  expect(await owner.api.logins.add.mutate({ resource: 'orion', config: { user: SECRET } })).toMatchObject(login);
  const { token } = await owner.api.agents.createToken.mutate({});
  await joinAgent(db, hashOf(token), { name: 'desk', credentialHash: hashOf('desk'), transient: false });
  await owner.api.jobs.submit.mutate({ job: { command: [SECRET], env: { KEY: SECRET } } });
  await owner.api.templates.save.mutate({ file: { name: 'private', description: SECRET, job: { script: SECRET } } });
  await owner.api.templates.save.mutate({ file: { name: 'shared', job: { script: 'true' } }, shared: true });
  const content = await files.save(Readable.from(SECRET));
  await someAttempt(db, '1', {
    outcome: { cause: 'exit', message: SECRET },
    files: [
      { role: 'log', path: 'stdout', ...content },
      { role: 'log', path: 'stderr', ...content },
      { role: 'output', path: SECRET, ...content },
    ],
  });
  await setJob(db, '1', { state: 'failed', reason: SECRET });
  await someEvent(db, '1', 'failed', SECRET);
  await addSimulation(db, owner.id, { trace: { ...trace, name: SECRET }, plan: studyPlan.parse({}) });
});
afterAll(() => server.close());

const procedures = appRouter._def.procedures as unknown as Record<string, { _def: { type: string } }>;

async function call(client: Client, path: string, input: unknown): Promise<string> {
  const body = JSON.stringify(input);
  if (procedures[path]!._def.type !== 'subscription') {
    const init = { method: 'POST', body, headers: { 'content-type': 'application/json' } };
    return (await client.fetch(`/api/trpc/${path}`, init)).text();
  }
  const stop = new AbortController();
  const response = await client.fetch(`/api/trpc/${path}${body ? `?input=${body}` : ''}`, { signal: stop.signal });
  let text = '';
  for await (const part of response.body!.pipeThrough(new TextDecoderStream())) {
    text += part;
    if (text.split('\n\n').filter((event) => event.trim()).length > 1 && text.endsWith('\n\n')) break;
  }
  stop.abort();
  return text;
}

it('has a row for every procedure', () => {
  expect(Object.keys(PROCEDURES).sort()).toEqual(Object.keys(procedures).sort());
});

describe('a procedure', () => {
  it.each(Object.entries(PROCEDURES))('%s admits only whom it should', async (path, [access, input]) => {
    const admitted = [];
    for (const caller of CALLERS) {
      const reply = await call(clients[caller], path, input);
      expect(reply).not.toContain('INTERNAL_SERVER_ERROR');
      if (!/UNAUTHORIZED|FORBIDDEN/.test(reply)) admitted.push(caller);
      if (caller !== 'owner' && caller !== 'admin') expect(reply).not.toContain(SECRET);
    }
    expect(admitted).toEqual(ALLOWED[access]);
  });

  it.each(['jobs.list', 'jobs.status', 'jobs.get', 'jobs.wait', 'events.list', 'events.follow'])(
    '%s shows the owner what it hides from others',
    async (path) => expect(await call(clients.owner, path, PROCEDURES[path]![1])).toContain(SECRET),
  );
});

describe('a route', () => {
  const statuses = (path: string, init?: RequestInit) =>
    Promise.all(CALLERS.map(async (caller) => (await clients[caller].fetch(path, init)).status));

  it.each(['logs/stdout', 'logs/stderr', `output?path=${SECRET}`, 'archive'])(
    '%s is for owner and admins',
    async (path) => expect(await statuses(`/api/jobs/1/${path}`)).toEqual([401, 401, 403, 200, 200]),
  );

  it('takes uploads from users', async () =>
    expect(await statuses('/api/uploads', { method: 'POST', body: 'x' })).toEqual([401, 401, 200, 200, 200]));

  it('offers no sign-up', async () =>
    expect(await statuses('/api/auth/sign-up/email', { method: 'POST' })).toEqual([401, 401, 404, 404, 404]));
});
