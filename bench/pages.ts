// A server with a long history and a deep queue: each page's data, a change on its way to a subscriber, and `status`.
import { spawnSync } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { PROGRAM, startServer, type TestServer } from '../e2e/support/server';
import { addGroup, occupy, vacate } from './group';
import { fillHistory, idsIn } from './history';
import { pagesOf } from './page-data';
import { logCost } from './processes';
import { median, millisecondsOf, percentile, type Row } from './report';
import { caller, subscribe } from './traffic';

const FINISHED = Number(process.env.BENCH_FINISHED ?? 1_000_000);
const QUEUED = FINISHED / 10;
const ROUNDS = Number(process.env.BENCH_ROUNDS ?? 25);
const USERS = 10;
/** The engine first stores why each job waits, and adds up the history that it finds. */
const SETTLE_MILLISECONDS = 25_000;

async function timesOf(work: (round: number) => Promise<number>): Promise<number[]> {
  const times: number[] = [];
  for (let round = 0; round < ROUNDS; round++) times.push(await work(round));
  return times;
}

async function pageRows(server: TestServer, queued: string): Promise<Row[]> {
  const oldest = idsIn(0);
  const pages = pagesOf(caller(server.url, server.token), { finished: oldest.single, array: oldest.array, queued });
  const rows: Row[] = [];
  for (const [page, load] of Object.entries(pages)) {
    await load();
    const times = await logCost(server, page, ROUNDS, () => timesOf(() => millisecondsOf(load)));
    const measure = `95th percentile: ${page}`;
    rows.push({ measure, ours: percentile(times, 95), unit: 'ms', target: 'at most 100' });
  }
  return rows;
}

/** From before the request that holds or releases a job. */
async function changeRow(server: TestServer, id: string): Promise<Row> {
  const call = caller(server.url, server.token);
  const news = new EventEmitter();
  using _subscription = await subscribe(
    server,
    'events.follow',
    (data) => data.includes(`"job":"${id}"`) && news.emit('told'),
  );
  const times = await timesOf((round) =>
    millisecondsOf(() =>
      Promise.all([
        once(news, 'told', { signal: AbortSignal.timeout(60_000) }),
        call(round % 2 ? 'jobs.release' : 'jobs.hold', { ids: [id] }),
      ]),
    ),
  );
  const measure = '95th percentile: a change of state reaches a subscriber';
  return { measure, ours: percentile(times, 95), unit: 'ms', target: 'at most 250' };
}

async function statusRow({ data }: TestServer, id: string): Promise<Row> {
  const node = (...words: string[]): Promise<number> =>
    millisecondsOf(async () => {
      const { status, stderr } = spawnSync(process.execPath, words, {
        env: { NODE_ENV: 'production', GRIDBROKER_DATA: data },
      });
      if (status !== 0) throw new Error(`node ${words.join(' ')} failed: ${stderr}`);
    });
  const empty: number[] = [];
  const ours = await timesOf(async () => {
    empty.push(await node('-e', ''));
    return node(PROGRAM, 'status', id);
  });
  const peer = { name: 'an empty Node.js process', value: median(empty) };
  return { measure: 'gridbroker status', ours: median(ours), peer, unit: 'ms', target: 'at most 100 more' };
}

export async function run(): Promise<Row[]> {
  const empty = await startServer();
  await addGroup(empty, USERS);
  const occupant = await occupy(empty);
  await empty.stop();
  fillHistory(join(empty.data, 'gridbroker.db'), FINISHED, QUEUED);

  const starting = performance.now();
  const server = await startServer({ data: empty.data });
  const start = { measure: 'the server starts', ours: (performance.now() - starting) / 1000, unit: 's' };
  try {
    await sleep(SETTLE_MILLISECONDS);
    const last = idsIn((FINISHED + QUEUED) / 1000 - 1).single;
    const rows = [
      ...(await pageRows(server, last)),
      await changeRow(server, last),
      await statusRow(server, last),
      start,
    ];
    const { queued } = await server.api.jobs.counts.query();
    if ((queued ?? 0) < QUEUED - 1) throw new Error(`Only ${queued} jobs stayed in the queue.`);
    return rows;
  } finally {
    await vacate(server, occupant);
    await server.stop();
  }
}
