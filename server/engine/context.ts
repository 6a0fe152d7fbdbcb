import type { Logger } from 'pino';
import type { Broker } from '../broker/broker';
import type { Site, SiteOptions } from '../sites/site';
import type { Database } from '../store/database';
import type { FileStore } from '../store/file-store';
import type { Journal } from '../store/journal';
import type { Attempts } from './attempts';
import type { Queue } from './queue';

/** What the engine is started with. */
export interface Surroundings {
  db: Database;
  dataDirectory: string;
  files: FileStore;
  log: Logger;
  /** This machine's name, if the lead may pass to another. */
  host?: string;
  openSite(options: SiteOptions): Site;
}

/** What its parts share. */
export interface Context extends Surroundings {
  journal: Journal;
  broker: Broker;
  queue: Queue;
  attempts: Attempts;
}
