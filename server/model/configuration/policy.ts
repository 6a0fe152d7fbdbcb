import { localTimeZone, parseMoment } from '../calendar';
import { parseHours } from '../hours';
import { DEFAULT_POLICY, type Policy } from '../policy';
import { DEFAULT_PATIENCE, type Patience } from '../satisfaction';
import type { Configuration } from './schema';

export const DEFAULT_TICKETS: number = DEFAULT_POLICY.defaultTickets;

/** Looking it up takes longer than all the rest of a policy. */
let ownTimeZone: string | undefined;

export function timeZoneOf({ timeZone }: Configuration): string {
  ownTimeZone ??= localTimeZone();
  return timeZone ?? ownTimeZone;
}

export function toPatience({ base = DEFAULT_PATIENCE.baseSeconds, ...same }: Configuration['patience'] = {}): Patience {
  const { factor = DEFAULT_PATIENCE.factor, steepness = DEFAULT_PATIENCE.steepness } = same;
  return { factor, baseSeconds: base, steepness };
}

/** `userIds` are by email address. Someone who is only invited keeps their address, which is nobody's id. */
export function toPolicy(configuration: Configuration, userIds: ReadonlyMap<string, string>): Policy {
  const { queues, projects, departments, limits, reservations, maintenance } = configuration;
  const timeZone = timeZoneOf(configuration);
  const ids = (emails?: string[]): string[] | undefined => emails?.map((email) => userIds.get(email) ?? email);
  const windows: Configuration['reservations'] = [...reservations, ...maintenance];
  return {
    queues: queues.map(({ policy = 'balanced', users, maxMemory, maxTime, hours, ...same }) => ({
      ...same,
      ordering: policy,
      users: ids(users),
      maxMemoryBytes: maxMemory,
      maxTimeSeconds: maxTime,
      hours: hours?.map((text) => parseHours(text, timeZone)),
    })),
    defaultQueue: configuration.defaultQueue,
    projects: projects.map(({ tickets = DEFAULT_TICKETS, functional = 0, override = 0, users, ...same }) => ({
      ...same,
      tickets,
      functional,
      override,
      users: ids(users),
    })),
    departments: departments.map(({ users, ...same }) => ({ ...same, users: ids(users) ?? [] })),
    limits: limits.map(({ users, projects, departments, queues, resources, per = [], memory, ...same }) => ({
      ...same,
      only: { user: ids(users), project: projects, department: departments, queue: queues, resource: resources },
      per: [...new Set(per)],
      memoryBytes: memory,
    })),
    reservations: windows.map(({ from, to, users, projects = [], ...same }) => ({
      ...same,
      from: parseMoment(from, timeZone),
      to: parseMoment(to, timeZone, 'end'),
      users: ids(users) ?? [],
      projects,
    })),
    weights: { ...DEFAULT_POLICY.weights, ...configuration.weights },
    patience: toPatience(configuration.patience),
    milp: configuration.milp,
    halfLifeSeconds: configuration.halfLife ?? DEFAULT_POLICY.halfLifeSeconds,
    defaultTickets: configuration.defaultTickets ?? DEFAULT_TICKETS,
  };
}
