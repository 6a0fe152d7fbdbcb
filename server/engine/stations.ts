// The registry at work: for each login, the parts that talk to its resource.

import type { Dispatch, Login, User } from '../broker/types';
import { type Configuration, configurationFile } from '../model/configuration/schema';
import { isTelescope } from '../model/kinds';
import { pilotTokenOf } from '../model/pilots';
import { DEFAULT_POLICY, type Policy } from '../model/policy';
import type { ResourceConfig } from '../model/resource';
import { removeKey } from '../sites/keys';
import { loadConfiguration } from '../store/configuration';
import type { AttemptRecord } from '../store/records';
import { loadRegistry, type RegisteredLogin } from '../store/registry-snapshot';
import { Agents } from './agents/agents';
import { Collector } from './collector';
import { Connection } from './connection';
import type { Context } from './context';
import { Launcher } from './launcher';
import { Pilots } from './pilots/pilots';
import { Sweeper } from './sweeper';
import { Telescopes } from './telescopes/telescopes';
import { Watcher } from './watcher';

interface Station {
  connection: Connection;
  launcher: Launcher;
  watcher: Watcher;
  collector: Collector;
  sweeper: Sweeper;
}

const isAgent = ({ resource }: RegisteredLogin): boolean => resource.kind === 'agent';
const observes = ({ resource }: RegisteredLogin): boolean => isTelescope(resource.kind);

export class Stations {
  resources: Map<number, ResourceConfig> = new Map();
  configuration: Configuration = configurationFile.parse({});
  policy: Policy = DEFAULT_POLICY;
  users: Map<string, User> = new Map();
  readonly agents: Agents;
  readonly pilots: Pilots;
  readonly telescopes: Telescopes;
  private readonly byLogin = new Map<number, Station>();

  constructor(
    private readonly context: Context,
    private readonly onChange: () => void,
  ) {
    this.pilots = new Pilots(context);
    this.telescopes = new Telescopes(context);
    this.agents = new Agents(context, onChange);
    const stationOf = ({ launch }: AttemptRecord): Station | undefined => this.byLogin.get(launch.loginId);
    context.attempts
      .on('instructed', (attempt) => stationOf(attempt)?.watcher.wake())
      .on('collecting', (attempt) => stationOf(attempt)?.collector.wake())
      .on('closed', (attempt) => stationOf(attempt)?.sweeper.release(attempt));
  }

  connection(login: number): Connection {
    const station = this.byLogin.get(login);
    if (this.agents.byLogin.has(login))
      throw new Error('An agent calls the server itself: its state tells whether it does.');
    if (this.telescopes.network.byLogin.has(login))
      throw new Error('A telescope runs no programs: its state tells whether it answers.');
    if (!station) throw new Error('This login has been removed.');
    return station.connection;
  }

  connections(): Connection[] {
    return Array.from(this.byLogin.values(), ({ connection }) => connection);
  }

  /** What can be asked of any login, an agent's too. */
  contact(login: number): Pick<Connection, 'probe' | 'refresh'> {
    return this.agents.byLogin.get(login) ?? this.connection(login);
  }

  logins(): Login[] {
    return [...this.connections().map(({ login }) => login), ...this.agents.logins()];
  }

  dispatch(dispatch: Dispatch): void {
    const attempts = this.context.attempts.begin(dispatch);
    const station = this.byLogin.get(dispatch.login.id);
    if (!station) {
      this.agents.station(dispatch.login.id).offer(attempts);
      return;
    }
    const { launcher, watcher } = station;
    void launcher.send((attempts[0] as AttemptRecord).launch, attempts).then(() => watcher.wake());
  }

  async reload(): Promise<void> {
    const { db, broker, attempts } = this.context;
    const { users, resources, logins: all } = await loadRegistry(db);
    const logins = all.filter((login) => !isAgent(login) && !observes(login));
    const { configuration, policy } = await loadConfiguration(db);
    await Promise.all(logins.map((login) => this.byLogin.get(login.id)?.connection.update(login)));

    Object.assign(this, { resources, configuration, policy, users: new Map(users.map((user) => [user.id, user])) });
    broker.apply({ kind: 'policy', policy });
    for (const [id, station] of this.byLogin) {
      if (logins.some((login) => login.id === id)) continue;
      this.byLogin.delete(id);
      void this.dismantle(station);
    }
    for (const login of logins) if (!this.byLogin.has(login.id)) this.byLogin.set(login.id, this.assemble(login));
    this.agents.reload(this.pilots.reload(this.connections(), all.filter(isAgent), users), users);
    this.telescopes.reload(all.filter(observes), this.users);
    broker.apply({
      kind: 'registry',
      users,
      resources: [...resources.values()].flatMap((resource) =>
        pilotTokenOf(resource) || isTelescope(resource.kind) ? [] : resource.name,
      ),
      logins: this.logins(),
    });
    const known = new Set(all.map(({ id }) => id));
    const orphans = [...attempts.byId.values()].filter(({ launch }) => !known.has(launch.loginId));
    for (const attempt of orphans) attempts.abandon(attempt, `Its login at ${attempt.launch.resource} was removed.`);
    this.onChange();
  }

  async stop(): Promise<void> {
    await Promise.all([
      ...Array.from(this.byLogin.values(), halt),
      this.agents.stop(),
      this.pilots.stop(),
      this.telescopes.stop(),
    ]);
  }

  private assemble(login: RegisteredLogin): Station {
    const connection = new Connection(login, this.context);
    const launcher = new Launcher(connection, this.context);
    const watcher = new Watcher(connection, launcher, this.context);
    const collector = new Collector(connection, this.context);
    const sweeper = new Sweeper(connection, this.context);
    const wake = (): void => {
      watcher.wake();
      collector.wake();
      void sweeper.wake();
    };
    let state = connection.login.state;
    connection.on('changed', () => {
      this.onChange();
      const isBack = connection.login.state === 'ready' && state !== 'ready';
      state = connection.login.state;
      if (isBack) wake();
    });
    // Jobs are followed, and results fetched, even if the survey fails.
    void connection.refresh().then(wake);
    return { connection, launcher, watcher, collector, sweeper };
  }

  private async dismantle(station: Station): Promise<void> {
    const { site, login } = station.connection;
    await halt(station);
    station.sweeper.abandon();
    await Promise.allSettled([site.close(), removeKey(this.context.dataDirectory, login.id)]);
  }
}

async function halt({ connection, watcher, collector, sweeper }: Station): Promise<void> {
  await Promise.all([connection.stop(), watcher.stop(), collector.stop(), sweeper.stop()]);
}
