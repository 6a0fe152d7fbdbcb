// Debian's nginx on loopback, with the configuration in docs/operation.md.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { scratch } from './server';

/** Browsers take it for loopback, while to the server it is a name like any other. */
export const PROXY_NAME = 'grid.localhost';

export interface Nginx extends AsyncDisposable {
  /** Its own, for NODE_EXTRA_CA_CERTS. It also holds for 127.0.0.1. */
  certificate: string;
}

export async function startNginx(port: number, serverPort: number): Promise<Nginx> {
  const directory = scratch();
  const names = `-subj /CN=${PROXY_NAME} -addext subjectAltName=DNS:${PROXY_NAME},IP:127.0.0.1`;
  const request = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout privkey.pem -out fullchain.pem ${names}`;
  execFileSync('openssl', request.split(' '), { cwd: directory, stdio: 'ignore' });

  const manual = readFileSync(new URL('../../docs/operation.md', import.meta.url), 'utf8');
  const site = /```nginx\n(.*?)```/s
    .exec(manual)![1]!
    .replaceAll('/etc/letsencrypt/live/grid.example.org', directory)
    .replaceAll('grid.example.org', PROXY_NAME)
    .replace('listen 443', `listen 127.0.0.1:${port}`)
    .replace(':7470', `:${serverPort}`);
  const temporary = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map((use) => `${use}_temp_path ${use};`);
  const main = 'daemon off; master_process off; pid nginx.pid; error_log stderr; events {}';
  writeFileSync(join(directory, 'nginx.conf'), `${main} http { access_log off; ${temporary.join(' ')}\n${site} }`);

  const child = spawn('/usr/sbin/nginx', ['-p', directory, '-c', 'nginx.conf', '-e', 'stderr'], { stdio: 'inherit' });
  const exited = once(child, 'exit');
  // It writes this once it listens.
  while (!existsSync(join(directory, 'nginx.pid'))) {
    if (await Promise.race([exited, sleep(20)])) throw new Error('nginx did not start.');
  }
  return {
    certificate: join(directory, 'fullchain.pem'),
    async [Symbol.asyncDispose]() {
      child.kill();
      await exited;
    },
  };
}
