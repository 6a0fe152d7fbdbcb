// The configuration, kept whole in one row, so that a change is in force entirely or not at all.
import { toPolicy } from '../model/configuration/policy';
import { type Configuration, type ConfigurationFile, configurationFile } from '../model/configuration/schema';
import { validate } from '../model/fields';
import type { Policy } from '../model/policy';
import { json } from './columns';
import type { Transaction } from './database';

const ONLY_ROW = { id: 1 };

export async function storedConfiguration(db: Transaction): Promise<ConfigurationFile> {
  return ((await db.configuration.findUnique({ where: ONLY_ROW }))?.file ?? {}) as ConfigurationFile;
}

/** On PostgreSQL this locks the row, so that two admins' changes are made one after the other. */
export async function configurationForUpdate(tx: Transaction): Promise<ConfigurationFile> {
  const row = await tx.configuration.upsert({ where: ONLY_ROW, create: { ...ONLY_ROW, file: {} }, update: ONLY_ROW });
  return row.file as ConfigurationFile;
}

export async function storeConfiguration(tx: Transaction, file: ConfigurationFile): Promise<void> {
  await tx.configuration.update({ where: ONLY_ROW, data: { file: json(file) } });
}

export async function loadConfiguration(db: Transaction): Promise<{ configuration: Configuration; policy: Policy }> {
  const configuration = validate(configurationFile, await storedConfiguration(db));
  const users = await db.user.findMany({ select: { id: true, email: true } });
  return { configuration, policy: toPolicy(configuration, new Map(users.map(({ id, email }) => [email, id]))) };
}

/** The first admin chooses an address at the setup, and stays who they were in every list. */
export async function replaceAddress(tx: Transaction, before: string, after: string): Promise<void> {
  const text = JSON.stringify(await configurationForUpdate(tx), (_, value: unknown) =>
    typeof value === 'string' && value.trim().toLowerCase() === before ? after : value,
  );
  await storeConfiguration(tx, JSON.parse(text));
}
