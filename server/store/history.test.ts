import { afterEach, beforeEach, expect, it } from 'vitest';
import { attemptsOf, type FileKey, liveAttempts, logSources, resultFiles, scriptsOf } from './attempts';
import { eventsAfter, lastEventNumber } from './events';
import { someAttempt, someEvent, someJob, someUser } from './fixtures';
import { gantt } from './gantt';
import { loadOver } from './load';
import { addResource } from './registry';
import { type TestDatabase, testDatabase } from './testing';
import { addUpload, uploadedSizes } from './uploads';

let store: TestDatabase;
let db: TestDatabase['db'];
let ada: string;

beforeEach(async () => {
  store = await testDatabase();
  db = store.db;
  ada = (await someUser(db, 'ada')).id;
});
afterEach(() => store.close());

const T = Date.UTC(2026, 5, 1);
const at = (offset: number) => new Date(T + offset);
const file = (role: string, path: string) => ({ role, path, hash: `${role} ${path}`, size: 2 ** 40 });

it('lists attempts with their scripts, and counts the live ones by login', async () => {
  const job = await someJob(db, ada);
  await someAttempt(db, job, { outcome: { cause: 'preempted', message: 'Pre-empted.' }, endedAt: at(9) });
  await someAttempt(db, job, { phase: 'collecting', resource: 'orion', loginId: 7 });
  expect(await attemptsOf(db, job)).toMatchObject([
    { number: 1, resource: 'local', outcome: { cause: 'preempted' }, endedAt: T + 9 },
    { number: 2, resource: 'orion', outcome: null, endedAt: null },
  ]);
  expect(await scriptsOf(db, job, 2)).toEqual([{ name: 'job.sh', text: '# j1p0a2' }]);
  expect(await liveAttempts(db)).toEqual(new Map([[7, 1]]));
});

it('pages through the files of the latest attempts', async () => {
  await someJob(db, ada, { array: '9-10' });
  await someAttempt(db, '1.9', { files: [file('output', 'stale'), file('log', 'stdout')] });
  await someAttempt(db, '1.9', { files: [file('output', 'b'), file('output', 'a'), file('log', 'stderr')] });
  await someAttempt(db, '1.10', { files: [{ ...file('output', 'a'), executable: true }] });

  const seen = [];
  for (let after: FileKey | undefined; ; ) {
    const [next] = await resultFiles(db, { id: '1', logs: true, after, limit: 1 });
    if (!next) break;
    seen.push([next.job, next.path, next.size, next.executable]);
    after = next.key;
  }
  expect(seen).toEqual([
    ['1.9', 'stderr', 2 ** 40, false],
    ['1.9', 'a', 2 ** 40, false],
    ['1.9', 'b', 2 ** 40, false],
    ['1.10', 'a', 2 ** 40, true],
  ]);
  expect(await resultFiles(db, { id: '1.9', path: 'stderr', limit: 9 })).toEqual([]);
  const stdout = { stream: 'stdout', limit: 9 } as const;
  expect(await logSources(db, { ...stdout, id: '1.9' })).toMatchObject([{ number: 2, stored: undefined }]);
  expect(await logSources(db, { ...stdout, id: '1.9', attempt: 1 })).toMatchObject([
    { stored: { hash: 'log stdout' } },
  ]);
  expect(await logSources(db, { ...stdout, id: '1', afterPosition: 0 })).toMatchObject([{ job: '1.10' }]);
});

it("gives a job its own events and its submission's, after a number", async () => {
  await someJob(db, ada, { array: '1-2' });
  await someJob(db, ada);
  expect(await lastEventNumber(db)).toBe(0);
  for (const job of ['1', '1.1', '1.2', '2', '1.2']) await someEvent(db, job, 'queued', `of ${job}`);
  const numbers = async (id?: string, after = 0) =>
    (await eventsAfter(db, { id, after, limit: 9 })).map(({ id }) => id);
  expect(await numbers('1.2')).toEqual([1, 3, 5]);
  expect(await numbers('1')).toEqual([1]);
  expect(await numbers(undefined, 3)).toEqual([4, 5]);
  expect(await eventsAfter(db, { after: 0, limit: 1 })).toEqual([
    { id: 1, job: '1', state: 'queued', message: 'of 1', ownerId: ada, at: expect.any(Number) },
  ]);
  expect(await lastEventNumber(db)).toBe(5);
});

it('draws the attempts that overlap a period, and drops the oldest past the limit', async () => {
  await someJob(db, ada, { name: 'sweep', array: '1-5' });
  const outcome = { cause: 'success', message: '' } as const;
  await someAttempt(db, '1.1', { createdAt: at(-90), endedAt: at(-1) });
  await someAttempt(db, '1.2', { createdAt: at(-50), startedAt: at(0), endedAt: at(10), outcome, resource: 'orion' });
  await someAttempt(db, '1.3', { createdAt: at(20), endedAt: at(500) });
  await someAttempt(db, '1.4', { createdAt: at(30), phase: 'pending' });
  await someAttempt(db, '1.5', { createdAt: at(101), phase: 'pending' });
  const period = { from: T, to: T + 100, limit: 3 };
  expect(await gantt(db, period)).toEqual({
    from: T,
    to: T + 100,
    truncated: false,
    resources: ['local', 'orion'],
    submissions: { 1: { name: 'sweep', owner: 'ada' } },
    bars: {
      job: ['1.2', '1.3', '1.4'],
      resource: [1, 0, 0],
      sent: [-50, 20, 30],
      started: [0, null, null],
      ended: [10, 500, null],
      cause: ['success', null, null],
    },
  });
  expect(await gantt(db, { ...period, limit: 2 })).toMatchObject({ truncated: true, bars: { job: ['1.3', '1.4'] } });
  expect((await gantt(db, { ...period, resource: 'orion', ownerId: ada })).bars.job).toEqual(['1.2']);
  expect((await gantt(db, { ...period, ownerId: 'nobody' })).bars.job).toEqual([]);
});

it('carries load forward from each sample, and keeps peaks', async () => {
  await addResource(db, 'orion', { name: 'orion', kind: 'slurm' });
  const sample = (resource: string, offset: number, level: number) => ({
    resource,
    at: at(offset),
    cpus: 8,
    busyCpus: level,
    waitingJobs: level,
  });
  await db.sample.createMany({
    data: [sample('orion', -5000, 2), sample('orion', 110, 8), sample('orion', 120, 1), sample('', 250, 4)],
  });
  const { queue, resources } = await loadOver(db, T, T + 400, 4);
  expect(resources[0]!.points.map(({ busyCpus }) => busyCpus)).toEqual([2, 8, 1, 1]);
  expect(queue).toEqual([200, 300].map((offset) => ({ at: T + offset, cpus: 8, busyCpus: 4, waitingJobs: 4 })));
});

it('remembers each upload once, for its owner alone', async () => {
  await addUpload(db, ada, { hash: 'a', size: 2 ** 40 });
  await addUpload(db, ada, { hash: 'a', size: 2 ** 40 });
  const many = Array.from({ length: 9999 }, (_, n) => String(n));
  expect(await uploadedSizes(db, ada, ['a', ...many])).toEqual(new Map([['a', 2 ** 40]]));
  expect(await uploadedSizes(db, 'bob', ['a'])).toEqual(new Map());
});
