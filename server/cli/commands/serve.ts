import { once } from 'node:events';
import { isIP } from 'node:net';
import { dirname, join } from 'node:path';
import { bootstrap } from '../../api/bootstrap';
import { databaseUrl, dataDirectory } from '../../store/data-directory';
import { connect } from '../../store/database';
import { lockDataDirectory } from '../../store/lock';
import { migrate } from '../../store/migrate';
import { type JsonOption, print } from '../output';
import { EngineProcess } from '../serve/engine-process';
import { WebServer } from '../serve/web-server';
import { removeServerFile, writeServerFile } from '../server-file';

interface Options extends JsonOption {
  host: string;
  port: number;
}

/** This runs from dist/chunks. */
const DIST = dirname(import.meta.dirname);

export async function serve(options: Options): Promise<void> {
  await run(options);
  // The dashboard's timers and connections would keep the process alive.
  process.exit();
}

async function run({ host, port, json }: Options): Promise<void> {
  const data = dataDirectory();
  const database = databaseUrl(data);
  lockDataDirectory(data);
  removeServerFile(data);
  const stopRequested = Promise.race(['SIGINT', 'SIGTERM'].map((signal) => once(process, signal)));
  const web = new WebServer();
  const engine = new EngineProcess(join(DIST, 'engine.js'));
  try {
    const url = await web.listen(host, port);
    const { adminToken, setupPath } = await prepareDatabase(database, data);
    const origins = [process.env.GRIDBROKER_ORIGIN, !isIP(host) && url].filter(Boolean).join(',');
    Object.assign(process.env, { GRIDBROKER_DATA: data, DATABASE_URL: database, GRIDBROKER_ORIGIN: origins });

    const [handler] = await Promise.all([web.load(join(DIST, 'web')), engine.start()]);
    writeServerFile(data, { url, token: adminToken });
    web.open(handler);
    const setupLink = setupPath ? url + setupPath : null;
    print({ json }, { url, data, setupLink }, () => greeting(url, data, setupLink));
    await stopRequested;
  } finally {
    removeServerFile(data);
    await web.close();
    await engine.stop();
  }
}

async function prepareDatabase(url: string, data: string): ReturnType<typeof bootstrap> {
  await migrate(url, join(DIST, '../prisma/migrations'));
  const db = connect(url);
  return bootstrap(db, data).finally(() => db.$disconnect());
}

function greeting(url: string, data: string, setupLink: string | null): string {
  const setup = setupLink ? `\n\nOpen this link to make the admin account. It works once.\n\n  ${setupLink}\n` : '';
  return `gridbroker is ready at ${url}\nIts data is in ${data}${setup}`;
}
