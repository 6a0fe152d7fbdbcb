// One connection to an INDI server, and all that it has said. Nothing ties a reply to a command, and a bad command gets
// none, so callers wait for a condition, with a deadline.
import { EventEmitter, once } from 'node:events';
import { connect, type Socket } from 'node:net';
import { messageOf } from '../../../model/errors';
import { type Element, messageReader, writeQuery } from './protocol';

const PING_MILLISECONDS = 5000;
const SILENCE_MILLISECONDS = 30_000;

export interface Property {
  state: string;
  members: Map<string, { label: string; text: string; format?: string }>;
  /** Updates so far. A definition is none, since it only repeats what was known. */
  updates: number;
  updatedAt?: number;
}

/** The server or one of its devices has gone away. */
export class ConnectionLost extends Error {}

export class IndiClient extends EventEmitter<{ change: [] }> {
  readonly devices: Map<string, Map<string, Property>> = new Map();
  /** The latest warning or error of each device. */
  readonly complaints: Map<string, string> = new Map();
  lost: ConnectionLost | undefined;
  private readonly socket: Socket;
  private readonly pinging = setInterval(() => this.ping(), PING_MILLISECONDS).unref();
  private heardAt = Date.now();

  /** While `isStopped`, no command leaves. */
  constructor(
    { host, port }: { host: string; port: number },
    private readonly isStopped: () => boolean,
  ) {
    super();
    this.setMaxListeners(0);
    const read = messageReader((message) => this.take(message));
    this.socket = connect({ host, port, noDelay: true })
      .setEncoding('utf8')
      .on('error', ({ code, message }: NodeJS.ErrnoException) =>
        this.close(`No INDI server answers at ${host}:${port} (${code ?? message}).`),
      )
      .on('close', () => this.close(`${host}:${port} closed the connection.`))
      .on('data', (text: string) => {
        this.heardAt = Date.now();
        try {
          read(text);
        } catch (error) {
          this.close(messageOf(error));
        }
        this.emit('change');
      });
    this.socket.write(writeQuery());
  }

  close(reason: string): void {
    if (this.lost) return;
    this.lost = new ConnectionLost(reason);
    clearInterval(this.pinging);
    this.socket.destroy();
    this.emit('change');
  }

  command(text: string): void {
    if (this.lost) throw this.lost;
    if (this.isStopped()) throw new Error('The stop switch is on.');
    this.socket.write(text);
  }

  /** `failure` is what to say if the time runs out. The condition may throw. */
  async until(condition: () => unknown, failure: string, seconds: number, signal?: AbortSignal): Promise<void> {
    const over = new AbortController();
    const end = (): void => over.abort();
    const timer = setTimeout(end, seconds * 1000);
    signal?.addEventListener('abort', end);
    try {
      for (;;) {
        signal?.throwIfAborted();
        if (this.lost) throw this.lost;
        if (condition()) return;
        if (over.signal.aborted) throw new Error(`${failure} within ${Math.round(seconds)} s.`);
        await Promise.allSettled([once(this, 'change', { signal: over.signal })]);
      }
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener('abort', end);
    }
  }

  /** A link that has died says nothing, and neither does a parked telescope unless it is asked. */
  private ping(): void {
    const silence = Date.now() - this.heardAt;
    if (silence > SILENCE_MILLISECONDS) this.close(`It has said nothing for ${Math.round(silence / 1000)} s.`);
    else if (silence >= PING_MILLISECONDS) this.socket.write(writeQuery([...this.devices.keys()][0], 'CONNECTION'));
  }

  private take({ tag, attributes: { device, name, state, message }, children }: Element): void {
    if (!device) return;
    if (message && /^\[(ERROR|WARNING)\]/.test(message)) this.complaints.set(device, message);
    if (tag === 'delProperty') {
      if (name) this.devices.get(device)?.delete(name);
      else this.devices.delete(device);
    }
    if (!name || !/^(def|set)\w+Vector$/.test(tag)) return;
    const properties = this.devices.get(device) ?? new Map<string, Property>();
    const isUpdate = tag.startsWith('set');
    if (isUpdate && !properties.has(name)) return;
    const property: Property = properties.get(name) ?? { state: 'Idle', members: new Map(), updates: 0 };
    this.devices.set(device, properties.set(name, property));
    property.state = state ?? property.state;
    if (isUpdate) Object.assign(property, { updates: property.updates + 1, updatedAt: Date.now() });
    for (const { attributes, text } of children) {
      const { name = '', format } = attributes;
      if (tag === 'defBLOBVector' && property.members.has(name)) continue;
      property.members.set(name, {
        label: attributes.label ?? property.members.get(name)?.label ?? name,
        text,
        format,
      });
    }
  }
}
