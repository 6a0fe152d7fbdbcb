// Generates the Prisma client for both databases, in server/store/generated.
import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { schemas } from './schemas.mjs';

mkdirSync('prisma/derived', { recursive: true });
writeFileSync('prisma/derived/schema.prisma', schemas.postgresql);

const prisma = createRequire(import.meta.url).resolve('prisma/build/index.js');
// Generating never runs the native schema engine. Naming any file as that engine keeps Prisma from downloading it.
const env = { ...process.env, CHECKPOINT_DISABLE: '1', PRISMA_SCHEMA_ENGINE_BINARY: process.execPath };
for (const schema of ['prisma/schema.prisma', 'prisma/derived/schema.prisma']) {
  execFileSync(process.execPath, [prisma, 'generate', '--no-hints', '--schema', schema], {
    stdio: ['ignore', 2, 2],
    env,
  });
}
