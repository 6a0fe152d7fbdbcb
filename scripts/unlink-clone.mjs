// For `npm install --global git+...`. npm prepares its temporary clone with an inner install that inherits --global,
// which links the package's place to that clone. The package would be unpacked through the link, and deleted with it.
import { existsSync, mkdirSync, realpathSync, unlinkSync } from 'node:fs';

const { _PACOTE_NO_PREPARE_: isInnerInstall, npm_config_global_prefix: prefix, npm_package_name: name } = process.env;
const place = `${prefix}/lib/node_modules/${name}`;

if (isInnerInstall && existsSync(place) && realpathSync(place) === process.cwd()) {
  unlinkSync(place);
  mkdirSync(place);
}
