// Every feature through each interface that it has, at its usual size and at ten times that. Each size has a new server.
// BENCH_SEED picks the inputs, and BENCH_FEATURES is a pattern for the features' names.
import { join } from 'node:path';
import { scratch, startServer, type TestServer } from '../../e2e/support/server';
import { seeded } from '../../server/broker/planning/random';
import { sum } from '../../server/model/lists';
import { isFinal, JOB_STATES } from '../../server/model/states';
import { openBrowser } from '../browser';
import { addGroup, occupy, vacate } from '../group';
import { fillHistory } from '../history';
import { median, type Row } from '../report';
import { ACCOUNTS } from './accounts';
import { AGENTS } from './agents';
import { FRAMES } from './frames';
import { SITES } from './inputs';
import { LOGINS } from './logins';
import { NEWS } from './news';
import { PILOTS } from './pilots';
import { PLANNING } from './planning';
import { QUEUE } from './queue';
import { RECORDS, USUAL_HISTORY } from './records';
import { REGISTRY, USUAL_USERS } from './registry';
import { REQUESTS } from './requests';
import { RESULTS } from './results';
import { RUNNING } from './running';
import { SNAKEMAKE } from './snakemake';
import { type Feature, INTERFACES, Stage, type Use, type Uses } from './stage';
import { SUBMITTING } from './submitting';

const SEED = Number(process.env.BENCH_SEED ?? 1);
const WANTED = new RegExp(process.env.BENCH_FEATURES ?? '', 'i');
const ROUNDS = 3;
/** A use that has taken this long is not repeated. */
const ENOUGH_MILLISECONDS = 1000;
const LIVE = JOB_STATES.filter((state) => !isFinal(state));

/** By whether the server's own machine has room for jobs. */
const WHILE_FREE = [RECORDS, RESULTS, RUNNING, FRAMES, SNAKEMAKE].flat();
const WHILE_FULL = [SUBMITTING, QUEUE, PLANNING, REQUESTS, NEWS, LOGINS, PILOTS, AGENTS, REGISTRY, ACCOUNTS].flat();

interface Timing {
  measure: string;
  size: string;
  milliseconds: number;
}

async function timeOf(use: Use): Promise<number> {
  const times: number[] = [];
  while (times.length < ROUNDS && sum(times, Number) < ENOUGH_MILLISECONDS) {
    let start = performance.now();
    await use(() => (start = performance.now()));
    times.push(performance.now() - start);
  }
  return median(times);
}

/** Each feature finds the queue as the first did. */
async function measure(stage: Stage, features: Feature[], scale: number, occupant?: string): Promise<Timing[]> {
  const timings: Timing[] = [];
  for (const { name, usual, prepare } of features.filter(({ name }) => WANTED.test(name))) {
    const size = (usual * scale).toLocaleString('en');
    for (const [way, use] of Object.entries(await prepare(stage, usual * scale)) as [keyof Uses, Use][]) {
      const measure = `${name.replace('#', size)}: ${INTERFACES[way]}`;
      const milliseconds = await timeOf(use);
      console.error(`  ${measure}: ${Math.round(milliseconds)} ms`);
      timings.push({ measure, size, milliseconds });
      // An open page would go on asking the server.
      await stage.page.goto('about:blank');
    }
    await stage.tidy();
    const { rows } = await stage.call('jobs.list', { states: LIVE, limit: 1000 });
    const ids = rows.map(({ id }) => id).filter((id) => id !== occupant);
    if (ids.length) await stage.call('jobs.cancel', { ids });
    for (const id of ids) await stage.ended(id);
  }
  return timings;
}

/** With users, a year of history, and two telescopes whose requests nobody reads. */
async function establish(scale: number): Promise<TestServer> {
  const empty = await startServer();
  await addGroup(empty, USUAL_USERS * scale);
  for (const [name, site] of Object.entries(SITES)) {
    const rtml = { requests: scratch(), replies: scratch() };
    await empty.api.resources.add.mutate({
      file: { name, kind: 'rtml', telescope: { site, aperture: '1m', filters: ['V'] }, rtml },
    });
  }
  await empty.stop();
  fillHistory(join(empty.data, 'gridbroker.db'), USUAL_HISTORY * scale, 0);
  return startServer({ data: empty.data });
}

async function timingsAt(scale: number): Promise<Timing[]> {
  const server = await establish(scale);
  await using browser = await openBrowser(server);
  const stage = new Stage(server, browser.page, seeded(Math.imul(SEED * 100 + scale, 0x9e3779b1)));
  await stage.open('/', 'main h1');
  let occupant: string | undefined;
  try {
    const early = await measure(stage, WHILE_FREE, scale);
    occupant = await occupy(server);
    return [...early, ...(await measure(stage, WHILE_FULL, scale, occupant))];
  } finally {
    await stage.tidy();
    if (occupant) await vacate(server, occupant);
    await server.stop();
  }
}

export async function run(): Promise<Row[]> {
  const usual = await timingsAt(1);
  return (await timingsAt(10)).map(({ measure, milliseconds }, at) => {
    const { size, milliseconds: value } = usual[at] as Timing;
    return { measure, ours: milliseconds, peer: { name: `with ${size}`, value }, unit: 'ms' };
  });
}
