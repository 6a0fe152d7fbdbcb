import { TRPCError } from '@trpc/server';
import { isAdmin, steers } from '../../model/rights';
import type { JobRow, Viewer } from '../../model/views';
import type { Database } from '../../store/database';
import { ownersOf } from '../../store/jobs';
import { forbidden, notFound } from '../errors';

/** Whether the viewer may see and change what belongs to this owner. */
export const actsFor = (viewer: Viewer, ownerId: string): boolean => viewer.id === ownerId || isAdmin(viewer);

export function requireUser(viewer: Viewer | undefined): Viewer {
  if (!viewer) throw new TRPCError({ code: 'UNAUTHORIZED', message: 'Sign in, or give a valid API token.' });
  return viewer;
}

export function requireSubmitter({ submits, scope }: Viewer): void {
  if (scope === 'read') throw forbidden('This token may only read.');
  if (!submits) throw forbidden('You may not submit jobs. Ask an admin for that right.');
}

export const noSuchJob = (id: string): TRPCError => notFound(`There is no job ${id}.`);

/** `mayAct` is `steers` where an operator's right is enough. */
export async function requireOwnJobs(
  db: Database,
  viewer: Viewer,
  ids: string[],
  mayAct: typeof actsFor = actsFor,
): Promise<void> {
  const owners = await ownersOf(db, ids);
  for (const id of ids) {
    const ownerId = owners.get(id);
    if (!ownerId) throw noSuchJob(id);
    if (!mayAct(viewer, ownerId)) throw forbidden(`Job ${id} belongs to another user.`);
  }
}

export function rowFor(viewer: Viewer, row: JobRow): JobRow {
  return steers(viewer, row.owner.id) ? row : { ...row, reason: null };
}
