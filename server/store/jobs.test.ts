import fc from 'fast-check';
import { afterEach, beforeEach, describe, expect, it } from 'vitest';
import { jobFile } from '../model/job-file';
import { JOB_STATES } from '../model/states';
import { JOB_SORTS } from '../model/views';
import { setJob, someJob, someUser } from './fixtures';
import { type JobQuery, listJobs } from './job-list';
import { jobRows } from './job-rows';
import { jobsInStates, liveCounts, ownersOf } from './jobs';
import { addSubmission, definitionOf, submissionWithKey } from './submissions';
import { type TestDatabase, testDatabase } from './testing';

let store: TestDatabase;
let db: TestDatabase['db'];
let ada: string;
let bob: string;

beforeEach(async () => {
  store = await testDatabase();
  db = store.db;
  ada = (await someUser(db, 'ada')).id;
  bob = (await someUser(db, 'bob')).id;
});
afterEach(() => store.close());

async function everyPage(query: Partial<JobQuery>) {
  const ids: string[] = [];
  let cursor: string | undefined;
  do {
    const page = await listJobs(db, { sort: 'id', order: 'desc', limit: 50, ...query, cursor });
    ids.push(...page.rows.map(({ id }) => id));
    cursor = page.nextCursor ?? undefined;
  } while (cursor);
  return ids;
}

describe('submissions', () => {
  it('numbers the jobs of an array in ascending order of index', async () => {
    await someJob(db, ada, { array: '2147483647,0-4:2,3' });
    const jobs = await db.job.findMany({ orderBy: { position: 'asc' } });
    expect(jobs.map(({ id, position, arrayIndex, state }) => [id, position, arrayIndex, state])).toEqual([
      ['1.0', 0, 0, 'queued'],
      ['1.2', 1, 2, 'queued'],
      ['1.3', 2, 3, 'queued'],
      ['1.4', 3, 4, 'queued'],
      ['1.2147483647', 4, 2147483647, 'queued'],
    ]);
    expect((await db.command.findMany()).map(({ body }) => body)).toEqual([{ kind: 'admit', submission: 1 }]);
  });

  it('stores an array that takes several statements', async () => {
    await someJob(db, ada, { array: '1-12001', after: ['9'] });
    expect(await liveCounts(db)).toEqual({ waiting: 12001 });
    expect(await db.job.findUnique({ where: { id: '1.12001' } })).toMatchObject({ position: 12000 });
  });

  it('gives each of many that arrive together its own id, owner and jobs', async () => {
    const given = Array.from({ length: 70 }, (_, at) => ({
      ownerId: at % 2 ? ada : bob,
      spec: jobFile.parse({ script: `echo ${at}`, array: `${at}-${at + (at % 3)}`, after: at % 5 ? [] : ['999'] }),
      inputs: [],
    }));
    const ids = await Promise.all(given.map((submission) => addSubmission(db, submission)));
    for (const [at, { ownerId, spec }] of given.entries()) {
      const where = { id: ids[at] };
      const stored = await db.submission.findUnique({ where, include: { jobs: { orderBy: { position: 'asc' } } } });
      const jobs = [at, at + 1, at + 2]
        .slice(0, 1 + (at % 3))
        .map((index) => ({ id: `${ids[at]}.${index}`, ownerId, state: at % 5 ? 'queued' : 'waiting' }));
      expect(stored).toMatchObject({ ownerId, spec: JSON.parse(JSON.stringify(spec)), jobCount: jobs.length, jobs });
    }
    const commands = await db.command.findMany({ orderBy: { id: 'asc' } });
    expect(commands.map(({ body }) => body)).toEqual(ids.map((submission) => ({ kind: 'admit', submission })));
  });

  it('stores one submission for a key, however many race for it, and keeps users apart', async () => {
    const spec = jobFile.parse({ command: ['echo', `it's "é"\n`] });
    const add = (ownerId: string) => addSubmission(db, { ownerId, idempotencyKey: 'k', spec, inputs: [] });
    const ids = (await Promise.all([add(ada), add(ada), add(ada)])).filter(Boolean);
    expect(ids).toEqual([await submissionWithKey(db, ada, 'k')]);
    expect(await db.command.count()).toBe(1);
    expect(await definitionOf(db, `${ids[0]}`)).toEqual({ spec, inputs: [] });
    expect(await add(bob)).toBeDefined();
  });
});

describe('ids', () => {
  it('name a job, an array or one of its jobs', async () => {
    await someJob(db, ada);
    await someJob(db, bob, { array: '1-3' });
    await setJob(db, '2.2', { state: 'failed' });
    const ids = ['1', '1.1', '2', '2.3', '2.4', '3'];
    const owners = await ownersOf(db, ids);
    expect(ids.map((id) => owners.get(id))).toEqual([ada, undefined, bob, bob, undefined, undefined]);
    expect(await jobsInStates(db, ['2', '2.1', '1'], ['queued'], 9)).toEqual(['1', '2.1', '2.3']);
    expect(await jobsInStates(db, ['2.2', '2.3'], ['failed'], 9)).toEqual(['2.2']);
    expect(await liveCounts(db, bob)).toEqual({ queued: 2 });
  });
});

describe('the row of an array', () => {
  it('sums up its jobs, and ends only when all have', async () => {
    await someJob(db, ada, { name: 'sweep', array: '1-3' });
    const ran = (resource: string, from: number) => ({
      resource,
      startedAt: new Date(from),
      endedAt: new Date(from + 5),
    });
    await setJob(db, '1.1', { state: 'succeeded', exitCode: 0, ...ran('orion', 2000) });
    await setJob(db, '1.3', { state: 'failed', exitCode: 3, cause: 'exit', ...ran('lyra', 1000) });
    expect(await jobRows(db, ['1'])).toMatchObject([
      { state: 'queued', exitCode: null, startedAt: 1000, endedAt: null },
    ]);

    await setJob(db, '1.2', { state: 'cancelled', endedAt: new Date(1500) });
    const [array, job] = await jobRows(db, ['1', '7', '1.1']);
    expect(array).toEqual({
      id: '1',
      name: 'sweep',
      owner: { id: ada, name: 'ada' },
      isArray: true,
      isWorkflow: false,
      isObservation: false,
      taskId: null,
      arrayIndex: null,
      jobCount: 3,
      counts: { succeeded: 1, failed: 1, cancelled: 1 },
      state: 'failed',
      cause: 'exit',
      exitCode: 3,
      reason: null,
      resource: 'lyra, orion',
      attemptCount: 0,
      submittedAt: expect.closeTo(Date.now(), -6),
      startedAt: 1000,
      endedAt: 2005,
    });
    expect(job).toMatchObject({ id: '1.1', isArray: false, arrayIndex: 1, resource: 'orion', endedAt: 2005 });
  });
});

describe('the list', () => {
  it('searches names as plain text in any case, and ids', async () => {
    for (const name of ['Fit 100%', 'fit 1000', 'a_b!', 'axb']) await someJob(db, ada, { name });
    expect(await everyPage({ search: 'FIT' })).toEqual(['2', '1']);
    expect(await everyPage({ search: '0%' })).toEqual(['1']);
    expect(await everyPage({ search: '_b!' })).toEqual(['3']);
    expect(await everyPage({ search: '4' })).toEqual(['4']);
  });

  it('gives each matching row once and in order, whatever the filters and the size of a page', async () => {
    const state = fc.constantFrom(...JOB_STATES.slice(5));
    const resource = fc.constantFrom('orion', 'lyra');
    const time = fc.option(
      fc.integer({ min: 1, max: 4 }).map((seconds) => new Date(seconds * 1000)),
      { freq: 3 },
    );
    for (let n = 0; n < 12; n++) await someJob(db, n % 2 ? ada : bob, n % 3 ? {} : { array: '8-12' });
    const made = await db.job.findMany();
    const changes = fc.sample(fc.record({ state, resource, startedAt: time, endedAt: time }), made.length);
    for (const [at, { id }] of made.entries()) await setJob(db, id, changes[at]!);
    const jobs = await db.job.findMany({ orderBy: [{ submissionId: 'asc' }, { position: 'asc' }] });

    const queries = fc.record(
      {
        sort: fc.constantFrom(...JOB_SORTS),
        order: fc.constantFrom('asc', 'desc'),
        limit: fc.integer({ min: 1, max: 7 }),
        states: fc.uniqueArray(state, { minLength: 1 }),
        resource,
        ownerId: fc.constant(ada),
        array: fc.constantFrom(1, 4),
      },
      { requiredKeys: ['sort', 'order', 'limit'] },
    );
    await fc.assert(
      fc.asyncProperty(queries, async (query) => {
        const timeOf = (job: (typeof jobs)[0]) => ({ id: 0, started: job.startedAt, ended: job.endedAt })[query.sort];
        const expected = jobs
          .filter((job) => timeOf(job) !== null && (query.states?.includes(job.state as never) ?? true))
          .filter((job) => job.resource === (query.resource ?? job.resource))
          .filter((job) => job.ownerId === (query.ownerId ?? job.ownerId))
          .filter((job) => job.submissionId === (query.array ?? job.submissionId))
          .sort((a, b) => Number(timeOf(a)) - Number(timeOf(b)))
          .map((job) => (query.sort === 'id' && !query.array ? String(job.submissionId) : job.id));
        if (query.order === 'desc') expected.reverse();
        expect(await everyPage({ ...query, array: query.array?.toString() })).toEqual([...new Set(expected)]);
      }),
      { numRuns: 80 },
    );
  });
});
