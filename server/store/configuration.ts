// The configuration, kept whole in one row, so that a change is in force entirely or not at all.
import { toPolicy } from '../model/configuration/policy';
import { type Configuration, type ConfigurationFile, configurationFile } from '../model/configuration/schema';
import { validate } from '../model/fields';
import type { Policy } from '../model/policy';
import type { ResourceInput } from '../model/resource';
import type { Viewer } from '../model/views';
import { batched } from './batching';
import { json } from './columns';
import type { Database, Transaction } from './database';
import { changeRegistry, insertResource, type NewLogin } from './registry';

const ONLY_ROW = { id: 1 };

export async function storedConfiguration(db: Transaction): Promise<ConfigurationFile> {
  return ((await db.configuration.findUnique({ where: ONLY_ROW }))?.file ?? {}) as ConfigurationFile;
}

/** On PostgreSQL this locks the row, so that two admins' changes are made one after the other. */
async function configurationForUpdate(tx: Transaction): Promise<ConfigurationFile> {
  const row = await tx.configuration.upsert({ where: ONLY_ROW, create: { ...ONLY_ROW, file: {} }, update: ONLY_ROW });
  return row.file as ConfigurationFile;
}

async function storeConfiguration(tx: Transaction, file: ConfigurationFile): Promise<void> {
  await tx.configuration.update({ where: ONLY_ROW, data: { file: json(file) } });
}

export interface Revision {
  file: ConfigurationFile;
  /** Those that change. A resource or login without an id is new. */
  resources: {
    id?: number;
    name: string;
    config: ResourceInput;
    hasMoved?: boolean;
    login?: NewLogin & { id?: number };
  }[];
  changes: string[];
}

/** If `revise` throws, nothing changes. */
export function reviseConfiguration(db: Database, revise: (stored: ConfigurationFile) => Revision): Promise<Revision> {
  return changeRegistry(db, async (tx) => {
    const revision = revise(await configurationForUpdate(tx));
    await storeConfiguration(tx, revision.file);
    for (const { id, name, config, hasMoved, login } of revision.resources) {
      if (id === undefined) {
        await insertResource(tx, name, config, login);
        continue;
      }
      await tx.resource.update({ where: { id }, data: { config: json(config), hostKeys: hasMoved ? [] : undefined } });
      if (login?.id) await tx.login.update({ where: { id: login.id }, data: { config: json(login.config) } });
      else if (login) await tx.login.create({ data: { ...login, resourceId: id, config: json(login.config) } });
    }
    return revision;
  });
}

export async function loadConfiguration(db: Transaction): Promise<{ configuration: Configuration; policy: Policy }> {
  const configuration = validate(configurationFile, await storedConfiguration(db));
  const users = await db.user.findMany({ select: { id: true, email: true } });
  return { configuration, policy: toPolicy(configuration, new Map(users.map(({ id, email }) => [email, id]))) };
}

const storedText = batched(async (db: Database) => {
  const rows = await db.$queryRaw<
    { id: number; text: string }[]
  >`SELECT id, CAST(file AS text) AS text FROM "Configuration"`;
  return new Map(rows.map(({ id, text }) => [Number(id), text]));
});

let lastRead: { text: string; configuration: Configuration } | undefined;

/** A policy that knows only this user, and so costs the same however many there are. Every submission reads one. */
export async function policyFor(db: Database, { id, email }: Viewer): Promise<Policy> {
  const text = (await storedText(db, ONLY_ROW.id)) ?? '{}';
  if (lastRead?.text !== text) lastRead = { text, configuration: validate(configurationFile, JSON.parse(text)) };
  return toPolicy(lastRead.configuration, new Map([[email, id]]));
}

/** The first admin chooses an address at the setup, and stays who they were in every list. */
export async function replaceAddress(tx: Transaction, before: string, after: string): Promise<void> {
  const text = JSON.stringify(await configurationForUpdate(tx), (_, value: unknown) =>
    typeof value === 'string' && value.trim().toLowerCase() === before ? after : value,
  );
  await storeConfiguration(tx, JSON.parse(text));
}
