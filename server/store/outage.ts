// Failures of the database that pass by themselves. Prisma wraps the drivers' errors in several ways, but keeps their words.
import { messageOf } from '../model/errors';

const FULL = /SQLITE_FULL|database or disk is full|No space left on device/i;
const AWAY = new RegExp(
  [
    "Can't reach database server|Server has closed the connection|Operation has timed out",
    'Connection terminated|terminating connection|the database system is|not queryable',
    'timeout exceeded when trying to connect|Query read timeout|read-only transaction',
    '(connect|read|write) E[A-Z]+|getaddrinfo',
  ].join('|'),
);

/** What to tell people, or undefined for any other error. */
export function outageOf(error: unknown): string | undefined {
  const words = messageOf(error);
  if (FULL.test(words)) return "The database's disk is full. Work goes on once there is room.";
  return AWAY.test(words) ? 'The database does not answer. Work goes on once it does.' : undefined;
}
