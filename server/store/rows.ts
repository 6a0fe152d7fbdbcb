// Reading and writing many rows at once.
import { Prisma, type Transaction } from './database';

export type Row = Record<string, string | number | bigint | boolean | Date | undefined>;

/** Both databases take 32,766 parameters in a statement, and parse a short one faster. */
const ROWS_PER_STATEMENT = 500;
const IDS_PER_QUERY = 900;

/** PostgreSQL refuses NUL and broken surrogates, which a site's message may hold. */
export const storable = (text: string): string => text.toWellFormed().replaceAll('\0', '');

export async function inParts<Id, Found>(ids: Id[], query: (part: Id[]) => Promise<Found[]>): Promise<Found[]> {
  const parts: Found[][] = [];
  for (let at = 0; at < ids.length; at += IDS_PER_QUERY) parts.push(await query(ids.slice(at, at + IDS_PER_QUERY)));
  return parts.flat();
}

const quoted = (names: string[]): string => names.map((name) => `"${name}"`).join(', ');
const columnsOf = (rows: Row[]): string[] => Object.keys(rows[0] ?? {});

/** Many rows a statement, since Prisma's own way is slow. */
function* inserts(table: string, rows: Row[]): Generator<Prisma.Sql> {
  const columns = columnsOf(rows);
  const into = Prisma.raw(`"${table}" (${quoted(columns)})`);
  const cell = (value: Row[string]) => (typeof value === 'string' ? storable(value) : (value ?? null));
  for (let at = 0; at < rows.length; at += ROWS_PER_STATEMENT) {
    const values = rows
      .slice(at, at + ROWS_PER_STATEMENT)
      .map((row) => Prisma.sql`(${Prisma.join(columns.map((name) => cell(row[name])))})`);
    yield Prisma.sql`INSERT INTO ${into} VALUES ${Prisma.join(values)}`;
  }
}

/** Inserts rows, or with `key` replaces those that are there. */
export async function write(transaction: Transaction, table: string, rows: Row[], key?: string[]): Promise<void> {
  const updates = columnsOf(rows)
    .filter((name) => !key?.includes(name))
    .map((name) => `"${name}" = excluded."${name}"`);
  const conflict = Prisma.raw(key ? `ON CONFLICT (${quoted(key)}) DO UPDATE SET ${updates.join(', ')}` : '');
  for (const insert of inserts(table, rows)) await transaction.$executeRaw`${insert} ${conflict}`;
}

/** The ids that the rows were given. Both databases number them in order, though they may return them in any. */
export async function writeNumbered(transaction: Transaction, table: string, rows: Row[]): Promise<number[]> {
  const ids: number[] = [];
  for (const insert of inserts(table, rows)) {
    for (const { id } of await transaction.$queryRaw<{ id: number | bigint }[]>`${insert} RETURNING id`)
      ids.push(Number(id));
  }
  return ids.sort((a, b) => a - b);
}
