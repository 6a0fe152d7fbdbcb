import type { Viewer } from '../model/views';
import type { Database } from './database';
import { changeRegistry, insertResource } from './registry';
import { addUser, firstAdmin } from './users';

/** The first admin, who cannot sign in until the setup link is used, and this machine as their resource. */
export function addFirstAdmin(db: Database): Promise<Viewer> {
  return changeRegistry(db, async (tx) => {
    // Servers that start together take turns at this row.
    await tx.$executeRaw`UPDATE "Installation" SET name = name`;
    const earlier = await firstAdmin(tx);
    if (earlier) return earlier;
    const admin = await addUser(tx, { name: 'Admin', email: 'admin@gridbroker.invalid', role: 'admin' });
    const login = { ownerId: admin.id, config: {}, ownKey: false, sharing: 'admins' as const };
    await insertResource(tx, 'local', { name: 'local', kind: 'local' }, login);
    return admin;
  });
}
