// /metrics: this server's figures, and on the one that leads those of the grid, so that sums count nothing twice.
import { Counter, collectDefaultMetrics, Gauge, Registry } from 'prom-client';
import { isOperator } from '../../model/rights';
import { failingMail } from '../../store/outbox';
import { loginStates } from '../../store/registry';
import { forbidden, unlessAway } from '../errors';
import { healthOf } from './health';
import type { Call } from './route';

const lasting = new Registry();
collectDefaultMetrics({ register: lasting, prefix: 'gridbroker_web_', eventLoopMonitoringPrecision: 100 });

export const requestCounter: Counter<'status'> = new Counter({
  name: 'gridbroker_api_requests_total',
  help: 'Requests to the API that this server has answered.',
  labelNames: ['status'],
  registers: [lasting],
});

export async function metrics(call: Call): Promise<Response> {
  const { db, engine, files, viewer } = call;
  if (!isOperator(viewer)) throw forbidden('Only an operator or an admin may read the metrics.');
  const health = await healthOf(call);
  const isLeader = health.role === 'leader';
  const current = new Registry();
  const gauge = (name: string, help: string, ...labelNames: string[]): Gauge =>
    new Gauge({ name: `gridbroker_${name}`, help, labelNames, registers: [current] });

  gauge('leader', "Whether this server's engine leads.").set(Number(isLeader));
  gauge('engine_up', 'Whether the leading engine answers.').set(Number(health.engine === 'ok'));
  if (health.disk !== 'unreachable') {
    gauge('disk_room_bytes', 'Free space above the reserve. Transfers wait while there is none.').set(
      await files.room(),
    );
  }
  if (isLeader) {
    const logins = gauge('logins', 'Logins, agents and telescopes.', 'state');
    for (const [state, count] of await loginStates(db)) logins.set({ state }, count);
    gauge('mail_failing', 'Notices whose mail has failed and will be tried again.').set((await failingMail(db)).count);
  }
  const ofEngine = isLeader && health.engine === 'ok' ? await unlessAway(engine.metrics()) : undefined;
  const text = [await current.metrics(), await lasting.metrics(), ofEngine ?? ''].join('\n');
  return new Response(text, { headers: { 'content-type': current.contentType } });
}
