// Installs the libraries unless they are there. It runs on a fresh clone, so it imports none.
import { existsSync, readFileSync } from 'node:fs';
import { run } from './run.mjs';

const readJson = (file) => JSON.parse(readFileSync(file, 'utf8'));

function isInstalled([directory, { version, optional }]) {
  const manifest = `${directory}/package.json`;
  return !directory || optional || (existsSync(manifest) && readJson(manifest).version === version);
}

if (!Object.entries(readJson('package-lock.json').packages).every(isInstalled)) {
  // Under `npm install --global git+...` this runs in a bare clone and inherits --global.
  await run('npm install --global=false --prefix . --include=dev --no-save --ignore-scripts --no-audit --no-fund');
}
