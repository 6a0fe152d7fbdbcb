import type { Sharing } from './resource';
import type { Role } from './views';

export interface LoginAccess {
  ownerId: string;
  sharing: Sharing;
  /** User ids. */
  grants: string[];
  survey?: { readsServerData: boolean } | null;
}

/** Whether the user's jobs may run under the login. */
export function mayUseLogin(user: { id: string; role: Role }, login: LoginAccess): boolean {
  const isAdmin = user.role === 'admin';
  if (login.survey?.readsServerData && !isAdmin) return false;
  return (
    login.ownerId === user.id ||
    login.grants.includes(user.id) ||
    login.sharing === 'everyone' ||
    (login.sharing === 'admins' && isAdmin)
  );
}
