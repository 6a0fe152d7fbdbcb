// Among the resources, those that agents offer. There may be thousands, so they are read a page at a time.
import { MACHINES_ON_A_PAGE } from '../model/machines';
import { PILOT_PREFIX } from '../model/pilots';
import type { Database, Prisma } from './database';
import { type ResourceRecord, readResources } from './registry';

/** A pilot's agent is shown with its cluster, and not as a resource. */
export const NO_PILOT: Prisma.ResourceWhereInput = {
  NOT: { name: { startsWith: PILOT_PREFIX }, logins: { some: { transient: true } } },
};
const WITH_AGENT = { credentialHash: { not: null } };

export async function findMachines(
  db: Database,
  { search, ownerId, page }: { search?: string; ownerId?: string; page: number },
): Promise<{ total: number; machines: ResourceRecord[] }> {
  const where = { ...NO_PILOT, name: { contains: search }, logins: { some: { ...WITH_AGENT, ownerId } } };
  const range = { skip: (page - 1) * MACHINES_ON_A_PAGE, take: MACHINES_ON_A_PAGE };
  return { total: await db.resource.count({ where }), machines: await readResources(db, where, range) };
}

export function listResources(db: Database, withMachines: boolean): Promise<ResourceRecord[]> {
  return readResources(db, withMachines ? NO_PILOT : { logins: { none: WITH_AGENT } });
}
