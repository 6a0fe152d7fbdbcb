import { isDeepStrictEqual } from 'node:util';
import { stringify } from 'yaml';
import { readDocument } from '../../model/document';
import { invalid } from '../../model/errors';
import { KIND_LABELS } from '../../model/kinds';
import type { FleetView } from '../../model/pilots';
import { type HostKey, joinResourceFile, resourceFile, type Sharing, splitResourceFile } from '../../model/resource';
import { formatDuration, formatSize } from '../../model/units';
import type { LoginView, ResourceDetail } from '../../model/views';
import { api } from '../client';
import { readUserFile } from '../files';
import { facts, type JsonOption, localTime, print, table, tell } from '../output';
import { located } from '../problems';
import { Prompter } from '../prompt';
import { advise, findLogin, publicKeyAdvice } from './login';

export async function list(options: JsonOption): Promise<void> {
  print(options, await api.resources.list.query(), (resources) =>
    table([
      ['NAME', 'KIND', 'STATE', 'FREE CPUS', 'PENDING', 'OUR JOBS', 'YOUR LOGIN', 'MEASURED'],
      ...resources.map(({ name, kind, state, load, liveAttempts, usable, surveyedAt }) => [
        name,
        kind,
        state,
        load && `${load.freeCpus} of ${load.cpus}`,
        load?.pendingJobs,
        liveAttempts,
        usable ? 'yes' : 'no',
        localTime(surveyedAt),
      ]),
    ]),
  );
}

export async function show(name: string, options: JsonOption & { yaml?: boolean }): Promise<void> {
  const resource = await api.resources.get.query({ name });
  if (!options.yaml) {
    const fleets = await api.pilots.list.query({ resource: name });
    return print(options, { ...resource, fleets }, () =>
      [describe(resource), ...fleets.map(describeFleet)].join('\n\n'),
    );
  }
  const { config } = resource;
  if (!config) throw new Error("Only admins may see a resource's file.");
  const file = joinResourceFile(config, (await findLogin(name))?.config ?? undefined);
  process.stdout.write(options.json ? `${JSON.stringify(file)}\n` : stringify(file, { lineWidth: 0 }));
}

export async function add(file: string, options: JsonOption & { ownKey?: boolean; share?: Sharing }): Promise<void> {
  const { written, locate } = readDocument(resourceFile, await readUserFile(file), file);
  const { ownKey, share: sharing } = options;
  const resource = await located(locate, () => api.resources.add.mutate({ file: written, ownKey, sharing }));
  print(options, resource, describe);
  const login = resource.logins.find(({ id }) => id === resource.loginId);
  if (login?.ownKey) tell(`${publicKeyAdvice(login)}\n${await api.logins.publicKey.query({ id: login.id })}`);
  if (login) advise(login);
}

export async function edit(file: string, options: JsonOption): Promise<void> {
  const { written, value, locate } = readDocument(resourceFile, await readUserFile(file), file);
  const { name } = value;
  const { resource, login: config } = splitResourceFile(written);
  await located(locate, async () => {
    const login = await findLogin(name);
    await api.resources.update.mutate({ name, config: resource });
    const isChanged = !isDeepStrictEqual(login?.config, JSON.parse(JSON.stringify(config)));
    if (login && isChanged) await api.logins.update.mutate({ id: login.id, config });
  });
  await show(name, options);
}

export async function drain(name: string, options: JsonOption): Promise<void> {
  await api.resources.drain.mutate({ name, drained: true });
  print(options, { name, drained: true }, () => `${name} gets no new work. Its jobs go on.`);
}

export async function resume(name: string, options: JsonOption): Promise<void> {
  await api.resources.drain.mutate({ name, drained: false });
  print(options, { name, drained: false }, () => `${name} gets work again.`);
}

export async function remove(name: string, options: JsonOption & { abandon?: boolean }): Promise<void> {
  await api.resources.remove.mutate({ name, abandon: options.abandon });
  print(options, { name, removed: true }, () => `Removed ${name}.`);
}

export async function trust(name: string, options: JsonOption & { fingerprint?: string[] }): Promise<void> {
  const fingerprints = options.fingerprint ?? (await ask(await api.resources.scanHostKeys.mutate({ name })));
  await api.resources.confirmHostKeys.mutate({ name, fingerprints });
  print(options, { name, fingerprints }, () => `Confirmed the host keys of ${name}.`);
}

async function ask(keys: HostKey[]): Promise<string[]> {
  tell(table(keys.map(({ type, fingerprint }) => [type, fingerprint])));
  using prompter = new Prompter();
  if (!(await prompter.confirm('Are these the fingerprints that the site publishes?'))) {
    throw invalid('', 'Nothing was confirmed.');
  }
  return keys.map(({ fingerprint }) => fingerprint);
}

function describe(resource: ResourceDetail): string {
  const { name, kind, description, host, state, load, surveyedAt, partitions, logins } = resource;
  const summary = facts({
    Resource: name,
    Kind: KIND_LABELS[kind],
    Description: description,
    Host: host,
    State: state,
    'Free cpus': load && `${load.freeCpus} of ${load.cpus}`,
    'Free GPUs': load?.gpus ? `${load.freeGpus} of ${load.gpus}` : undefined,
    Measured: localTime(surveyedAt),
  });
  const partitionRows = partitions.map((partition) => [
    `${partition.name}${partition.isDefault ? ' (default)' : ''}`,
    partition.up ? 'up' : 'down',
    partition.nodes.length,
    partition.maxTimeSeconds && formatDuration(partition.maxTimeSeconds),
    partition.maxMemoryBytes && formatSize(partition.maxMemoryBytes),
    partition.pendingJobs,
  ]);
  const loginRows = logins.map((login) => [
    login.id,
    login.account,
    login.owner.name,
    login.state,
    usersOf(login),
    login.message,
  ]);
  return [
    summary,
    partitions.length &&
      table([['PARTITION', 'STATE', 'NODES', 'MAX TIME', 'MAX MEMORY', 'PENDING'], ...partitionRows]),
    logins.length && table([['LOGIN', 'ACCOUNT', 'OWNER', 'STATE', 'USED BY', 'MESSAGE'], ...loginRows]),
  ]
    .filter(Boolean)
    .join('\n\n');
}

function describeFleet({ login, pilots, pause }: FleetView): string {
  const rows = pilots.map(({ nativeId, state, owner, partition, cpus, jobs }) => [
    nativeId,
    state,
    owner.name,
    partition,
    cpus,
    jobs,
  ]);
  const standing = pause ? `paused until ${localTime(pause.until)}. ${pause.reason}` : `${pilots.length} out`;
  const list = rows.length ? `\n${table([['PILOT', 'STATE', 'FOR', 'PARTITION', 'CPUS', 'JOBS'], ...rows])}` : '';
  return `Pilots of login ${login}: ${standing}${list}`;
}

function usersOf({ sharing, accountUsers }: LoginView): string {
  return sharing === 'everyone' ? sharing : accountUsers.map(({ name }) => name).join(', ');
}
