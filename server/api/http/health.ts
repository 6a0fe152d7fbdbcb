import { setTimeout as sleep } from 'node:timers/promises';
import { peerSettings } from '../../engine/peers';
import { currentLease } from '../../store/lease';
import type { Services } from '../services';

const PATIENCE_MILLISECONDS = 3000;

export interface Health {
  role: 'leader' | 'standby' | 'unknown';
  database: 'ok' | 'unreachable';
  /** The leading one, wherever it runs. */
  engine: 'ok' | 'unreachable';
  /** While it is low, uploads and results wait. */
  disk: 'ok' | 'low' | 'unreachable';
}

/** Undefined after a failure or a silence. */
const answerOf = <Value>(call: Promise<Value>): Promise<Value | undefined> =>
  Promise.race([call.catch(() => undefined), sleep(PATIENCE_MILLISECONDS, undefined, { ref: false })]);

export async function healthOf({ db, engine, files }: Services): Promise<Health> {
  const [store, version, room] = await Promise.all([
    answerOf(currentLease(db).then((lease) => ({ lease }))),
    answerOf(engine.changes({ after: -1 })),
    answerOf(files.room()),
  ]);
  return {
    role: store ? (store.lease?.server === peerSettings().server ? 'leader' : 'standby') : 'unknown',
    database: store ? 'ok' : 'unreachable',
    engine: version === undefined ? 'unreachable' : 'ok',
    disk: room === undefined ? 'unreachable' : room > 0 ? 'ok' : 'low',
  };
}

/** `/healthz` needs the whole installation to work. `/readyz` does without the engine, since requests are stored for it. */
export async function health(services: Services, needed: ('database' | 'engine' | 'disk')[]): Promise<Response> {
  const state = await healthOf(services);
  const status = needed.some((part) => state[part] === 'unreachable') ? 503 : 200;
  return Response.json(state, { status, headers: { 'cache-control': 'no-store' } });
}
