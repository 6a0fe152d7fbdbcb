// What is wrong with a configuration whose entries are each well formed.
import { parseMoment } from '../calendar';
import { messageOf, type Problem } from '../errors';
import { sum } from '../lists';
import { timeZoneOf } from './policy';
import { type Configuration, SECTION_NAMES } from './schema';

/** What a configuration may name outside itself. */
export interface World {
  emails: ReadonlySet<string>;
  /** With their cpus, where those are known. */
  resources: ReadonlyMap<string, number | undefined>;
}

export function contradictions(configuration: Configuration, world: World): Problem[] {
  return [
    ...unknownNames(configuration, world),
    ...pointlessEntries(configuration),
    ...projectCycles(configuration),
    ...clashingWindows(configuration, world),
  ];
}

function* unknownNames(configuration: Configuration, { emails, resources }: World): Generator<Problem> {
  const named = (entries: { name: string }[]): Set<string> => new Set(entries.map(({ name }) => name));
  const [queues, projects] = [named(configuration.queues), named(configuration.projects)];
  const references = {
    users: ['user or invitation with the address', emails],
    resources: ['resource', resources],
    resource: ['resource', resources],
    queues: ['queue', queues],
    defaultQueue: ['queue', queues],
    projects: ['project', projects],
    parent: ['project', projects],
    departments: ['department', named(configuration.departments)],
  } as const;
  const places = SECTION_NAMES.flatMap((section) =>
    configuration[section].map((entry, at): [string, object] => [`${section}.${at}.`, entry]),
  );
  places.push(['', { defaultQueue: configuration.defaultQueue }]);

  for (const [place, entry] of places) {
    for (const [key, [noun, known]] of Object.entries(references)) {
      for (const name of [(entry as Record<string, string | string[]>)[key] ?? []].flat()) {
        if (!known.has(name)) yield { path: place + key, message: `there is no ${noun} "${name}"` };
      }
    }
  }
}

function* pointlessEntries({ queues, limits, reservations }: Configuration): Generator<Problem> {
  const empty = (place: string, entry: object): Problem[] =>
    Object.entries(entry)
      .filter(([key, value]) => key !== 'per' && Array.isArray(value) && !value.length)
      .map(([key]) => ({ path: `${place}.${key}`, message: 'is an empty list; leave it out to mean all' }));

  for (const [at, queue] of queues.entries()) {
    yield* empty(`queues.${at}`, queue);
    if (queue.slots && (queue.maxCpus ?? 0) > queue.slots) {
      yield { path: `queues.${at}.maxCpus`, message: `is more than the queue's ${queue.slots} slots` };
    }
  }
  for (const [at, limit] of limits.entries()) {
    yield* empty(`limits.${at}`, limit);
    const amounts = [limit.jobs, limit.cpus, limit.memory, limit.gpus, ...Object.values(limit.licences ?? {})];
    if (amounts.every((amount) => amount === undefined)) {
      yield { path: `limits.${at}`, message: 'limits nothing: give jobs, cpus, memory, gpus or licences' };
    }
  }
  for (const [at, { users, projects }] of reservations.entries()) {
    if (!users?.length && !projects?.length) {
      yield {
        path: `reservations.${at}`,
        message: 'is for nobody: give users or projects, or list it under maintenance',
      };
    }
  }
}

function* projectCycles({ projects }: Configuration): Generator<Problem> {
  const parents = new Map(projects.map(({ name, parent }) => [name, parent]));
  for (const [at, { name, parent }] of projects.entries()) {
    const ancestors = new Set<string>();
    for (let above = parent; above && !ancestors.has(above); above = parents.get(above)) ancestors.add(above);
    if (ancestors.has(name)) {
      const circle = ancestors.size > 10 ? '' : `: ${[name, ...ancestors].join(' → ')}`;
      yield { path: `projects.${at}.parent`, message: `makes "${name}" a part of itself${circle}` };
    }
  }
}

interface Window {
  path: string;
  name: string;
  resource: string;
  from: number;
  to: number;
  cpus?: number;
  isMaintenance: boolean;
}

function* clashingWindows(configuration: Configuration, { resources }: World): Generator<Problem> {
  const timeZone = timeZoneOf(configuration);
  const windows: Window[] = [];
  for (const section of ['reservations', 'maintenance'] as const) {
    for (const [at, entry] of configuration[section].entries()) {
      const path = `${section}.${at}`;
      try {
        const [from, to] = [parseMoment(entry.from, timeZone), parseMoment(entry.to, timeZone, 'end')];
        if (from < to) windows.push({ ...entry, path, from, to, isMaintenance: section === 'maintenance' });
        else yield { path: `${path}.to`, message: 'must be later than "from"' };
      } catch (error) {
        yield { path, message: messageOf(error) };
      }
    }
  }

  for (const window of windows) {
    const { path, name, resource, from, cpus, isMaintenance } = window;
    if (isMaintenance && windows.some((other) => !other.isMaintenance && other.name === name)) {
      yield { path: `${path}.name`, message: `a reservation is already called "${name}"` };
    }
    // Whatever overlaps does so at the start of one of them.
    const open = windows.filter((other) => other.resource === resource && other.from <= from && from < other.to);
    const rival = open.find(
      (other) => other !== window && !(cpus && other.cpus) && !(isMaintenance && other.isMaintenance),
    );
    const [reserved, capacity = Infinity] = [sum(open, (other) => other.cpus), resources.get(resource)];
    if (rival) {
      yield { path, message: `overlaps "${rival.name}", and one of the two takes all of ${resource}` };
    } else if (cpus && reserved > capacity) {
      yield {
        path: `${path}.cpus`,
        message: `${reserved} cpus would be reserved at once, and ${resource} has ${capacity}`,
      };
    }
  }
}
