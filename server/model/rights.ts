// Who may do what. The server enforces these, and the pages use them to decide what to offer.
import type { Viewer } from './views';

/** What a token may do of all that its user may. */
export const TOKEN_SCOPES = ['all', 'submit', 'read'] as const;
export type TokenScope = (typeof TOKEN_SCOPES)[number];

type Holder = Pick<Viewer, 'role' | 'scope'>;

export const isAdmin = ({ role, scope }: Holder): boolean => role === 'admin' && scope !== 'submit';

/** Operators steer everyone's jobs and drain resources. Admins are operators too. */
export const isOperator = ({ role, scope }: Holder): boolean => role !== 'user' && scope !== 'submit';

/** Whether the viewer may steer this owner's jobs, and learn why they wait. */
export const steers = (viewer: Viewer, ownerId: string): boolean => viewer.id === ownerId || isOperator(viewer);
