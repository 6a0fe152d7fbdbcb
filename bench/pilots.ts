// Trivial jobs through pilots on Slurm, beside Slurm running each of them itself.
import { setTimeout as sleep } from 'node:timers/promises';
import { startServer } from '../e2e/support/server';
import { runAsResource } from '../e2e/support/testbed';
import type { FleetView } from '../server/model/pilots';
import type { Row } from './report';
import { agentRate, JOBS, slurmRate } from './throughput';

export async function run(): Promise<Row[]> {
  const server = await startServer();
  const file = { ...runAsResource('slurm'), pilots: { server: server.url, node: process.execPath, idle: '2s' } };
  await server.api.resources.add.mutate({ file });
  // The pilots' own wait in the queue, and their start, are counted.
  const ours = await agentRate(server, 'slurm', '1m');

  const fleet = async (): Promise<FleetView | undefined> =>
    (await server.api.pilots.list.query({ resource: file.name }))[0];
  while ((await fleet())?.pilots.length) await sleep(500);
  const pause = (await fleet())?.pause;
  await server.stop();
  if (pause) throw new Error(`The pilots did not work: ${pause.reason}`);

  const measure = `${JOBS.toLocaleString('en')} trivial jobs through pilots on Slurm`;
  return [
    { measure, ours, peer: { name: 'Slurm', value: await slurmRate() }, unit: 'jobs/s', target: 'ratio at least 5' },
  ];
}
