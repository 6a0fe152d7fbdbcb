import { startPostgres } from '../e2e/support/postgres';
import { startServer, type TestServer } from '../e2e/support/server';
import type { Row } from './report';

type Measure = (server: TestServer) => Promise<Row[]>;

const { BENCH_DATABASE: only } = process.env;

/** Measures a new server on SQLite, then one on PostgreSQL. */
export async function onEachDatabase(measure: Measure): Promise<Row[]> {
  const rows = only === 'PostgreSQL' ? [] : await on('SQLite', measure);
  if (only === 'SQLite') return rows;
  const postgres = await startPostgres({ fsync: 'on' });
  return [...rows, ...(await on('PostgreSQL', measure, { DATABASE_URL: postgres.url }).finally(postgres.stop))];
}

async function on(database: string, measure: Measure, env = {}): Promise<Row[]> {
  console.error(` On ${database}`);
  const server = await startServer({ env });
  const rows = await measure(server).finally(() => server.stop());
  return rows.map((row) => ({ ...row, measure: `${database}: ${row.measure}` }));
}
