// Hands each login's fleet the work that waits for it, and presents a pilot's agent as a part of its cluster.

import { isDeepStrictEqual } from 'node:util';
import type { Login, User } from '../../broker/types';
import { mayUseLogin } from '../../model/access';
import type { StoredFile } from '../../model/job';
import { groupBy } from '../../model/lists';
import { type FleetView, type PilotSettings, type PilotView, pilotTokenOf } from '../../model/pilots';
import { loadPilots, removePilot } from '../../store/pilots';
import type { RegisteredLogin } from '../../store/registry-snapshot';
import type { Connection } from '../connection';
import type { Context } from '../context';
import { Loop } from '../loop';
import { Fleet, type Pilot } from './fleet';
import { programInputs } from './script';

/** Jobs that arrive together are seen together. */
const GATHER_MILLISECONDS = 300;
const PLAN_MILLISECONDS = 5000;

export class Pilots {
  private readonly byToken = new Map<string, Pilot>();
  private readonly byAgent = new Map<number, Pilot>();
  private readonly fleets = new Map<number, { fleet: Fleet; settings: PilotSettings | undefined }>();
  private readonly planning = new Loop(() => this.plan());
  private program: Promise<StoredFile[]> | undefined;
  private users: User[] = [];

  constructor(private readonly context: Context) {
    context.attempts.on('closed', ({ launch, startedAt }) => {
      const pilot = this.byAgent.get(launch.loginId);
      if (pilot && startedAt !== undefined) pilot.hasWorked = true;
    });
  }

  async start(): Promise<void> {
    for (const pilot of await loadPilots(this.context.db)) this.byToken.set(pilot.launch.token, pilot);
  }

  /** Returns the machines as the broker is to know them. */
  reload(connections: Connection[], machines: RegisteredLogin[], users: User[]): RegisteredLogin[] {
    this.users = users;
    this.keepFleets(connections);
    for (const pilot of this.byAgent.values()) pilot.agent = undefined;
    this.byAgent.clear();
    return machines.map((machine) => {
      const token = pilotTokenOf(machine.resource);
      if (!token) return machine;
      const pilot = this.byToken.get(token);
      const cluster = pilot && this.fleets.get(pilot.launch.loginId)?.fleet.connection.login;
      // One whose cluster has gone finishes what it has, and leaves when it is idle.
      if (!pilot || !cluster) return { ...machine, drained: true };
      this.byAgent.set(machine.id, Object.assign(pilot, { agent: machine.id, seenAt: Date.now() }));
      return this.onCluster(machine, pilot, cluster);
    });
  }

  /** The queue or a resource has changed. */
  wake(): void {
    if (this.fleets.size) this.planning.wakeAt(Date.now() + GATHER_MILLISECONDS);
  }

  /** What "Test connection" found on a node. */
  report(login: number, fault: string | undefined): void {
    this.fleets.get(login)?.fleet.report(fault);
  }

  view(resource: string): FleetView[] {
    return Array.from(this.fleets, ([login, { fleet }]) => ({ login, fleet }))
      .filter(({ fleet }) => fleet.connection.login.resource.name === resource)
      .filter(({ fleet }) => fleet.connection.login.resource.pilots || fleet.own.length)
      .map(({ login, fleet }) => ({
        login,
        pause: fleet.pause ?? null,
        pilots: fleet.own.map((pilot) => this.viewOf(pilot)),
      }));
  }

  async stop(): Promise<void> {
    await Promise.all([this.planning.stop(), ...Array.from(this.fleets.values(), ({ fleet }) => fleet.stop())]);
  }

  private keepFleets(connections: Connection[]): void {
    const program = (): Promise<StoredFile[]> => this.programOnce();
    const out = new Set(Array.from(this.byToken.values(), ({ launch }) => launch.loginId));
    for (const connection of connections) {
      const { id, resource } = connection.login;
      const before = this.fleets.get(id);
      if (!before && !resource.pilots && !out.has(id)) continue;
      const fleet = before?.fleet ?? new Fleet(connection, this.context, this.byToken, program);
      this.fleets.set(id, { fleet, settings: resource.pilots });
      // New settings deserve a new try.
      if (!isDeepStrictEqual(before?.settings, resource.pilots)) fleet.report(undefined);
    }
    for (const [id, { fleet }] of this.fleets) {
      if (connections.includes(fleet.connection)) continue;
      this.fleets.delete(id);
      void fleet.stop();
    }
    for (const [token, pilot] of this.byToken) {
      if (this.fleets.has(pilot.launch.loginId)) continue;
      // Its scheduler is out of reach now. Without its token, a pending pilot ends as soon as it starts.
      this.byToken.delete(token);
      void removePilot(this.context.db, pilot);
    }
  }

  private programOnce(): Promise<StoredFile[]> {
    this.program ??= programInputs(this.context.files).catch((error: unknown) => {
      this.program = undefined;
      throw error;
    });
    return this.program;
  }

  /** It takes jobs only while its user could send them to the cluster. */
  private onCluster(machine: RegisteredLogin, { launch, ownerId }: Pilot, cluster: Login): RegisteredLogin {
    const user = this.users.find(({ id }) => id === ownerId);
    const { name, attributes, requirements, speed, pilots } = cluster.resource;
    return {
      ...machine,
      resource: { name, kind: 'agent', attributes, requirements, speed },
      config: { metered: cluster.config.metered },
      drained: machine.drained || cluster.drained || !pilots || !user || !mayUseLogin(user, cluster),
      pilot: launch,
    };
  }

  private plan(): number | undefined {
    const waiting = this.context.broker.pilotWork(Date.now()).filter(({ jobs }) => jobs.length);
    const byLogin = groupBy(waiting, ({ login }) => login.id);
    for (const [id, { fleet }] of this.fleets) fleet.serve(byLogin.get(id) ?? []);
    // A queue may open, or a reservation end, with no change to tell of it.
    return this.context.queue.jobs.size ? Date.now() + PLAN_MILLISECONDS : undefined;
  }

  private viewOf({ launch, ownerId, nativeId, agent, seenAt, isLeaving, createdAt }: Pilot): PilotView {
    return {
      token: launch.token,
      owner: { id: ownerId, name: this.users.find(({ id }) => id === ownerId)?.name ?? '' },
      partition: launch.partition,
      nativeId: nativeId ?? null,
      cpus: launch.spec.cpus,
      state: agent ? 'running' : seenAt || isLeaving ? 'leaving' : 'pending',
      jobs: agent ? this.context.attempts.at(agent).length : 0,
      createdAt,
    };
  }
}
