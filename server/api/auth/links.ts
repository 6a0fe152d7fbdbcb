import type { NewLink } from '../../model/views';
import type { Database } from '../../store/database';
import { addLink, type LinkPurpose } from '../../store/links';
import { hashOf, newToken } from './secrets';

const DAYS_VALID = { setup: 365, invitation: 7, reset: 1 };
const PAGES = { setup: '/setup', invitation: '/invite', reset: '/reset' };

/** The token follows a #, which browsers never send, so it is in no log. */
export async function issueLink(db: Database, purpose: LinkPurpose, createdBy?: string): Promise<NewLink> {
  const token = newToken();
  const expiresAt = Date.now() + DAYS_VALID[purpose.kind] * 86_400_000;
  await addLink(db, purpose, { hash: hashOf(token), expiresAt, createdBy });
  return { path: `${PAGES[purpose.kind]}#${token}`, expiresAt };
}
