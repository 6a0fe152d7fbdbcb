// Real agent processes, and a way to come between them and the server.
import { once } from 'node:events';
import { chmodSync, writeFileSync } from 'node:fs';
import { createServer, type IncomingMessage, request } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import type { RouterInputs } from '../../server/api/router';
import type { Orders } from '../../server/model/agent';
import { type Client, scratch, spawnCli } from './server';

export interface AgentOptions {
  /** Who makes the join token, and on what terms. */
  by: Client;
  url: string;
  terms?: RouterInputs['agents']['createToken'];
  policy?: object;
  args?: string[];
  under?: string[];
  env?: Record<string, string>;
}

/** A directory that jobs can use, whichever account they run under. */
export function openScratch(files: Record<string, string> = {}): string {
  const directory = scratch(files);
  chmodSync(directory, 0o777);
  return directory;
}

const running = new Set<TestAgent>();

export class TestAgent {
  readonly directory: string = scratch();
  workdir: string = openScratch();
  name = '';
  /** What it has written to standard error. */
  log = '';
  /** Resolves with its exit status. */
  exited!: Promise<number | null>;
  private child!: ReturnType<typeof spawnCli>;

  constructor(private readonly options: AgentOptions) {}

  setPolicy(policy: object): void {
    writeFileSync(join(this.directory, 'policy.yaml'), JSON.stringify(policy));
  }

  /** Without a token, as the member that it already is. Resolves once the server has its ad. */
  async start(token?: string): Promise<this> {
    const { by, url, args = [], env, under } = this.options;
    const places = ['--server', url, '--dir', this.directory, '--workdir', this.workdir];
    const startedAt = Date.now();
    this.child = spawnCli(['agent', '--json', ...places, ...args], { under, env: { ...env, GRIDBROKER_JOIN: token } });
    running.add(this);
    this.child.stderr.on('data', (chunk) => {
      this.log += chunk;
      if (process.env.SERVER_LOG) process.stderr.write(chunk);
    });
    this.exited = once(this.child, 'exit').then(([status]) => status);
    const [line = '{}'] = await Promise.race([
      once(createInterface(this.child.stdout), 'line'),
      this.exited.then(() => []),
    ]);
    const { name, error } = JSON.parse(line);
    if (!name) throw new Error(`The agent did not start: ${error ?? this.log}`);
    this.name = name;
    const isAwaited = (): Promise<boolean> =>
      by.api.resources.get.query({ name }).then(
        ({ surveyedAt }) => (surveyedAt ?? 0) < startedAt,
        // A transient agent may have come and gone.
        (error) => (args.includes('--transient') && error.data?.code === 'NOT_FOUND' ? false : Promise.reject(error)),
      );
    while (await isAwaited()) await sleep(50);
    return this;
  }

  get pid(): number {
    return this.child.pid!;
  }

  stop(signal: NodeJS.Signals = 'SIGTERM'): Promise<number | null> {
    running.delete(this);
    this.child.kill(signal);
    return this.exited;
  }
}

export async function startAgent(options: AgentOptions): Promise<TestAgent> {
  const agent = new TestAgent(options);
  if (options.policy) agent.setPolicy(options.policy);
  return agent.start((await options.by.api.agents.createToken.mutate(options.terms)).token);
}

export async function stopAgents(): Promise<void> {
  await Promise.all(Array.from(running, (agent) => agent.stop()));
}

export interface Proxy {
  url: string;
  /** While set, calls are dropped. */
  isCut: boolean;
  /** Sees each reply to a statement, and may change or delay it. */
  meddle(orders: Orders): void | Promise<void>;
}

export async function startProxy(target: string): Promise<Proxy> {
  const server = createServer(async (incoming, outgoing) => {
    try {
      if (proxy.isCut) throw new Error('cut off');
      const call = request(target + incoming.url, { method: incoming.method, headers: incoming.headers });
      const [reply] = (await once(incoming.pipe(call), 'response')) as [IncomingMessage];
      let body: Buffer | string = await buffer(reply);
      if (incoming.url?.endsWith('/sync') && reply.statusCode === 200) {
        const orders = JSON.parse(body.toString());
        await proxy.meddle(orders);
        body = JSON.stringify(orders);
      }
      if (proxy.isCut) throw new Error('cut off');
      outgoing
        .writeHead(reply.statusCode!, { 'content-type': reply.headers['content-type'] ?? 'text/plain' })
        .end(body);
    } catch {
      outgoing.destroy();
    }
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  const proxy: Proxy = { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, isCut: false, meddle() {} };
  return proxy;
}
