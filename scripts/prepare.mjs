// Builds when npm installs or packs, and mends `npm install --global git+...`. There npm prepares its temporary clone
// with an inner install that inherits --global, and so replaces the package's place, libraries and all, with a link to
// that clone. The package would be unpacked through the link, and deleted with the clone.
import { cpSync, existsSync, mkdirSync, readFileSync, realpathSync, unlinkSync } from 'node:fs';
import { run } from './run.mjs';

const { _PACOTE_NO_PREPARE_: isInnerInstall, npm_config_global_prefix: prefix, npm_package_name: name } = process.env;
const place = `${prefix}/lib/node_modules/${name}`;
const isLinked = isInnerInstall && existsSync(place) && realpathSync(place) === process.cwd();

if (isLinked) {
  unlinkSync(place);
  mkdirSync(place);
}

await run('npm run build');

if (isLinked) {
  const { packages } = JSON.parse(readFileSync('package-lock.json', 'utf8'));
  for (const [library, { dev }] of Object.entries(packages)) {
    if (library && !dev && existsSync(library)) cpSync(library, `${place}/${library}`, { recursive: true });
  }
}
