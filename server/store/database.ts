import { PrismaPg } from '@prisma/adapter-pg';
import { PrismaClient as PostgresClient } from './generated/postgresql/client';
import { Prisma, PrismaClient } from './generated/sqlite/client';
import { SqliteAdapter } from './sqlite';
import { sqliteFile } from './sqlite-file';

export { Prisma };

/** Both clients come from one schema, so the type of one serves for either. */
export type Database = PrismaClient;

/** On SQLite a transaction holds the only connection: a query on the Database itself, made inside one, never returns. */
export type Transaction = Prisma.TransactionClient;

/** The other error formats take a stack trace at every query. */
const options = { transactionOptions: { maxWait: 60_000, timeout: 60_000 }, errorFormat: 'minimal' } as const;

/** `url` is `file:PATH` or `postgresql://...`. */
export function connect(url: string): Database {
  const file = sqliteFile(url);
  if (file) return new PrismaClient({ adapter: new SqliteAdapter(file), ...options });
  const adapter = new PrismaPg({
    connectionString: url,
    connectionTimeoutMillis: options.transactionOptions.maxWait,
    keepAlive: true,
    keepAliveInitialDelayMillis: 5000,
  });
  return new PostgresClient({ adapter, ...options }) as unknown as Database;
}
