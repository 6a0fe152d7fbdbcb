import { join } from 'node:path';

/** This runs from dist/chunks. */
export const MIGRATIONS: string = join(import.meta.dirname, '../../prisma/migrations');
