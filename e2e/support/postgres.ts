// A PostgreSQL server of a test's own, which it may stop and start. Needs root, and `e2e/testbed/postgres install`.
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { globSync } from 'glob';
import { openScratch } from './agent';

export interface OwnPostgres {
  url: string;
  start(): Promise<unknown>;
  /** As in a crash: it recovers at the next start. */
  stop(): Promise<unknown>;
}

export async function startPostgres({ fsync = 'off' } = {}): Promise<OwnPostgres> {
  const directory = openScratch();
  const programs = globSync('/usr/lib/postgresql/*/bin').sort().at(-1);
  const run = (program: string, ...words: string[]): Promise<unknown> =>
    promisify(execFile)('runuser', ['-u', 'griduser', '--', `${programs}/${program}`, '-D', 'data', ...words], {
      cwd: directory,
    });
  await run('initdb', '--auth=trust', '--encoding=UTF8', '--locale=C.UTF-8', '--no-sync');
  const settings = `-c listen_addresses= -c fsync=${fsync} -k ${directory}`;
  const start = (): Promise<unknown> => run('pg_ctl', 'start', '--wait', '--log', 'log', '-o', settings);
  await start();
  return {
    url: `postgresql://griduser@localhost/postgres?host=${directory}`,
    start,
    stop: () => run('pg_ctl', 'stop', '--wait', '--mode', 'immediate'),
  };
}
