// From the loss of the leader until a standby leads and answers.
import { setTimeout as sleep } from 'node:timers/promises';
import { enginePid, healthOf } from '../e2e/support/health';
import { startPostgres } from '../e2e/support/postgres';
import { scratch, startServer } from '../e2e/support/server';
import type { Row } from './report';

const LIVE_JOBS = 10_000;
const LOSSES = { killed: 'SIGKILL', paused: 'SIGSTOP', stopped: 'SIGTERM' } as const;

export async function run(): Promise<Row[]> {
  const postgres = await startPostgres();
  const options = { data: scratch(), env: { DATABASE_URL: postgres.url } };
  const rows: Row[] = [];
  try {
    let leader = await startServer(options);
    await leader.api.resources.drain.mutate({ name: 'local', drained: true });
    await leader.api.jobs.submit.mutate({ job: { script: 'true', array: `1-${LIVE_JOBS}` } });
    for (const [loss, signal] of Object.entries(LOSSES)) {
      const standby = await startServer(options);
      const engine = enginePid(leader);
      const lostAt = performance.now();
      process.kill(signal === 'SIGSTOP' ? engine : leader.pid, signal);
      for (let health = await healthOf(standby); health.role !== 'leader' || health.status !== 200; await sleep(50)) {
        health = await healthOf(standby);
      }
      const measure = `Failover with ${LIVE_JOBS.toLocaleString('en')} queued jobs, leader ${loss}`;
      rows.push({ measure, ours: (performance.now() - lostAt) / 1000, unit: 's', target: 'under 10' });
      if (signal === 'SIGSTOP') process.kill(engine, 'SIGKILL');
      await leader.kill();
      leader = standby;
    }
    await leader.stop();
  } finally {
    await postgres.stop();
  }
  return rows;
}
