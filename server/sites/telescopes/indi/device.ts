// One device on an INDI server: its properties, and commands that wait for their effect.
import { ConnectionLost, type IndiClient, type Property } from './client';
import { readNumber, type Values, writeCommand } from './protocol';

export const REPLY_SECONDS = 20;

interface Wait {
  /** What did not happen, such as "did not park". */
  failure: string;
  seconds?: number;
  signal?: AbortSignal;
}

export class Device {
  constructor(
    readonly client: IndiClient,
    readonly name: string,
  ) {}

  get isConnected(): boolean {
    return this.isOn('CONNECTION', 'CONNECT') && !this.isBusy('CONNECTION');
  }

  property(name: string): Property | undefined {
    return this.client.devices.get(this.name)?.get(name);
  }

  text(property: string, member: string): string | undefined {
    return this.property(property)?.members.get(member)?.text;
  }

  /** NaN if there is none. */
  number(property: string, member: string): number {
    return readNumber(this.text(property, member) ?? '');
  }

  isOn(property: string, member: string): boolean {
    return this.text(property, member) === 'On';
  }

  isBusy(property: string): boolean {
    return this.property(property)?.state === 'Busy';
  }

  /** The switch is on, and the motion that it asks for is over. */
  hasReached(property: string, member: string): boolean {
    return this.isOn(property, member) && !this.isBusy(property) && this.property(property)?.state !== 'Alert';
  }

  send(property: string, values: Values): void {
    this.client.command(writeCommand(this.name, property, values));
  }

  until(condition: () => unknown, { failure, seconds = REPLY_SECONDS, signal }: Wait): Promise<void> {
    return this.client.until(condition, `${this.name} ${failure}`, seconds, signal);
  }

  /** Sends, and waits for an update after which `isDone` holds. An update in the state Alert is a failure. */
  async set(name: string, values: Values, wait: Wait, isDone: () => unknown = () => !this.isBusy(name)): Promise<void> {
    wait.signal?.throwIfAborted();
    const property = this.property(name);
    if (!property) throw new Error(`${this.name} ${wait.failure}: it has no ${name}.`);
    const { updates } = property;
    this.client.complaints.delete(this.name);
    this.send(name, values);
    await this.until(() => {
      if (this.property(name) !== property) throw new ConnectionLost(`${this.name} has gone away.`);
      if (property.updates === updates) return false;
      if (property.state !== 'Alert') return isDone();
      throw new Error(`${this.name} ${wait.failure}. ${this.client.complaints.get(this.name) ?? ''}`.trim());
    }, wait);
  }

  /** Does nothing if the device has no such switch, or it is on already. */
  async choose(property: string, member: string, wait: Wait): Promise<void> {
    if (this.text(property, member) === undefined || this.hasReached(property, member)) return;
    await this.set(property, { [member]: true }, wait, () => this.hasReached(property, member));
  }
}
