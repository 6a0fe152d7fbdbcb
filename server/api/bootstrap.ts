import { providerSettings } from '../model/provider';
import type { Database } from '../store/database';
import { addFirstAdmin } from '../store/first-start';
import { checkInstallation } from '../store/installation';
import { firstAdmin, hasPassword } from '../store/users';
import { issueLink } from './auth/links';
import { ensureSecrets } from './auth/secrets';

export interface Bootstrapped {
  /** The same at every start. */
  adminToken: string;
  /** Follows the server's address. Each start makes a new one, until the first admin has used it. */
  setupPath?: string;
}

/** Runs at every start, once the database is migrated. */
export async function bootstrap(db: Database, dataDirectory: string): Promise<Bootstrapped> {
  // A slip in these stops the start, and not the first request.
  providerSettings(process.env);
  await checkInstallation(db, dataDirectory);
  const { adminToken } = ensureSecrets(dataDirectory);
  const admin = (await firstAdmin(db)) ?? (await addFirstAdmin(db));
  if (await hasPassword(db, admin.id)) return { adminToken };
  return { adminToken, setupPath: (await issueLink(db, { kind: 'setup', userId: admin.id })).path };
}
