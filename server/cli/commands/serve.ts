import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { rmSync, statSync } from 'node:fs';
import { isIP } from 'node:net';
import { dirname, join } from 'node:path';
import { bootstrap } from '../../api/bootstrap';
import { createServices } from '../../api/services';
import { engineClient } from '../../engine/client';
import { openLog } from '../../engine/log';
import { invalid, messageOf } from '../../model/errors';
import { parseOrigins } from '../../model/origins';
import { providerSettings } from '../../model/provider';
import { databaseUrl, dataDirectory } from '../../store/data-directory';
import { connect } from '../../store/database';
import { lockDataDirectory, makeDataDirectory } from '../../store/lock';
import { migrate } from '../../store/migrate';
import { sqliteFile } from '../../store/sqlite-file';
import { MIGRATIONS } from '../migrations';
import { type JsonOption, print } from '../output';
import { withApi } from '../serve/api';
import { EngineProcess } from '../serve/engine-process';
import { checkEnvironment } from '../serve/environment';
import { withPlainTarget } from '../serve/request-target';
import { logConsole, withRequestLog } from '../serve/web-log';
import { WebServer } from '../serve/web-server';
import { removeStaleServerFiles, serverFileIn, writeServerFile } from '../server-file';

interface Options extends JsonOption {
  host: string;
  port: number;
  peerAddress?: string;
  peerPort?: number;
}

/** This runs from dist/chunks. */
const DIST = dirname(import.meta.dirname);
const STICKY = 0o1000;
const STOP_SIGNALS = ['SIGINT', 'SIGTERM'];

export async function serve(options: Options): Promise<void> {
  await run(options);
  // The dashboard's timers and connections would keep the process alive.
  process.exit();
}

async function run({ host, port, peerAddress = '', peerPort = 0, json }: Options): Promise<void> {
  const data = dataDirectory();
  const database = databaseUrl(data);
  refuseUnfit(data);
  checkEnvironment(process.env);
  const log = openLog('web');
  logConsole(log);
  if (['0.0.0.0', '::'].includes(peerAddress))
    throw invalid('--peer-address', 'must be an address that others can call');
  const isShared = !sqliteFile(database);
  if (isShared) makeDataDirectory(data);
  else lockDataDirectory(data);
  removeStaleServerFiles(data);
  const serverFile = serverFileIn(data, isShared);
  Object.assign(process.env, {
    GRIDBROKER_SERVER: randomUUID(),
    GRIDBROKER_PEER_ADDRESS: peerAddress,
    GRIDBROKER_PEER_PORT: peerPort,
  });
  const stopRequested = Promise.race(STOP_SIGNALS.map((signal) => once(process, signal)));
  const web = new WebServer();
  const engine = new EngineProcess(join(DIST, 'engine.js'), log);
  try {
    const url = await web.listen(host, port);
    await migrate(database, MIGRATIONS).catch((error) => {
      throw new Error(`Cannot prepare the database: ${messageOf(error)}`);
    });
    const db = connect(database);
    const { adminToken, setupPath } = await bootstrap(db, data);
    const origins = [process.env.GRIDBROKER_ORIGIN, !isIP(host) && url].filter(Boolean).join(',');
    Object.assign(process.env, { GRIDBROKER_DATA: data, DATABASE_URL: database, GRIDBROKER_ORIGIN: origins });
    process.env.GRIDBROKER_SIMULATOR = join(DIST, 'simulator.js');

    const services = createServices({
      db,
      url: database,
      directory: data,
      engine: engineClient(db),
      origins: parseOrigins(origins),
      oidc: providerSettings(process.env),
    });

    const starting = Promise.all([web.load(join(DIST, 'web')), engine.start()]);
    const [pages] = await Promise.race([starting, stopRequested.then(() => [])]);
    if (!pages) return;
    // A second signal, such as npm passes on after Ctrl-C, must not end the engine while it closes a roof.
    for (const signal of STOP_SIGNALS) process.on(signal, () => {});
    writeServerFile(serverFile, { url, token: adminToken });
    web.open(withRequestLog(log, withPlainTarget(withApi(services, pages))));
    log.info({ url, data }, 'The server is ready.');
    const setupLink = setupPath ? url + setupPath : null;
    print({ json }, { url, data, setupLink }, () => greeting(url, data, setupLink));
    await stopRequested;
    log.info('Stopping. Jobs go on.');
  } finally {
    rmSync(serverFile, { force: true });
    await web.close();
    await engine.stop();
  }
}

/** The data directory is made private, which must not happen to one such as /tmp. */
function refuseUnfit(data: string): void {
  const existing = statSync(data, { throwIfNoEntry: false });
  if (existing && !existing.isDirectory()) throw invalid(data, 'is not a directory');
  if (existing && existing.mode & STICKY) throw invalid(data, 'is shared by all users: name a folder inside it');
}

function greeting(url: string, data: string, setupLink: string | null): string {
  const setup = setupLink ? `\n\nOpen this link to make the admin account. It works once.\n\n  ${setupLink}\n` : '';
  return `gridbroker is ready at ${url}\nIts data is in ${data}${setup}`;
}
