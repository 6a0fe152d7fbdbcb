// What a server with three clusters costs while nothing happens, with every process that it starts.
import { setTimeout as sleep } from 'node:timers/promises';
import { startServer } from '../e2e/support/server';
import { runAsResource } from '../e2e/support/testbed';
import { sum } from '../server/model/lists';
import { cpuSeconds, family, residentBytes } from './processes';
import type { Row } from './report';

/** Two whole rounds of surveys. */
const SECONDS = 300;

export async function run(): Promise<Row[]> {
  const server = await startServer();
  for (const kind of ['slurm', 'sge', 'condor'] as const)
    await server.api.resources.add.mutate({ file: runAsResource(kind) });
  const { id } = await server.api.jobs.submit.mutate({ job: { script: 'true' } });
  await server.api.jobs.wait.query({ id });
  await Promise.all(['queue', 'submit', `jobs/${id}`].map((page) => fetch(`${server.url}/${page}`)));
  await sleep(20_000);

  const before = sum(family(server.pid), cpuSeconds);
  await sleep(SECONDS * 1000);
  const processes = family(server.pid);
  const rows: Row[] = [
    {
      measure: 'Idle server, cpu',
      ours: ((sum(processes, cpuSeconds) - before) / SECONDS) * 100,
      unit: '% of a core',
      target: 'under 1',
    },
    {
      measure: 'Idle server, resident memory',
      ours: sum(processes, residentBytes) / 1e6,
      unit: 'MB',
      target: 'under 600',
    },
  ];
  await server.stop();
  return rows;
}
