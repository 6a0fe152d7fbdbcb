// The Prisma schema for each database. PostgreSQL's is derived from SQLite's, and belongs in prisma/derived.
import { readFileSync } from 'node:fs';

const sqlite = readFileSync('prisma/schema.prisma', 'utf8');
const postgresql = sqlite
  .replace('provider = "sqlite"', 'provider = "postgresql"')
  .replace('../server/store/generated/sqlite', '../../server/store/generated/postgresql');

export const schemas = { sqlite, postgresql };
