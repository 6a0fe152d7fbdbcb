// Installs a Chromium for the browser tests, unless there is one on the PATH.
import { spawnSync } from 'node:child_process';
import { run } from './run.mjs';

const has = (program) => spawnSync('sh', ['-c', `command -v ${program}`]).status === 0;

if (!process.env.CHROMIUM && !has('chromium')) {
  const apt = 'DEBIAN_FRONTEND=noninteractive apt-get -qq -y -o DPkg::Lock::Timeout=600';
  const fromDebian = `${apt} update && ${apt} install --no-install-recommends chromium`;
  await run(process.getuid() === 0 && has('apt-get') ? fromDebian : 'playwright install chromium');
}
