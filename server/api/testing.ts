// The API on a fresh database, reached through its HTTP handler. Tests play the engine's part.
import { EventEmitter, once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createTRPCClient, httpLink, type TRPCClient } from '@trpc/client';
import type { EngineService } from '../engine/service';
import type { Role, Viewer } from '../model/views';
import { someUser } from '../store/fixtures';
import { testDatabase } from '../store/testing';
import { addToken } from '../store/tokens';
import { hashOf, newToken } from './auth/secrets';
import { type Bootstrapped, bootstrap } from './bootstrap';
import { handlerFor } from './paths';
import type { AppRouter } from './router';
import { createServices, type Services } from './services';

const HOST = 'localhost:7470';

export interface Client {
  api: TRPCClient<AppRouter>;
  /** Keeps cookies, as a browser does. */
  fetch(path: string, init?: RequestInit): Promise<Response>;
}

export interface TestApi extends Services, Bootstrapped {
  directory: string;
  admin: Client;
  client(token?: string): Client;
  addUser(name: string, role?: Role): Promise<Client & Viewer>;
  /** Tells watchers that the engine has committed. */
  commit(): void;
  close(): Promise<void>;
}

export const HOST_KEY = { type: 'ssh-ed25519', fingerprint: 'SHA256:abc', line: 'host ssh-ed25519 AAAA' };

export async function testApi(origins: URL[] = []): Promise<TestApi> {
  const { db, url, close } = await testDatabase();
  const directory = await mkdtemp(join(tmpdir(), 'gridbroker-api-'));
  const started = await bootstrap(db, directory);
  const { engine, commit } = idleEngine();
  const services = createServices({ db, url, directory, engine, origins });
  const client = (token?: string): Client => clientOf(services, token);
  const admin = client(started.adminToken);
  return {
    ...services,
    ...started,
    directory,
    admin,
    client,
    commit,
    async addUser(name, role) {
      const user = await someUser(db, name, role);
      return { ...user, ...client(await tokenFor(services, user)) };
    },
    close: () => close().then(() => rm(directory, { recursive: true })),
  };
}

async function tokenFor({ db }: Services, user: Viewer): Promise<string> {
  const token = newToken();
  await addToken(db, { userId: user.id, name: 'test', hash: hashOf(token), start: '' });
  return token;
}

function idleEngine(): { engine: EngineService; commit(): void } {
  const commits = new EventEmitter();
  let version = 0;
  const engine: EngineService = {
    wake: async () => undefined,
    async changes({ after }) {
      if (after === version) await once(commits, 'commit');
      return version;
    },
    metrics: async () => '',
    explain: async () => ({ summary: 'Every resource is busy.', runnable: true, rows: [] }),
    standings: async () => [],
    preview: async () => ({ summary: 'It can start now.', runnable: true, rows: [] }),
    objections: async ({ jobs }) => jobs.map(() => null),
    comparePlans: async () => [],
    tryExpressions: async () => ({ targets: 0, matching: 0, attributes: [], rows: [], offered: [] }),
    pilots: async () => [],
    telescopes: async () => [],
    nights: async () => ({ start: 0, end: 0, visits: [], unplaced: [], telescopes: [] }),
    clearAlarm: async () => undefined,
    readLog: async () => undefined,
    survey: async () => undefined,
    syncAgent: () => Promise.reject(new Error('No agent has joined.')),
    agentInputs: async () => undefined,
    agentIsWorking: async () => false,
    testLogin: async () => [],
    signIn: async () => ({ state: 'done' }),
    publicKey: async () => 'ssh-ed25519 AAAA',
    scanHostKeys: async () => [HOST_KEY],
  };
  return { engine, commit: () => commits.emit('commit', ++version) };
}

function clientOf(services: Services, token?: string): Client {
  const cookies = new Map<string, string>();
  async function fetch(path: string, init: RequestInit = {}): Promise<Response> {
    const headers = new Headers({ host: HOST, cookie: [...cookies].map((pair) => pair.join('=')).join('; ') });
    if (token) headers.set('authorization', `Bearer ${token}`);
    for (const [name, value] of new Headers(init.headers)) headers.set(name, value);
    const handle = handlerFor(path);
    if (!handle) throw new Error(`${path} is not the API's.`);
    const response = await handle(services, new Request(`http://${HOST}${path}`, { ...init, headers }));
    for (const cookie of response.headers.getSetCookie()) {
      const [, name = '', value = ''] = /^([^=]*)=([^;]*)/.exec(cookie) ?? [];
      cookies.set(name, value);
    }
    return response;
  }
  const link = httpLink({ url: '/api/trpc', methodOverride: 'POST', fetch: (path, init) => fetch(String(path), init) });
  return { api: createTRPCClient<AppRouter>({ links: [link] }), fetch };
}
