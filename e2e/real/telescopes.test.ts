// The INDI adapter on INDI's own simulators. Each test chooses its sites by the hour, and no guard is ever off.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test, vi } from 'vitest';
import { readHeader } from '../../server/sites/telescopes/fits';
import { formatDec, formatRa, separation, toJ2000 } from '../../server/sky';
import { risingAt, siteAt, startObservatories } from '../support/observatories';
import { scratch, startServer, type TestServer } from '../support/server';
import { runAsResource } from '../support/testbed';

const ARCMINUTE = 1 / 60;
const EXPOSURE = 'CCD Simulator.CCD_EXPOSURE._STATE';

const eventually = <Result>(check: () => Promise<Result>) => vi.waitFor(check, { timeout: 120_000, interval: 200 });
const telescope = async ({ api }: TestServer, name: string) =>
  (await api.telescopes.list.query()).find((one) => one.name === name)!;
const attempts = async ({ api }: TestServer, id: string) =>
  (await api.jobs.attempts.query({ id })).map(({ resource, outcome }) => `${resource} ${outcome?.cause}`);

/** Resolves once the job's latest attempt has begun this frame. */
function exposing(server: TestServer, id: string, frame: number, at: string) {
  return eventually(async () => {
    const { reason, resource } = await server.api.jobs.status.query({ id });
    if (resource !== at || !reason?.startsWith(`Exposing frame ${frame}`)) throw new Error(`${resource}: ${reason}`);
  });
}

test.concurrent('observes where the target is up, reduces on Slurm, and moves on in rain', async ({ expect }) => {
  await using observatories = await startObservatories();
  const { north, south } = observatories;
  const server = await startServer();
  const { api } = server;
  const site = siteAt('midnight', 45);
  const files = [south.resource(siteAt('midnight', -45)), north.resource(site), runAsResource('slurm')];
  await Promise.all(files.map((file) => api.resources.add.mutate({ file })));
  await eventually(async () =>
    expect(await telescope(server, 'north')).toMatchObject({
      state: 'ready',
      weather: { state: 'good' },
      instrument: { aperture: 0.12, fieldOfView: expect.closeTo(0.339, 2), filters: { length: 8 } },
    }),
  );

  const target = risingAt(site, 62);
  const cwd = scratch({
    'flow.yaml': `
defaults: {resource: slurm, time: 5m}
tasks:
  look:
    observe:
      target: {name: "Ada's <star>", ra: ${formatRa(target.ra, ' ')}, dec: "${formatDec(target.dec)}"}
      exposures: {filter: V, time: 0.5s, binning: 2}
  measure: {after: look, script: 'echo $SLURM_JOB_ID; head -c 5760 look-001-V.fits | fold -w 80 | grep ^FILTER'}
`,
  });
  const flow = await server.cli(['submit', 'flow.yaml', '--wait', '--json'], { cwd });
  expect(JSON.parse(flow.stdout), flow.stderr).toMatchObject({ id: '1', state: 'succeeded' });
  expect(await attempts(server, '1.look')).toEqual(['north success']);
  expect((await server.cli(['logs', '1.measure'])).stdout).toMatch(/^\d+\nFILTER {2}= 'Green/);
  await server.cli(['fetch', '1.look', 'out'], { cwd });
  const header = readHeader(readFileSync(join(cwd, 'out/look-001-V.fits')));
  expect(header).toMatchObject({ OBJECT: "Ada's <star>", FILTER: 'Green', EXPTIME: 0.5, NAXIS1: 640, JOBID: '1.look' });
  // The camera wrote these, from what the mount told it.
  expect(separation({ ra: Number(header.RA), dec: Number(header.DEC) }, target)).toBeLessThan(ARCMINUTE);
  const ofDate = {
    ra: 15 * Number(await north.get('Telescope Simulator.TARGET_EOD_COORD.RA')),
    dec: Number(await north.get('Telescope Simulator.TARGET_EOD_COORD.DEC')),
  };
  expect(separation(toJ2000(ofDate, Date.now()), target)).toBeLessThan(ARCMINUTE);
  const [frame] = (await api.observations.frames.query({ id: '1' })).rows;
  const preview = await fetch(server.url + frame!.previewUrl, { headers: { authorization: `Bearer ${server.token}` } });
  expect(Buffer.from(await preview.arrayBuffer()).toString('latin1', 1, 4)).toBe('PNG');

  // Both see this one. It begins in the north, where rain ends its second frame.
  await api.resources.drain.mutate({ name: 'south' });
  const exposures = [
    { filter: 'R', time: '0.2s', binning: 4 },
    { filter: 'R', time: '10m' },
  ];
  const { id } = await api.jobs.submit.mutate({ job: { observe: { target: risingAt(site, 5), exposures } } });
  await exposing(server, id, 2, 'north');
  await api.resources.drain.mutate({ name: 'south', drained: false });
  await north.rain(true);
  await exposing(server, id, 2, 'south');
  await eventually(async () => expect(await north.isParkedAndClosed()).toBe(true));
  await eventually(async () => expect(await north.get(EXPOSURE)).toBe('Idle'));
  await eventually(async () =>
    expect(await telescope(server, 'north')).toMatchObject({ state: 'weather', isOpen: false }),
  );

  south.kill();
  await eventually(async () => expect(await attempts(server, id)).toEqual(['north preempted', 'south nodeFailure']));
  expect(await api.jobs.status.query({ id })).toMatchObject({ state: 'queued' });
  expect((await api.jobs.outputs.query({ id })).rows.map(({ path }) => path)).toEqual(['frame-001-R.fits']);
  await eventually(async () =>
    expect((await server.cli(['telescope', 'list'])).stdout).toContain('ALARM at south: It was open'),
  );
  expect((await server.cli(['why', id])).stdout).toContain('weather alert');
  await server.stop();
});

test.concurrent('yields to an urgent target, obeys the stop switch, and is shut by its watchdog', async ({
  expect,
}) => {
  await using observatories = await startObservatories();
  const { north } = observatories;
  let server = await startServer();
  const site = siteAt('midnight', 45);
  const hooks = { focus: 'echo "sharp in $GRIDBROKER_FILTER"', centre: 'echo "on $GRIDBROKER_DEC"' };
  await server.api.resources.add.mutate({ file: north.resource(site, { hooks, watchdogAfter: '20s' }) });
  const observe = (time: string, urgent = false) =>
    server.api.jobs.submit.mutate({
      job: { observe: { target: risingAt(site, 70), exposures: { filter: 'R', time, binning: 4 }, urgent } },
    });
  const { id } = await observe('10m');
  await exposing(server, id, 1, 'north');
  expect((await server.cli(['logs', id])).stdout).toMatch(/Opening Dome.*Slewing.*centre: on 70.*focus: sharp in Red/s);
  expect((await server.cli(['telescope', 'nights'])).stdout).toMatch(/north +1 +job .* running/);

  const urgent = await observe('0.2s', true);
  expect((await server.cli(['wait', urgent.id])).status).toBe(0);
  await exposing(server, id, 1, 'north');

  // Not even an abort is sent.
  await eventually(async () => expect(await north.get(EXPOSURE)).toBe('Busy'));
  await server.cli(['telescope', 'stop', 'north']);
  await eventually(async () => expect(await attempts(server, id)).toEqual(['north preempted', 'north preempted']));
  expect(await north.get(EXPOSURE)).toBe('Busy');
  await server.cli(['telescope', 'resume', 'north']);
  await exposing(server, id, 1, 'north');

  // Drained, so that the end of the old exposure is not hidden by a new one.
  await server.api.resources.drain.mutate({ name: 'north' });
  await eventually(async () => expect(await north.get(EXPOSURE)).toBe('Busy'));
  await server.kill();
  await eventually(async () => expect(await north.isParkedAndClosed()).toBe(true));
  server = await startServer({ data: server.data });
  await eventually(async () => expect((await attempts(server, id)).at(-1)).toBe('north lost'));
  await eventually(async () => expect(await north.get(EXPOSURE)).toBe('Idle'));
  await server.api.resources.drain.mutate({ name: 'north', drained: false });
  await eventually(async () => expect(await north.get('Dome Simulator.DOME_SHUTTER.SHUTTER_OPEN')).toBe('On'));
  await server.stop();
});

test.concurrent('takes only calibrations by day, and raises an alarm when a park fails', async ({ expect }) => {
  await using observatories = await startObservatories();
  const { north } = observatories;
  const server = await startServer();
  const { api } = server;
  const site = siteAt('noon', 30);
  await Promise.all([north.spoilPark(), api.resources.add.mutate({ file: north.resource(site) })]);
  const alarm = { message: expect.stringContaining('did not park'), needsClearing: true };
  await eventually(async () => expect(await telescope(server, 'north')).toMatchObject({ state: 'alarm', alarm }));
  await server.cli(['telescope', 'clear-alarm', 'north']);

  const light = await api.jobs.submit.mutate({
    job: { observe: { target: risingAt(site, 80), exposures: { time: '1s' } } },
  });
  const day = 86_400_000;
  const cwd = scratch({
    'count.sh': 'echo $GRIDBROKER_VISIT *.fits',
    'biases.yaml': `
observe:
  exposures: {type: bias, count: 2, binning: 4}
  windows: {start: ${new Date(Date.now() - 1.5 * day).toISOString()}, end: ${new Date(Date.now() + day / 4).toISOString()}}
  repeat: {every: 1d}
reduce: {script: sh count.sh, inputs: count.sh}
`,
  });
  const { id } = JSON.parse((await server.cli(['submit', 'biases.yaml', '--wait', '--json'], { cwd })).stdout);
  expect(await api.jobs.status.query({ id: `${id}.visit-1` })).toMatchObject({ state: 'failed', cause: 'missed' });
  expect((await server.cli(['logs', `${id}.reduce-2`])).stdout).toBe('2 visit-2-001-bias.fits visit-2-002-bias.fits\n');
  await server.cli(['fetch', `${id}.visit-2`, 'out'], { cwd });
  const [first] = readdirSync(join(cwd, 'out')).filter((name) => name.endsWith('.fits'));
  expect(readHeader(readFileSync(join(cwd, 'out', first!))).IMAGETYP).toMatch(/^Bias/);

  expect(await north.isParkedAndClosed()).toBe(true);
  expect(await attempts(server, light.id)).toEqual([]);
  await eventually(async () =>
    expect((await api.jobs.why.query({ id: light.id })).summary).toMatch(/^It is planned at north for /),
  );
  await server.stop();
});
