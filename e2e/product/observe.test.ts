import { expect, test } from 'vitest';
import { cli, scratch } from '../support/server';

const site = { name: 'Teide', latitude: 28.3, longitude: -16.51, elevation: 2390 };
const request = (id: string, priority: number, dec = 30) => ({
  id,
  target: { ra: 170, dec },
  duration: 2400,
  priority,
  filters: ['R'],
  maxAirmass: null,
});
const instance = {
  start: '2027-03-08T00:00:00Z',
  end: '2027-03-08T01:00:00Z',
  slotSeconds: 60,
  telescopes: [{ id: 'teide', site, aperture: 1, filters: ['R'], minAltitude: 20 }],
  requests: [request('minor', 1), request('major', 9), request('southern', 10, -80)],
};
const cwd = scratch({
  'night.json': JSON.stringify(instance),
  'bad.json': JSON.stringify({ ...instance, requests: [request('a', 1, 91)] }),
  'job.yaml': 'command: [date]',
  'series.yaml': `
name: Pléiades
project: clusters
observe:
  target: 03 47 24 -00 30 00
  exposures: [{filter: R, time: 30s, count: 2}]
  windows: [{start: 2027-03-01 20:00, end: 2027-03-02 06:00}]
  repeat: {every: 2h, count: 2}
`,
});
const run = (args: string, input?: string) => cli(args.split(' '), { cwd, input });

test.concurrent('observe plans a night and computes positions', async () => {
  expect(JSON.parse((await run('observe plan night.json --json')).stdout)).toEqual({
    schedule: [{ request: 'major', telescope: 'teide', start: '2027-03-08T00:00:00Z', end: '2027-03-08T00:40:00Z' }],
    score: 360,
    crowdedOut: ['minor'],
    unobservable: ['southern'],
  });
  expect(await run('observe plan bad.json')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('bad.json: requests.0.target.dec'),
  });

  const polaris = JSON.stringify({ site, time: '2027-03-08 00:00', target: { ra: 0, dec: '+90 00 00' } });
  const { status, stdout, stderr } = await run('observe sky --jsonl', `\uFEFF${polaris}\r\n\r\n{}\r\n`);
  expect(JSON.parse(stdout).altitude).toBeCloseTo(site.latitude, 0);
  expect([status, stderr]).toEqual([2, expect.stringContaining('line 3: site')]);
});

test.concurrent('translate takes an observation through RTML and Las Cumbres, and back', async () => {
  const rtml = (await run('translate series.yaml --to rtml')).stdout;
  const lco = await run('translate - --to lco --project KEY-1', rtml);
  expect(lco.stderr).toContain('the project "clusters" is left out');
  expect(JSON.parse(lco.stdout)).toMatchObject({ proposal: 'KEY-1', operator: 'MANY' });
  const { jobs } = JSON.parse((await run('translate - --to job --json', lco.stdout)).stdout);
  expect(jobs).toMatchObject(
    [20, 22].map((hour) => ({ observe: { target: { dec: -0.5 }, windows: [{ start: Date.UTC(2027, 2, 1, hour) }] } })),
  );

  expect(await run('translate job.yaml --to rtml')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('only an observation'),
  });
  expect(await run('translate series.yaml --to slurm')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('not for a cluster'),
  });
});
