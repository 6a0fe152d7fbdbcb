import { engineClient } from '../engine/client';
import type { EngineService } from '../engine/service';
import { parseOrigins } from '../model/origins';
import { providerSettings } from '../model/provider';
import { databaseUrl, dataDirectory } from '../store/data-directory';
import { connect, type Database } from '../store/database';
import { FileStore } from '../store/file-store';
import { sqliteFile } from '../store/sqlite-file';
import { Provider } from './auth/provider';
import { readSecrets } from './auth/secrets';
import { openSessions, type Sessions } from './auth/sessions';
import { ChangeFeed } from './changes';
import { RateLimiter } from './rate-limit';

/** What every request works with. */
export interface Services {
  db: Database;
  files: FileStore;
  engine: EngineService;
  changes: ChangeFeed;
  sessions: Sessions;
  /** Of OpenID Connect. */
  provider?: Provider;
  rates: RateLimiter;
  adminToken: string;
  /** Where browsers reach the server, beside this machine's own name and addresses. */
  origins: URL[];
}

export interface ServiceOptions {
  db: Database;
  url: string;
  directory: string;
  engine: EngineService;
  origins: URL[];
}

export function createServices({ db, url, directory, engine, origins }: ServiceOptions): Services {
  const { sessionKey, adminToken } = readSecrets(directory);
  const provider = sqliteFile(url) ? 'sqlite' : 'postgresql';
  const secure = origins.length > 0 && origins.every(({ protocol }) => protocol === 'https:');
  return {
    db,
    files: new FileStore(directory),
    engine,
    changes: new ChangeFeed(engine),
    sessions: openSessions({ db, provider, key: sessionKey, secure }),
    rates: new RateLimiter(),
    adminToken,
    origins,
  };
}

// Next bundles this module once for pages and once for routes. They share the connection, and nothing with classes of ours.
const shared = globalThis as { gridbrokerDatabase?: Database };
let instance: Services | undefined;

/** Those of the web process, set up from its environment. */
export function services(): Services {
  if (instance) return instance;
  const directory = dataDirectory();
  const url = databaseUrl(directory);
  shared.gridbrokerDatabase ??= connect(url);
  const db = shared.gridbrokerDatabase;
  const origins = parseOrigins(process.env.GRIDBROKER_ORIGIN);
  const settings = providerSettings(process.env);
  const provider = settings && new Provider(settings);
  instance = { ...createServices({ db, url, directory, engine: engineClient(db), origins }), provider };
  return instance;
}
