// The engine's process. All that it knows is in the store, so it may be ended at any moment.
import { hostname } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../model/errors';
import { mailSettings } from '../model/mail';
import { parseOrigins } from '../model/origins';
import { openSite } from '../sites/open';
import { databaseUrl, dataDirectory } from '../store/data-directory';
import { connect } from '../store/database';
import { FileStore } from '../store/file-store';
import { type LeaseView, releaseLease, takeLease } from '../store/lease';
import { outageOf } from '../store/outage';
import { sqliteFile } from '../store/sqlite-file';
import { serviceOf } from './answers';
import { standBy, startHeartbeat } from './election';
import { openEndpoint } from './endpoint';
import { Engine } from './engine';
import { keepHouse, keepSums } from './housekeeping';
import { openLog } from './log';
import { Mailer } from './mailer';
import { checkReachable, peerSettings } from './peers';
import type { EngineService } from './service';

const RETRY_MILLISECONDS = 500;
/** What is still under way by then, such as a long transfer, is taken up by the next engine. */
const STOP_MILLISECONDS = 2000;

const directory = dataDirectory();
const url = databaseUrl(directory);
const isShared = !sqliteFile(url);
const db = connect(url);
const files = new FileStore(directory);
const log = openLog('engine');

let shutDown = async (): Promise<void> => {};
process.on('disconnect', () => process.exit());
process.on('SIGTERM', () => shutDown().then(() => process.exit()));
process.on('uncaughtException', (error) => {
  log.error(error, outageOf(error) ?? messageOf(error));
  process.exit(1);
});

let serve: (service: EngineService) => void = () => {};
const service = new Promise<EngineService>((resolve) => {
  serve = resolve;
});
const { server, address, port } = peerSettings();
const self = { ...(await openEndpoint(service, address, port)), server, host: hostname() };

let followed: number | undefined;
function follow(leader: LeaseView): void {
  if (followed === leader.epoch) return;
  followed = leader.epoch;
  checkReachable(self, leader);
  log.info(`Standing by. The engine on ${leader.host} leads.`);
  process.send?.('ready');
}

/** Outlasts a database that is away or full. */
async function becomeLeader(): Promise<number> {
  for (let told: string | undefined; ; await sleep(RETRY_MILLISECONDS)) {
    try {
      return await (isShared ? standBy(db, self, follow) : takeLease(db, self));
    } catch (error) {
      const outage = outageOf(error);
      if (!outage) throw error;
      if (outage !== told) log.warn(outage);
      told = outage;
    }
  }
}

const epoch = await becomeLeader();
const heartbeat = isShared ? startHeartbeat(url, epoch) : undefined;
const engine = new Engine({ db, dataDirectory: directory, files, log, openSite, host: heartbeat && self.host }, epoch);
engine.context.queue.on('ended', ({ id, state, cause, resource }) => {
  log.debug({ job: id, state, cause, resource }, 'A job has ended.');
});
const answers = serviceOf(engine);
await engine.start();
const settings = mailSettings(process.env);
const origin = parseOrigins(process.env.GRIDBROKER_ORIGIN)[0]?.origin;
const mailer = settings && new Mailer({ db, log, settings, epoch, origin });
void mailer?.loop.wake();
shutDown = async () => {
  await Promise.race([Promise.all([engine.stop(), mailer?.loop.stop()]), sleep(STOP_MILLISECONDS)]);
  // The lead is kept meanwhile, or the next engine could unpark under a moving roof.
  while (engine.stations.telescopes.network.stations.some(({ isClosingRoof }) => isClosingRoof)) {
    process.send?.('closing');
    await sleep(RETRY_MILLISECONDS);
  }
  await engine.context.journal.flush();
  await heartbeat?.terminate();
  await releaseLease(db, epoch);
};
serve(answers);
log.info({ epoch, jobs: engine.context.queue.jobs.size }, 'This engine leads.');
process.send?.('ready');
await Promise.all([keepHouse(engine.context, url), keepSums(engine.context, epoch)]);
