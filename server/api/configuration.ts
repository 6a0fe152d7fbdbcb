// Reading and changing the whole configuration: how the grid is shared, and the registry's resources.
import type { z } from 'zod';
import { contradictions, type World } from '../model/configuration/contradictions';
import { differences, differs, pathIn, type Tree, type WholeFile, withTypes } from '../model/configuration/merge';
import { type ConfigurationFile, configurationFile } from '../model/configuration/schema';
import { InputError, type Problem } from '../model/errors';
import { problemsOf, validate } from '../model/fields';
import { sum } from '../model/lists';
import { joinResourceFile, type ResourceFile, resourceFile, splitResourceFile } from '../model/resource';
import type { Viewer } from '../model/views';
import { liveAttempts } from '../store/attempts';
import { type Revision, reviseConfiguration, storedConfiguration } from '../store/configuration';
import type { Database } from '../store/database';
import { listInvitations } from '../store/links';
import { findResources, type LoginRecord, type ResourceRecord } from '../store/registry';
import { listUsers } from '../store/users';
import { checkAccountChange, checkLogin } from './login-rules';
import { checkResourceChange } from './resource-rules';

const MOST_PROBLEMS = 50;

export interface Edit {
  /** What the user wrote, in whose terms problems are reported. */
  part: Tree;
  apply(before: WholeFile): Tree;
  dryRun?: boolean;
}

export async function exportConfiguration(db: Database): Promise<WholeFile> {
  return wholeOf(await storedConfiguration(db), await findResources(db));
}

/** Checks the result as a whole, and stores all of it or nothing. Returns what has changed. */
export async function editConfiguration(
  db: Database,
  viewer: Viewer,
  { part, apply, dryRun }: Edit,
): Promise<string[]> {
  const registry = await findResources(db);
  const people = [...(await listUsers(db)), ...(await listInvitations(db))];
  const emails = new Set(people.map(({ email }) => email));
  const live = await liveAttempts(db);

  function revise(stored: ConfigurationFile): Revision {
    const before = wholeOf(stored, registry);
    const after = apply(before) as WholeFile;
    const { resources = [], ...file } = after;
    const problems: Problem[] = [];
    const revised = resources.flatMap((resource, at) => {
      try {
        return reviseResource(viewer, resource, registry, live) ?? [];
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        const place = (path: string): string => `resources.${at}${path && '.'}${path}`;
        problems.push(...error.problems.map(({ path, message }) => ({ path: place(path), message })));
        return [];
      }
    });

    // A resource may since have shrunk or gone, or an invitation expired. That must not block other changes.
    const keyIn = (whole: Tree, { path, message }: Problem): string => `${pathIn({}, whole, path)} ${message}`;
    const old = problemsWith(stored, { emails, resources: capacities(registry, before.resources) });
    const known = new Set(old.map((problem) => keyIn(before, problem)));
    const found = problemsWith(file, { emails, resources: capacities(registry, resources) });
    const all = problems.concat(found.filter((problem) => !known.has(keyIn(after, problem))));
    if (all.length) {
      const shown = all.slice(0, MOST_PROBLEMS);
      throw new InputError(shown.map(({ path, message }) => ({ path: pathIn(part, after, path), message })));
    }
    return { file, resources: revised, changes: differences(before, after) };
  }

  return (dryRun ? revise(await storedConfiguration(db)) : await reviseConfiguration(db, revise)).changes;
}

function problemsWith(file: ConfigurationFile, world: World): Problem[] {
  const { data, error } = configurationFile.safeParse(file);
  return error ? problemsOf(error) : contradictions(data, world);
}

/** A login with a key of its own is one person's, and its key a secret. */
const adminLogin = ({ logins }: ResourceRecord): LoginRecord | undefined => logins.find(({ ownKey }) => !ownKey);

const fileOf = (resource: ResourceRecord): ResourceFile =>
  joinResourceFile(resource.config, adminLogin(resource)?.config);

/** Agents are left out: their owners configure them. */
function wholeOf(file: ConfigurationFile, registry: ResourceRecord[]): WholeFile {
  const typed = <Written>(schema: z.ZodType, written: Written): Written =>
    withTypes(JSON.parse(JSON.stringify(written)), schema.parse(written));
  const resources = registry.filter(({ config }) => config.kind !== 'agent').map(fileOf);
  return { ...typed(configurationFile, file), resources: resources.map((entry) => typed(resourceFile, entry)) };
}

function capacities(registry: ResourceRecord[], files: ResourceFile[] = []): World['resources'] {
  const cpus = new Map<string, number | undefined>();
  for (const { name, logins } of registry) {
    const surveyed = logins.map(({ survey }) => sum(survey?.nodes ?? [], (node) => node.cpus));
    cpus.set(name, Math.max(0, ...surveyed) || undefined);
  }
  for (const file of files) cpus.set(String(file.name), Number(file.cpus) || cpus.get(String(file.name)));
  return cpus;
}

/** Under the rules for adding and editing one resource. Undefined when it stays as it is. */
function reviseResource(
  viewer: Viewer,
  file: ResourceFile,
  registry: ResourceRecord[],
  live: Map<number, number>,
): Revision['resources'][number] | undefined {
  const resource = registry.find(({ name }) => name === file.name);
  if (resource && !differs(fileOf(resource), file)) return undefined;

  validate(resourceFile, file);
  const { resource: config, login } = splitResourceFile(file);
  checkLogin(viewer, config, login, false);
  const newLogin = { ownerId: viewer.id, config: login, ownKey: false, sharing: 'private' as const };
  if (!resource) return { name: String(file.name), config, login: newLogin };

  const { hasMoved } = checkResourceChange(resource, config);
  const old = adminLogin(resource);
  if (old) checkAccountChange(old.config, login, live.get(old.id) ?? 0);
  const changedLogin = differs(old?.config ?? {}, login) ? { ...newLogin, id: old?.id } : undefined;
  return { id: resource.id, name: resource.name, config, hasMoved, login: changedLogin };
}
