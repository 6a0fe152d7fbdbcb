import { afterAll, beforeAll, expect, it } from 'vitest';
import { GiB } from '../model/units';
import { useEndedIn } from '../store/accounting';
import { someAttempt, someJob } from '../store/fixtures';
import { type Client, type TestApi, testApi } from './testing';

const at = (hour: number): number => Date.UTC(2020, 0, 1, hour);
const period = { from: at(10), to: at(20) };

let server: TestApi;
let ada: Awaited<ReturnType<TestApi['addUser']>>;
let bob: typeof ada;

async function ran(ownerId: string, name: string, start: number, end: number | undefined, request: object) {
  const id = await someAttempt(server.db, await someJob(server.db, ownerId, { name }), {
    startedAt: new Date(at(start)),
    ...(end && {
      endedAt: new Date(at(end)),
      outcome: { cause: 'success', message: '', usage: { wallSeconds: (end - start) * 3600, maxMemoryBytes: GiB } },
    }),
  });
  await server.db.launch.update({ where: { token: id.split('.')[0] }, data: request });
}

beforeAll(async () => {
  server = await testApi();
  [ada, bob] = [await server.addUser('ada'), await server.addUser('bob')];
  const departments = [
    { name: 'physics', users: [ada.email, bob.email] },
    { name: 'maths', users: [bob.email] },
  ];
  await server.admin.api.config.import.mutate({ config: { departments } });
  await ran(ada.id, 'before', 1, 2, { cpus: 100 });
  await ran(ada.id, '=1+1', 8, 12, { project: 'sky', cpus: 4, gpus: 1, timeSeconds: 8 * 3600, memoryBytes: 4 * GiB });
  await ran(bob.id, 'endless', 17, undefined, { cpus: 2, resource: 'orion' });
});
afterAll(() => server.close());

it.each([
  ['user', { ada: 8, bob: 6 }],
  ['project', { sky: 8, '': 6 }],
  ['department', { physics: 14, maths: 6 }],
  ['resource', { local: 8, orion: 6 }],
] as const)('counts the cpu hours within the period by %s', async (by, expected) => {
  const rows = await ada.api.accounting.usage.query({ ...period, by });
  expect(Object.fromEntries(rows.map(({ name, cpuHours }) => [name, cpuHours]))).toEqual(expected);
});

const csv = async (client: Client, by: string) =>
  (await (await client.fetch(`/api/accounting.csv?by=${by}&from=${period.from}&to=${period.to}`)).text()).split('\r\n');

it('sets what was requested against what was used', async () =>
  expect((await csv(bob, 'user')).slice(1)).toEqual([`"ada",1,8,2,8,4,${4 * GiB},${GiB}`, '"bob",1,6,0,0,0,0,0', '']));

it("lists a user's own attempts, and an operator everyone's", async () => {
  expect((await csv(ada, 'attempt')).slice(1)).toEqual([expect.stringMatching(/^"2","'=1\+1","ada"/), '']);
  expect(await csv(server.admin, 'attempt')).toHaveLength(4);
});

it('holds a share until its next sample', async () => {
  for (const [hour, used] of [
    [12, 0.25],
    [16, 0.5],
  ] as const) {
    await server.db.shareSample.create({
      data: { at: new Date(at(hour)), shares: [{ project: 'sky', entitled: 0.5, used }] },
    });
  }
  const points = await ada.api.accounting.shares.query(period);
  expect(points[0]?.at).toBe(at(12));
  for (const point of points) expect(point.shares[0]?.used).toBe(point.at < at(16) ? 0.25 : 0.5);
  expect((await csv(ada, 'share'))[1]).toBe('"2020-01-01T12:00:00Z","sky",0.5,0.25');
});

it('sums past use for the broker', async () =>
  expect(await useEndedIn(server.db, period)).toEqual([{ ownerId: ada.id, project: 'sky', cpuSeconds: 16 * 3600 }]));
