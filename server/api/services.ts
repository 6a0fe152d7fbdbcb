import type { EngineService } from '../engine/service';
import type { ProviderSettings } from '../model/provider';
import type { Database } from '../store/database';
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
  oidc?: ProviderSettings;
}

export function createServices({ db, url, directory, engine, origins, oidc }: ServiceOptions): Services {
  const { sessionKey, adminToken } = readSecrets(directory);
  const provider = sqliteFile(url) ? 'sqlite' : 'postgresql';
  const secure = origins.length > 0 && origins.every(({ protocol }) => protocol === 'https:');
  return {
    db,
    files: new FileStore(directory),
    engine,
    changes: new ChangeFeed(engine),
    sessions: openSessions({ db, provider, key: sessionKey, secure }),
    provider: oidc && new Provider(oidc),
    rates: new RateLimiter(),
    adminToken,
    origins,
  };
}
