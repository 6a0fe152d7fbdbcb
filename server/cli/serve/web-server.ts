import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer, type RequestListener } from 'node:http';
import { createRequire } from 'node:module';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type next from 'next';
import { withPagePolicy } from './page-policy';

const DRAIN_MILLISECONDS = 500;
/** Longer than proxies keep theirs, so that none sends a request on a connection that is closing. */
const KEEP_ALIVE_MILLISECONDS = 75_000;

const starting: RequestListener = (_, response) => response.writeHead(503, { 'retry-after': '1' }).end('Starting\n');

/** Next's own server cannot take any free port, and cuts off uploads after five minutes. */
export class WebServer {
  private handle = starting;
  private readonly server = createServer(
    { requestTimeout: 0, headersTimeout: 60_000, keepAliveTimeout: KEEP_ALIVE_MILLISECONDS },
    (request, response) => this.handle(request, response),
  );

  /** Answers 503 until `open`. Resolves with the URL at which this machine reaches it. */
  async listen(host: string, port: number): Promise<string> {
    await once(this.server.listen(port, host), 'listening').catch((error: NodeJS.ErrnoException) => {
      const cause = error.code === 'EADDRINUSE' ? 'the port is in use; choose another with --port' : error.message;
      throw new Error(`Cannot listen on ${host} port ${port}: ${cause}`);
    });
    const reachable = ['0.0.0.0', '::'].includes(host) ? '127.0.0.1' : host;
    return `http://${reachable.includes(':') ? `[${reachable}]` : reachable}:${this.port}`;
  }

  /** Loads the standalone build in `directory`. */
  async load(directory: string): Promise<RequestListener> {
    const { config } = JSON.parse(readFileSync(join(directory, '.next/required-server-files.json'), 'utf8'));
    Object.assign(process.env, { NODE_ENV: 'production', __NEXT_PRIVATE_STANDALONE_CONFIG: JSON.stringify(config) });
    const createApp: typeof next = createRequire(join(directory, 'server.js'))('next');
    // Given ours, Next would take each request that offers an upgrade, as Java's client does, and never answer it.
    const app = createApp({ dir: directory, port: this.port, httpServer: createServer() });
    await app.prepare();
    return withPagePolicy(app.getRequestHandler());
  }

  open(handle: RequestListener): void {
    this.handle = handle;
  }

  /** Gives requests a moment to end, since live views never do. */
  async close(): Promise<void> {
    await Promise.race([new Promise((closed) => this.server.close(closed)), sleep(DRAIN_MILLISECONDS)]);
    this.server.closeAllConnections();
  }

  private get port(): number {
    return (this.server.address() as AddressInfo).port;
  }
}
