// The leader's sign of life. It has a table and a connection of its own, so that no long commit delays it.
import { Client } from 'pg';

export const BEAT_MILLISECONDS = 500;
const SILENCE_MILLISECONDS = 10_000;

const BEAT = `
  INSERT INTO "Heartbeat" SELECT id, 1 FROM "Lease" WHERE epoch = $1
  ON CONFLICT (id) DO UPDATE SET beats = "Heartbeat".beats % 1000000 + 1`;

/** The function that it returns throws once the lease or the database is lost. */
export async function openHeartbeat(connectionString: string, epoch: number): Promise<() => Promise<void>> {
  const patience = { connectionTimeoutMillis: SILENCE_MILLISECONDS, query_timeout: SILENCE_MILLISECONDS };
  // The next beat fails too, and tells.
  const client = new Client({ connectionString, ...patience }).on('error', () => {});
  await client.connect();
  // A busy disk must not make the leader look dead.
  await client.query('SET synchronous_commit = off');
  return async () => {
    const { rowCount } = await client.query(BEAT, [epoch]);
    if (!rowCount) throw new Error('Another engine has taken over this database.');
  };
}
