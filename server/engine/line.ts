// The web process's connections to whichever engine leads.
import { once } from 'node:events';
import type { IncomingMessage } from 'node:http';
import { Agent, type AgentOptions, request } from 'node:https';
import { json } from 'node:stream/consumers';
import type { Database } from '../store/database';
import { currentLease, type EngineAddress } from '../store/lease';

const TIME_OUT_MILLISECONDS = 300_000;
const CHECK_MILLISECONDS = 1000;

/** The engine is starting, restarting or being replaced. Stored commands wait for it. */
export class EngineUnavailable extends Error {
  override readonly name = 'EngineUnavailable';

  constructor(cause?: unknown) {
    super('The engine is starting. Try again in a moment.', { cause });
  }
}

type Leader = EngineAddress & { agent: Agent };

function agentFor(secret: string): Agent {
  const pskCallback = () => ({ psk: Buffer.from(secret, 'hex'), identity: 'gridbroker' });
  // The key proves the other side. With no authority trusted, no certificate can stand in for it.
  return new Agent({ keepAlive: true, ca: [], pskCallback, checkServerIdentity: () => undefined } as AgentOptions);
}

export class Line {
  private leader: Leader | undefined;
  private calls = 0;
  private check: NodeJS.Timeout | undefined;

  constructor(private readonly db: Database) {}

  async send(method: string, input: unknown): Promise<unknown> {
    const leader = this.leader ?? (await this.find());
    if (!leader) throw new EngineUnavailable();
    try {
      return await this.post(leader, method, input);
    } catch (error) {
      if ((await this.find()) !== leader) return this.send(method, input);
      throw new EngineUnavailable(error);
    }
  }

  /** Breaks off the calls to an engine that no longer leads. */
  private async find(): Promise<Leader | undefined> {
    const lease = await currentLease(this.db);
    if (lease?.secret === this.leader?.secret) return this.leader;
    this.leader?.agent.destroy();
    this.leader = lease?.url ? { ...lease, agent: agentFor(lease.secret) } : undefined;
    return this.leader;
  }

  private async post({ url, agent }: Leader, method: string, input: unknown): Promise<unknown> {
    const options = { method: 'POST', agent, timeout: TIME_OUT_MILLISECONDS };
    // A paused engine, or one whose machine is gone, neither answers nor hangs up.
    if (!this.calls++) this.check = setInterval(() => Promise.allSettled([this.find()]), CHECK_MILLISECONDS);
    try {
      const call = request(`${url}/${method}`, options).end(JSON.stringify(input ?? {}));
      call.on('timeout', () => call.destroy(new Error('The engine did not answer.')));
      const [response] = (await once(call, 'response')) as [IncomingMessage];
      return await json(response);
    } finally {
      if (!--this.calls) clearInterval(this.check);
    }
  }
}
