// Usage, as root and after a build: npx tsx e2e/releases/make.ts. Keeps a data directory of this release.
import { execFileSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { version } from '../../package.json';
import { onHost } from '../support/health';
import { writeSample } from './sample';

const folder = join(import.meta.dirname, version);
mkdirSync(folder, { recursive: true });
await writeSample(folder, onHost('sample'));
execFileSync('npx', ['biome', 'format', '--write', folder], { stdio: 'inherit' });
