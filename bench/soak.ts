// Twenty minutes of requests, with jobs that run and subscribers that come and go, and the memory of both processes.
import type { TestServer } from '../e2e/support/server';
import { onEachDatabase } from './databases';
import { addGroup } from './group';
import { logCost, processesOf, residentBytes } from './processes';
import { median, type Row } from './report';
import { caller, mixedClient, paced, subscribe } from './traffic';

const MINUTES = Number(process.env.BENCH_MINUTES ?? 20);
const PER_SECOND = Number(process.env.BENCH_RATE ?? 100);
const USERS = 5;
const CLIENTS_EACH = 20;
const ROUND_SECONDS = 10;

export const run = (): Promise<Row[]> => onEachDatabase(measure);

async function measure(server: TestServer): Promise<Row[]> {
  const users = await addGroup(server, USERS);
  const clients = await Promise.all(
    users.flatMap(({ token }) => Array.from({ length: CLIENTS_EACH }, () => mixedClient(caller(server.url, token)))),
  );
  const watched = processesOf(server).map(([name, pid]) => ({ name, pid, megabytes: [] as number[] }));
  let requests = 0;
  await logCost(server, 'A second of the soak', MINUTES * 60, async () => {
    for (const end = Date.now() + MINUTES * 60_000; Date.now() < end; ) {
      using _subscription = await subscribe(server, 'events.follow', () => {});
      requests += (await paced(clients, PER_SECOND, ROUND_SECONDS)).length;
      for (const { pid, megabytes } of watched) megabytes.push(residentBytes(pid) / 1e6);
    }
  });
  const soak = `${MINUTES} minutes, ${requests.toLocaleString('en')} requests`;
  return watched.map(({ name, megabytes }) => {
    const quarter = (number: number): number =>
      median(megabytes.slice(((number - 1) * megabytes.length) / 4, (number * megabytes.length) / 4));
    console.error(`  The ${name} by quarters: ${[1, 2, 3, 4].map((at) => Math.round(quarter(at))).join(', ')} MB`);
    return {
      measure: `${soak}: memory of the ${name} in the last quarter`,
      ours: quarter(4),
      // In the first, heaps and caches grow to their working size.
      peer: { name: 'the second quarter', value: quarter(2) },
      unit: 'MB',
      target: 'flat: ratio under 1.1',
    };
  });
}
