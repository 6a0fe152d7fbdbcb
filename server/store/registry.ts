// Resources and logins as people enter them. Every change comes with the command that tells the engine.
import { sum } from '../model/lists';
import type { HostKey, LoginInput, ResourceInput, Sharing } from '../model/resource';
import type { LoginState } from '../model/states';
import type { LoginSurvey } from '../model/survey';
import { liveAttempts } from './attempts';
import { epoch, isDuplicate, json } from './columns';
import { addCommand } from './commands';
import type { Database, Prisma, Transaction } from './database';

export interface NewLogin {
  ownerId: string;
  config: LoginInput;
  ownKey: boolean;
  sharing: Sharing;
}

export interface LoginRecord extends NewLogin {
  id: number;
  /** User ids. */
  grants: string[];
  state: LoginState;
  message: string | null;
  survey: LoginSurvey | null;
  surveyedAt: number | null;
}

export interface ResourceRecord {
  id: number;
  name: string;
  config: ResourceInput;
  drained: boolean;
  stoppedBy: string | null;
  hostKeys: HostKey[];
  logins: LoginRecord[];
}

/** By name, each with all its logins. */
export function findResources(
  db: Database,
  { name, loginId }: { name?: string; loginId?: number } = {},
): Promise<ResourceRecord[]> {
  return readResources(db, { name, logins: loginId === undefined ? undefined : { some: { id: loginId } } });
}

export async function readResources(
  db: Database,
  where: Prisma.ResourceWhereInput,
  range?: { skip: number; take: number },
): Promise<ResourceRecord[]> {
  const rows = await db.resource.findMany({
    where,
    ...range,
    include: { logins: { include: { grants: true } } },
    orderBy: { name: 'asc' },
  });
  return rows.map((row) => ({
    ...row,
    // Prisma cannot split a query for thousands of resources' logins if it has to sort them.
    logins: row.logins
      .toSorted((a, b) => a.id - b.id)
      .map((login) => ({
        ...login,
        grants: login.grants.map(({ userId }) => userId),
        surveyedAt: epoch(login.surveyedAt),
      })),
  })) as unknown as ResourceRecord[];
}

/** How many logins are in each state. */
export async function loginStates(db: Database): Promise<[string, number][]> {
  return (await db.login.groupBy({ by: ['state'], _count: true })).map(({ state, _count }) => [state, _count]);
}

export function changeRegistry<Result>(db: Database, change: (tx: Transaction) => Promise<Result>): Promise<Result> {
  return db.$transaction(async (tx) => {
    await addCommand(tx, { kind: 'registry' });
    return change(tx);
  });
}

/** False when the name is taken. */
export async function addResource(
  db: Database,
  name: string,
  config: ResourceInput,
  login?: NewLogin,
): Promise<boolean> {
  try {
    await changeRegistry(db, (tx) => insertResource(tx, name, config, login));
    return true;
  } catch (error) {
    if (isDuplicate(error)) return false;
    throw error;
  }
}

export async function insertResource(
  tx: Transaction,
  name: string,
  config: ResourceInput,
  login?: NewLogin,
): Promise<void> {
  const logins = login && { create: { ...login, config: json(login.config) } };
  await tx.resource.create({ data: { name, config: json(config), hostKeys: [], logins } });
}

export async function updateResource(
  db: Database,
  id: number,
  { config, hostKeys, ...same }: Partial<Pick<ResourceRecord, 'config' | 'drained' | 'stoppedBy' | 'hostKeys'>>,
): Promise<void> {
  const data = { ...same, config: config && json(config), hostKeys: hostKeys && json(hostKeys) };
  await changeRegistry(db, (tx) => tx.resource.update({ where: { id }, data }));
}

export async function countLiveAttempts(db: Transaction, logins: { id: number }[]): Promise<number> {
  const counts = await liveAttempts(db);
  return sum(logins, ({ id }) => counts.get(id));
}

/** Removes nothing while attempts there are live, and returns their number. */
export function removeResource(db: Database, resourceId: number): Promise<number> {
  return changeRegistry(db, async (tx) => {
    const live = await countLiveAttempts(tx, await tx.login.findMany({ where: { resourceId }, select: { id: true } }));
    if (!live) await tx.resource.deleteMany({ where: { id: resourceId } });
    return live;
  });
}

export async function addLogin(db: Database, resourceId: number, login: NewLogin): Promise<number> {
  const data = { ...login, resourceId, config: json(login.config) };
  return (await changeRegistry(db, (tx) => tx.login.create({ data }))).id;
}

export async function updateLogin(db: Database, id: number, config: LoginInput): Promise<void> {
  await changeRegistry(db, (tx) => tx.login.update({ where: { id }, data: { config: json(config) } }));
}

export async function shareLogin(db: Database, id: number, sharing: Sharing, userIds: string[]): Promise<void> {
  const grants = { deleteMany: {}, create: [...new Set(userIds)].map((userId) => ({ userId })) };
  await changeRegistry(db, (tx) => tx.login.update({ where: { id }, data: { sharing, grants } }));
}

/** Removes nothing while attempts under it are live, and returns their number. */
export function removeLogin(db: Database, id: number): Promise<number> {
  return changeRegistry(db, async (tx) => {
    const live = await countLiveAttempts(tx, [{ id }]);
    if (!live) await tx.login.deleteMany({ where: { id } });
    return live;
  });
}
