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

/** Inserts rows, or with `key` replaces those that are there. Many rows a statement, since Prisma's own way is slow. */
export async function write(transaction: Transaction, table: string, rows: Row[], key?: string[]): Promise<void> {
  const columns = Object.keys(rows[0] ?? {});
  const quoted = (names: string[]): string => names.map((name) => `"${name}"`).join(', ');
  const updates = columns.filter((name) => !key?.includes(name)).map((name) => `"${name}" = excluded."${name}"`);
  const into = Prisma.raw(`"${table}" (${quoted(columns)})`);
  const conflict = Prisma.raw(key ? `ON CONFLICT (${quoted(key)}) DO UPDATE SET ${updates.join(', ')}` : '');
  const cell = (value: Row[string]) => (typeof value === 'string' ? storable(value) : (value ?? null));
  for (let at = 0; at < rows.length; at += ROWS_PER_STATEMENT) {
    const values = rows
      .slice(at, at + ROWS_PER_STATEMENT)
      .map((row) => Prisma.sql`(${Prisma.join(columns.map((name) => cell(row[name])))})`);
    await transaction.$executeRaw`INSERT INTO ${into} VALUES ${Prisma.join(values)} ${conflict}`;
  }
}
