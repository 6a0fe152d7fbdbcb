// The built product as users run it. Build first: `node scripts/build.mjs`.
import { type ChildProcess, spawn, spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { buffer, text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { createTRPCClient, httpLink, type TRPCClient } from '@trpc/client';
import { globSync } from 'glob';
import type { AppRouter } from '../../server/api/router';
import type { Role, Viewer } from '../../server/model/views';

export const PROGRAM: string = fileURLToPath(new URL('../../bin/gridbroker.js', import.meta.url));

type Env = Record<string, string | undefined>;

export interface CliOptions {
  /** A command that becomes the program, whose words follow it. */
  under?: string[];
  cwd?: string;
  input?: string | Buffer;
  env?: Env;
}

export interface CliResult {
  /** Null after a signal. */
  status: number | null;
  stdout: string;
  stderr: string;
  /** Standard output, unchanged. */
  bytes: Buffer;
}

/** Someone who uses a server. */
export interface Client {
  token: string;
  api: TRPCClient<AppRouter>;
  cli(args: string[], options?: CliOptions): Promise<CliResult>;
}

export interface TestUser extends Client, Viewer {
  password: string;
}

export interface ServerOptions {
  /** By default a scratch directory. */
  data?: string;
  /** By default any free one. */
  port?: number;
  args?: string[];
  under?: string[];
  env?: Env;
}

/** As a Client it is the admin. */
export interface TestServer extends Client {
  url: string;
  port: number;
  data: string;
  pid: number;
  /** Null once there is an admin account. */
  setupLink: string | null;
  /** What the server has written to standard error. */
  log(): string;
  addUser(name: string, role?: Role): Promise<TestUser>;
  /** SIGKILL. The data stays, for `startServer({ data })`. */
  kill(): Promise<void>;
  /** SIGTERM. Resolves with the exit status. */
  stop(): Promise<number | null>;
}

const scratchDirectories: string[] = [];

/** A new directory that holds these files. It is removed when the tests end. */
export function scratch(files: Record<string, string | Buffer> = {}): string {
  const directory = mkdtempSync(join(tmpdir(), 'gridbroker-test-'));
  scratchDirectories.push(directory);
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(directory, path)), { recursive: true });
    writeFileSync(join(directory, path), content);
  }
  return directory;
}

const servers = new Set<ChildProcess>();

/** Kills the servers that still run, and removes every scratch directory. */
export function cleanUp(): void {
  for (const server of servers) server.kill('SIGKILL');
  for (const directory of scratchDirectories.splice(0)) {
    // Shared ssh connections outlive their server, so that a restart asks for no new code.
    for (const socket of globSync('ssh/*/control', { cwd: directory, absolute: true })) {
      spawnSync('ssh', ['-F', '/dev/null', '-S', 'control', '-O', 'exit', 'site'], { cwd: dirname(socket) });
    }
    rmSync(directory, { recursive: true, force: true, maxRetries: 3 });
  }
}
process.once('exit', cleanUp);

/** No test may reach the server or the database of whoever runs it. */
function environment(env: Env = {}): NodeJS.ProcessEnv {
  const inherited = Object.entries(process.env).filter(([name]) => !/^(GRIDBROKER_|DATABASE_URL$)/.test(name));
  return { ...Object.fromEntries(inherited), GRIDBROKER_DATA: '/nonexistent', ...env } as Env as NodeJS.ProcessEnv;
}

export function spawnCli(args: string[], { cwd, env, under = [] }: CliOptions = {}) {
  const [program, ...words] = [...under, process.execPath, PROGRAM, ...args];
  return spawn(program!, words, { cwd, env: environment(env) });
}

/** Runs a command that finds no server unless `env` names one. */
export async function cli(args: string[], options: CliOptions = {}): Promise<CliResult> {
  const child = spawnCli(args, options);
  // A command may exit without reading its input.
  child.stdin.on('error', () => {}).end(options.input);
  const [bytes, stderr, [status]] = await Promise.all([buffer(child.stdout), text(child.stderr), once(child, 'close')]);
  return { status, stdout: bytes.toString(), stderr, bytes };
}

function apiAt(url: string, headers: Record<string, string>, fetcher = fetch): TRPCClient<AppRouter> {
  const link = httpLink({ url: `${url}/api/trpc`, methodOverride: 'POST', headers, fetch: fetcher });
  return createTRPCClient<AppRouter>({ links: [link] });
}

function client(url: string, token: string, env: Env): Client {
  return {
    token,
    api: apiAt(url, { authorization: `Bearer ${token}` }),
    cli: (args, options) => cli(args, { ...options, env: { ...env, ...options?.env } }),
  };
}

async function addUser(url: string, admin: Client, name: string, role: Role): Promise<TestUser> {
  const { path } = await admin.api.users.invite.mutate({ email: `${name.toLowerCase()}@example.org`, role });
  const headers = { origin: url, cookie: '' };
  const browser = apiAt(url, headers, async (...request) => {
    const response = await fetch(...request);
    headers.cookie ||= response.headers.getSetCookie()[0]?.split(';')[0] ?? '';
    return response;
  });
  const password = randomUUID();
  const viewer = await browser.accounts.redeem.mutate({ token: path.split('#')[1]!, name, password });
  const { token } = await browser.tokens.create.mutate({ name: 'tests' });
  return { ...viewer, password, ...client(url, token, { GRIDBROKER_URL: url, GRIDBROKER_TOKEN: token }) };
}

/** Resolves once the server is ready. */
export async function startServer({
  data = scratch(),
  port = 0,
  args = [],
  under,
  env,
}: ServerOptions = {}): Promise<TestServer> {
  const child = spawnCli(['serve', '--json', '--port', String(port), '--data', data, ...args], { env, under });
  servers.add(child);
  let log = '';
  child.stderr.on('data', (chunk) => {
    log += chunk;
    if (process.env.SERVER_LOG) process.stderr.write(chunk);
  });
  const exited = once(child, 'exit').finally(() => servers.delete(child));
  const [line = '{}'] = await Promise.race([once(createInterface(child.stdout), 'line'), exited.then(() => [])]);
  const { url, setupLink, error } = JSON.parse(line);
  if (!url) throw new Error(`The server did not start: ${error ?? ''}\n${log}`);

  const { adminToken: token } = JSON.parse(readFileSync(join(data, 'secrets.json'), 'utf8'));
  const admin = client(url, token, { GRIDBROKER_DATA: data });
  const end = async (signal: NodeJS.Signals): Promise<number | null> => {
    child.kill(signal);
    return (await exited)[0];
  };
  return {
    ...admin,
    url,
    port: Number(new URL(url).port),
    data,
    pid: child.pid!,
    setupLink,
    log: () => log,
    addUser: (name, role = 'user') => addUser(url, admin, name, role),
    kill: async () => void (await end('SIGKILL')),
    stop: () => end('SIGTERM'),
  };
}
