import type { Viewer } from '../../model/views';
import { userWithToken } from '../../store/tokens';
import { activeUser, firstAdmin } from '../../store/users';
import type { Services } from '../services';
import { hashOf } from './secrets';

/** A request that has a bearer token is judged by that alone, never by its cookies. */
export async function authenticate(
  { db, sessions, adminToken }: Services,
  headers: Headers,
): Promise<Viewer | undefined> {
  const token = bearerToken(headers);
  if (token !== undefined) {
    const hash = hashOf(token);
    return hash === hashOf(adminToken) ? firstAdmin(db) : userWithToken(db, hash);
  }
  const userId = await sessions.userIdOf(headers);
  return userId ? activeUser(db, userId) : undefined;
}

export function bearerToken(headers: Headers): string | undefined {
  return /^Bearer\s+(.*)$/i.exec(headers.get('authorization') ?? '')?.[1];
}
