// What a server with three clusters costs while nothing happens, with every process that it starts.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { startServer } from '../e2e/support/server';
import { runAsResource } from '../e2e/support/testbed';
import { sum } from '../server/model/lists';
import type { Row } from './report';

/** Two whole rounds of surveys. */
const SECONDS = 300;
const TICKS_PER_SECOND = 100;

function family(pid: number): number[] {
  const pairs = execFileSync('ps', ['-eo', 'pid=,ppid='], { encoding: 'utf8' }).trim().split('\n');
  const parents = pairs.map((line) => line.trim().split(/\s+/).map(Number));
  const below = (parent: number): number[] => [
    parent,
    ...parents.flatMap(([child = 0, of]) => (of === parent ? below(child) : [])),
  ];
  return below(pid);
}

/** User and system time, also of children that have ended. */
function cpuSeconds(pid: number): number {
  const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').replace(/.*\) /s, '').split(' ');
  return sum(fields.slice(11, 15), Number) / TICKS_PER_SECOND;
}

const residentBytes = (pid: number): number =>
  1024 * Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1] ?? 0);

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
