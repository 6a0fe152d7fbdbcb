// Calls every procedure, by tRPC and by REST, as each kind of caller. A new procedure fails here until it has a row.
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { hasBody, pathFields, procedureRoutes } from '../rest/routes';
import { appRouter } from '../router';
import { type Client, HOST_KEY } from '../testing';
import {
  ALLOWED,
  allowedToChange,
  CALLERS,
  config,
  mayLearnSecret,
  type Rule,
  type Scene,
  SECRET,
  scene,
  trace,
} from './testing';

const job = { id: '1' };
const flow = { workflow: { tasks: { only: { script: 'true' } } } };
const login = { id: 3 };
const orion = { name: 'orion' };
const period = { from: 0, to: Date.now() + 1e7 };

const PROCEDURES: Record<string, [Rule, unknown?]> = {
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
  'notices.list': ['users'],
  'notices.read': ['users'],
  'notices.mail': ['users'],
  'notices.chooseMail': ['users', { kinds: [] }],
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

/** The mutations that a token with the scope `submit` reaches. */
const SUBMITTING = /^(jobs|workflows|simulations)\.|^templates\.submit$/;

const procedures = appRouter._def.procedures as unknown as Record<string, { _def: { type: string } }>;
const typeOf = (path: string) => procedures[path]!._def.type;

async function byTrpc(client: Client, path: string, input: unknown): Promise<string> {
  const body = JSON.stringify(input);
  if (typeOf(path) !== 'subscription') {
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

const restRoutes = procedureRoutes();
const CODES: Record<number, string> = { 401: 'UNAUTHORIZED', 403: 'FORBIDDEN', 500: 'INTERNAL_SERVER_ERROR' };

/** Where a procedure has two routes, by the one that names a single job. */
async function byRest(client: Client, name: string, input = {}): Promise<string> {
  const route = restRoutes.findLast((route) => route.name === name)!;
  const inPath = route.isForOne ? ['ids'] : pathFields(route);
  const path = route.path.replace(/\{(\w+)\}/g, (_, field) => input[route.isForOne ? 'ids' : field]);
  const rest = Object.fromEntries(Object.entries<string>(input).filter(([field]) => !inPath.includes(field)));
  const [query, body] = hasBody(route) ? ['', JSON.stringify(rest)] : [`?${new URLSearchParams(rest)}`];
  const response = await client.fetch(`/api/v1${path}${query}`, { method: route.method, body });
  return `${CODES[response.status] ?? ''} ${await response.text()}`;
}

it('has a row for every procedure', () => {
  expect(Object.keys(PROCEDURES).sort()).toEqual(Object.keys(procedures).sort());
});

describe.each([
  ['tRPC', byTrpc, Object.keys(PROCEDURES)],
  ['REST', byRest, Object.keys(PROCEDURES).filter((path) => typeOf(path) !== 'subscription')],
])('by %s', (_, call, paths) => {
  let server: Scene;
  beforeAll(async () => {
    server = await scene();
  });
  afterAll(() => server.close());

  it.each(paths)('%s admits only whom it should', async (path) => {
    const [rule, input] = PROCEDURES[path]!;
    const admitted = [];
    for (const caller of CALLERS) {
      const reply = await call(server.clients[caller], path, input);
      expect(reply).not.toContain('INTERNAL_SERVER_ERROR');
      if (!/UNAUTHORIZED|FORBIDDEN/.test(reply)) admitted.push(caller);
      const hidden = [...server.credentials, ...(mayLearnSecret(caller) ? [] : [SECRET])];
      expect(
        hidden.filter((secret) => reply.includes(secret)),
        caller,
      ).toEqual([]);
    }
    expect(admitted).toEqual(
      typeOf(path) === 'mutation' ? allowedToChange(rule, SUBMITTING.test(path)) : ALLOWED[rule],
    );
  });

  it.each(paths.filter((path) => /^(jobs\.(list|status|get|wait|searchLog)|events\.(list|follow))$/.test(path)))(
    '%s shows the owner what it hides from others',
    async (path) => expect(await call(server.clients.owner, path, PROCEDURES[path]![1])).toContain(SECRET),
  );
});
