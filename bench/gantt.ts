// A Gantt chart of 50,000 jobs in Chromium: from the click on its link to the drawn bars, and then dragged.
import { join } from 'node:path';
import type { Page } from '@playwright/test';
import Database from 'libsql';
import { startServer } from '../e2e/support/server';
import { openBrowser } from './browser';
import { median, type Row } from './report';

const JOBS = 50_000;
const PER_SUBMISSION = 10;
const RESOURCES = 5;
const ROUNDS = 5;
const DRAG_FRAMES = 60;

/** Finished jobs of the last 20 hours, written straight into the store. */
function fill(file: string, owner: string): void {
  const db = new Database(file);
  const first = Date.now() - 21 * 3_600_000;
  const apart = Math.floor((20 * 3_600_000) / JOBS);
  db.exec(`PRAGMA busy_timeout = 10000; BEGIN IMMEDIATE;
    CREATE TEMP TABLE n AS WITH RECURSIVE c(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM c WHERE i < ${JOBS - 1})
      SELECT i, 1 + i / ${PER_SUBMISSION} AS s, i % ${PER_SUBMISSION} AS p, ${first} + i * ${apart} AS sent,
        i * 7919 % 60000 AS waited, 60000 + i * 104729 % 1800000 AS ran FROM c;
    INSERT INTO "Submission" (id, "ownerId", name, "specVersion", spec, inputs, "jobCount", "createdAt")
      SELECT s, '${owner}', 'sweep-' || s, 1, '{}', '[]', ${PER_SUBMISSION}, sent FROM n WHERE p = 0;
    INSERT INTO "Launch" (token, "loginId", resource, target, details, scripts)
      SELECT 't' || s, 1, 'cluster-' || (s % ${RESOURCES}), 'main', '{}', '[]' FROM n WHERE p = 0;
    INSERT INTO "Job" (id, "submissionId", position, "arrayIndex", "ownerId", state)
      SELECT s || '.' || p, s, p, p, '${owner}', 'succeeded' FROM n;
    INSERT INTO "Attempt" (id, token, slot, "jobId", number, phase, held, outcome, "createdAt", "startedAt", "endedAt")
      SELECT 't' || s || '.' || p, 't' || s, p, s || '.' || p, 1, 'ended', 0,
        json_object('cause', iif(i % 17, 'success', 'exit')), sent, sent + waited, sent + waited + ran FROM n;
    COMMIT`);
  db.close();
}

/** In the page, so that the driver's own delays count for nothing. It is text because tsx rewrites functions. */
const OPEN = `new Promise((resolve) => {
  const start = performance.now();
  document.querySelector('nav a[href="/gantt"]').click();
  const look = () => {
    const canvas = document.querySelector('canvas[aria-label^="${JOBS.toLocaleString('en')} attempts"]');
    const row = canvas?.width && canvas.getContext('2d').getImageData(0, 12, canvas.width, 1).data;
    if (row && row.some(Boolean)) resolve(performance.now() - start);
    else requestAnimationFrame(look);
  };
  look();
})`;

/** The time between frames while each brings a sideways scroll. */
const PAN = `new Promise((resolve) => {
  const [canvas, times] = [document.querySelector('canvas'), []];
  const step = (time) => {
    canvas.dispatchEvent(new WheelEvent('wheel', { deltaX: -1, cancelable: true }));
    if (times.push(time) <= ${DRAG_FRAMES}) requestAnimationFrame(step);
    else resolve(times.slice(1).map((later, at) => later - times[at]));
  };
  requestAnimationFrame(step);
})`;

/** Also the processor time of the page's main thread, which other work on the machine does not inflate. */
async function evaluateTimed<Result>(page: Page, script: string): Promise<{ result: Result; cpu: number }> {
  const session = await page.context().newCDPSession(page);
  await session.send('Performance.enable', { timeDomain: 'threadTicks' });
  const result = await page.evaluate<Result>(script);
  const { metrics } = await session.send('Performance.getMetrics');
  await session.detach();
  return { result, cpu: 1000 * (metrics.find(({ name }) => name === 'TaskDuration')?.value ?? NaN) };
}

export async function run(): Promise<Row[]> {
  const server = await startServer();
  await using browser = await openBrowser(server);
  const { page } = browser;
  try {
    fill(join(server.data, 'gridbroker.db'), (await server.api.accounts.me.query())?.id ?? '');
    const data: number[] = [];
    const openings: { result: number; cpu: number }[] = [];
    for (let round = 0; round < ROUNDS; round++) {
      const start = performance.now();
      await server.api.charts.gantt.query({ from: Date.now() - 86_400_000, to: Date.now() });
      data.push(performance.now() - start);
      await page.goto(`${server.url}/settings`);
      await page.getByRole('heading', { name: 'Settings' }).waitFor();
      openings.push(await evaluateTimed(page, OPEN));
    }
    const pan = await evaluateTimed<number[]>(page, PAN);
    const row = (what: string, ours: number, target?: string): Row => ({
      measure: `Gantt of 50,000 jobs: ${what}`,
      ours,
      unit: 'ms',
      target,
    });
    return [
      row('its data', median(data)),
      row('from the click to the drawn bars', median(openings.map(({ result }) => result)), 'a second'),
      row("the page's processor time for that", median(openings.map(({ cpu }) => cpu))),
      row('a frame while panning', median(pan.result), 'smooth: 16.7 ms is 60 a second'),
      row("the page's processor time for a frame", pan.cpu / DRAG_FRAMES),
    ];
  } finally {
    await server.stop();
  }
}
