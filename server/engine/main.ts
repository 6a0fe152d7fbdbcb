// The engine's process. All that it knows is in the store, so it may be ended at any moment.
import { pino } from 'pino';
import { openSite } from '../sites/open';
import { databaseUrl, dataDirectory } from '../store/data-directory';
import { connect } from '../store/database';
import { FileStore } from '../store/file-store';
import { takeLease } from '../store/lease';
import { serviceOf } from './answers';
import { openEndpoint } from './endpoint';
import { Engine } from './engine';
import type { EngineService } from './service';

process.on('disconnect', () => process.exit());

const directory = dataDirectory();
const db = connect(databaseUrl(directory));
const files = new FileStore(directory);
const log = pino({ base: undefined, timestamp: pino.stdTimeFunctions.isoTime }, process.stderr);

let serve: (service: EngineService) => void = () => {};
const address = await openEndpoint(
  new Promise((resolve) => {
    serve = resolve;
  }),
);
const engine = new Engine({ db, dataDirectory: directory, files, log, openSite }, await takeLease(db, address));
await engine.start();
serve(serviceOf(engine));
process.send?.('ready');
await files.removeAbandoned();
