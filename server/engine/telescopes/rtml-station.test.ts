// An observatory that is out of reach or silent for longer than a product test can wait.
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { expect, it, onTestFinished } from 'vitest';
import { jobFile } from '../../model/job-file';
import { resourceConfig } from '../../model/resource';
import type { Outcome } from '../../model/states';
import type { RegisteredLogin } from '../../store/registry-snapshot';
import { RtmlStation } from './rtml-station';
import type { Office } from './station';

const DAY = 86_400_000;

/** It has one attempt, whose window closed `daysAgo`. */
async function stationWith(phase: string, daysAgo: number) {
  const seen = { modes: [] as string[], causes: [] as string[] };
  const link = { isDown: false };
  const web = createServer(async (request, response) => {
    if (link.isDown) return void request.socket.destroy();
    seen.modes.push(...(/(?<=mode=")\w+/.exec(await text(request)) ?? []));
    response.end();
  }).listen(0, '127.0.0.1');
  await once(web, 'listening');
  const url = `http://127.0.0.1:${(web.address() as AddressInfo).port}`;
  const resource = resourceConfig.parse({
    ...{ name: 'remote', kind: 'rtml', rtml: { requests: url, replies: `${url}/{uid}` } },
    telescope: { site: { latitude: 45, longitude: 0 }, aperture: '1m', filters: 'R' },
  });
  const windows = { start: '2020-01-01', end: new Date(Date.now() - daysAgo * DAY).toISOString() };
  const spec = jobFile.parse({ observe: { exposures: { type: 'bias' }, windows } });
  const job = { progress: {}, submission: { spec } };
  const open = [{ phase, job, launch: { token: 'a' } }];
  const attempts = {
    at: () => [...open],
    isAtResource: () => true,
    stop: (_: unknown, outcome: Outcome) => Object.assign(job.progress, { stop: { outcome } }),
  };
  const logbook = { end: (_: unknown, { cause }: Outcome) => open.pop() && seen.causes.push(cause) };
  const office = { context: { attempts, journal: { login() {}, flush() {} } }, logbook, onChange() {} };
  const station = new RtmlStation({ resource, observed: {} } as RegisteredLogin, office as unknown as Office);
  onTestFinished(() => station.stop().then(() => void web.close()));
  return { station, seen, link, open };
}

it.each([
  ['submitting', 0.1, { modes: ['abort'], causes: ['missed'] }],
  ['pending', 2, { modes: [], causes: [] }],
  ['pending', 4, { modes: ['abort'], causes: ['missed'] }],
])('a request that is %s, %d days after its window', async (phase, daysAgo, expected) => {
  const { station, seen } = await stationWith(phase, daysAgo);
  await station.refresh();
  await station.refresh();
  expect(seen).toEqual(expected);
});

it('gets no work until it answers again', async () => {
  const { station, link, open } = await stationWith('pending', 1);
  link.isDown = true;
  await station.refresh();
  open.pop();
  await station.refresh();
  expect(station.isAvailable).toBe(false);
  link.isDown = false;
  await station.refresh();
  expect(station.isAvailable).toBe(true);
});
