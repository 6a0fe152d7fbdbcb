// The machines that have joined.
import type { Login } from '../../broker/types';
import type { Claimant } from '../../model/agent';
import type { AttemptRecord } from '../../store/records';
import type { RegisteredLogin } from '../../store/registry-snapshot';
import type { Context } from '../context';
import { Loop } from '../loop';
import { AgentStation } from './station';

export class Agents {
  readonly byLogin: Map<number, AgentStation> = new Map();
  private users = new Map<string, Claimant>();
  private readonly clock = new Loop(() => this.tick());

  constructor(
    private readonly context: Context,
    private readonly onChange: () => void,
  ) {
    const stationOf = ({ launch }: AttemptRecord): AgentStation | undefined => this.byLogin.get(launch.loginId);
    context.attempts
      .on('instructed', (attempt) => stationOf(attempt)?.instruct(attempt))
      .on('closed', (attempt) => stationOf(attempt)?.release(attempt));
  }

  station(login: number): AgentStation {
    const station = this.byLogin.get(login);
    if (!station) throw new Error('This machine has been removed.');
    return station;
  }

  logins(): Login[] {
    return Array.from(this.byLogin.values(), ({ login }) => login);
  }

  reload(logins: RegisteredLogin[], users: Claimant[]): void {
    this.users = new Map(users.map((user) => [user.id, user]));
    const ids = new Set(logins.map(({ id }) => id));
    for (const id of this.byLogin.keys()) if (!ids.has(id)) this.byLogin.delete(id);
    for (const login of logins) {
      const station = this.byLogin.get(login.id) ?? new AgentStation(login, this.context, (id) => this.users.get(id));
      if (!this.byLogin.has(login.id)) this.byLogin.set(login.id, station.on('changed', this.onChange));
      station.registered = login;
    }
    for (const attempt of this.context.attempts.byId.values()) {
      this.byLogin.get(attempt.launch.loginId)?.attempts.set(attempt.id, attempt);
    }
    this.clock.wakeAt(Date.now() + 1000);
  }

  stop(): Promise<void> {
    return this.clock.stop();
  }

  private async tick(): Promise<number | undefined> {
    await Promise.all(Array.from(this.byLogin.values(), (station) => station.tick()));
    return this.byLogin.size ? Date.now() + 1000 : undefined;
  }
}
