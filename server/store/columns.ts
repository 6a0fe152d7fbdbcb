// Values on their way to and from columns, and pieces of the queries that Prisma cannot express.
import { Prisma } from './database';

/** A raw query gives a time as a Date, but SQLite gives the result of min() or max() as a number. */
export function epoch(time: Date | bigint | number | null): number | null {
  return time === null ? null : Number(time);
}

/** Of a time that was cast to text. SQLite keeps epoch milliseconds, and PostgreSQL prints a date in UTC. */
export const timeOf = (text: string): number => (text.includes(':') ? Date.parse(`${text}Z`) : Number(text));

/** A time as a parameter, where no column beside it tells its type. */
export const moment = (at: number): Prisma.Sql => Prisma.sql`CAST(${new Date(at)} AS timestamp)`;

/** The types of Json columns are interfaces, which Prisma's own type does not accept. */
export function json(value: object): Prisma.InputJsonValue {
  return value as Prisma.InputJsonValue;
}

/** Joins the conditions that are present. */
export function all(...conditions: (Prisma.Sql | undefined | false | '')[]): Prisma.Sql {
  const present = conditions.filter((condition) => typeof condition === 'object');
  return present.length ? Prisma.join(present, ' AND ') : Prisma.sql`TRUE`;
}

export function among(column: string, values: readonly (string | number)[]): Prisma.Sql {
  return values.length ? Prisma.sql`${Prisma.raw(column)} IN (${Prisma.join(values)})` : Prisma.sql`FALSE`;
}

/** Prisma's own code differs between a model's query and a raw one. */
export function isDuplicate(error: unknown): boolean {
  const { meta } = Object(error) as { meta?: { driverAdapterError?: { cause?: { kind?: string } } } };
  return meta?.driverAdapterError?.cause?.kind === 'UniqueConstraintViolation';
}
