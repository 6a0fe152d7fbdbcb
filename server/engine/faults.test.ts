// The engine against a site that misbehaves on demand. e2e/real has the real ones.
import { expect, test, vi } from 'vitest';
import {
  afterQueries,
  becomes,
  exit,
  latest,
  pending,
  rig,
  row,
  running,
  site,
  skip,
  started,
  until,
} from '../../e2e/faults/scripted';
import { someLogin } from '../broker/testing';
import { GiB } from '../model/units';
import { LoginError } from '../sites/site';
import { takeLease } from '../store/lease';

test('a submission whose reply is lost is found, not repeated', async () => {
  site.submit.mockImplementationOnce(async (launch) => {
    site.take(launch);
    throw new Error('timed out');
  });
  const id = await pending();
  exit(0);
  await becomes(id, { state: 'succeeded', attemptCount: 1 });
  expect(site.submit).toHaveBeenCalledOnce();
});

test('one that cannot be found has its claim taken before the job is sent again', async () => {
  site.submit.mockRejectedValueOnce(new Error('timed out'));
  const { attempts } = await row(await pending());
  expect(attempts).toMatchObject([{ outcome: { cause: 'withdrawn' } }, { phase: 'pending' }]);
  expect([...site.claimed]).toEqual([attempts[0].id]);
});

test('the attempt is in the store before the scheduler hears of it', async () => {
  let stored: unknown;
  site.submit.mockImplementationOnce(async (launch) => {
    stored = await rig.store.db.attempt.count({ where: { token: launch.token } });
    return site.take(launch);
  });
  await pending();
  expect(stored).toBe(1);
});

test('"too many jobs" means wait, and leaves no attempt behind', async () => {
  site.submit.mockResolvedValueOnce({ result: 'busy', reason: 'QOSMaxSubmitJobPerUserLimit' });
  expect(await row(await pending())).toMatchObject({ attemptCount: 1, attempts: [{ number: 1 }] });
  expect(site.submit).toHaveBeenCalledTimes(2);
});

test('failed queries change no job, and the resource is stale until one works', async () => {
  const id = await running();
  site.status.mockRejectedValue(new Error('cannot reach the controller'));
  skip(3_600_000);
  await afterQueries(2);
  expect(await row(id)).toMatchObject({ state: 'running' });
  expect(await rig.store.db.login.findFirst()).toMatchObject({
    state: 'stale',
    message: 'cannot reach the controller',
  });
  expect(await row(await rig.submit())).toMatchObject({ state: 'queued', attemptCount: 0 });
  site.status.mockReset();
  await becomes('2', { state: 'pending' });
});

test.each([
  [true, { state: 'pending', attemptCount: 2 }],
  [false, { state: 'failed', cause: 'lost' }],
])('a job that vanishes is lost only after two minutes (rerun: %s)', async (rerun, expected) => {
  const id = await running({ rerun });
  latest().status = { state: 'gone' };
  const vanishedAt = Date.now();
  await becomes(id, expected);
  expect((await row(id)).attempts[0].endedAt - vanishedAt).toBeGreaterThanOrEqual(120_000);
});

test('an exit mark that shows late still counts', async () => {
  const id = await running();
  latest().status = { state: 'gone' };
  await afterQueries(2);
  latest().marks = { started, exit: { at: 0, code: 3 } };
  await becomes(id, { state: 'failed', exitCode: 3, attemptCount: 1 });
});

test.each([
  ['memory', { state: 'failed', cause: 'memory', exitCode: null }],
  ['walltime', { state: 'failed', cause: 'walltime' }],
  ['cancelled', { state: 'cancelled' }],
  ['preempted', { state: 'pending', attemptCount: 2 }],
  ['nodeFailure', { state: 'pending', attemptCount: 2 }],
])("the scheduler's verdict %s outranks exit 0", async (verdict, expected) => {
  const id = await running();
  exit(0, verdict);
  await becomes(id, expected);
});

test('a job killed for memory comes back with more, as long as any resource has it', async () => {
  const id = await running({ memory: '8G', escalate: { memory: 2 } });
  exit(0, 'memory');
  await becomes(id, { state: 'pending', attemptCount: 2 });
  expect(latest().launch.spec.memoryBytes).toBe(16 * GiB);
  exit(0, 'memory');
  await becomes(id, { state: 'failed', reason: expect.stringContaining('No resource could give it 32 GiB') });
});

test('retries are counted', async () => {
  const id = await running({ retries: 1 });
  exit(1);
  await becomes(id, { state: 'pending', attemptCount: 2 });
  exit(2);
  await becomes(id, { state: 'failed', exitCode: 2, attemptCount: 2 });
});

test('a failed transfer is repeated, and the job succeeds only after it', async () => {
  const id = await running();
  site.collect.mockRejectedValue(new Error('connection reset'));
  exit(0);
  await becomes(id, { state: 'running', reason: expect.stringContaining('connection reset') });
  expect(site.discard).not.toHaveBeenCalled();
  site.collect.mockReset();
  await becomes(id, { state: 'succeeded', attemptCount: 1 });
});

test('an output that never shows fails the job', async () => {
  const id = await running({ outputs: ['a', 'b*'] });
  site.collect.mockImplementation(
    async ([task]) => new Map([[task.id, { logs: {}, outputs: [], unmatched: ['a', 'b*'] }]]),
  );
  exit(0);
  await becomes(id, { cause: 'missingOutput', reason: 'Exited with status 0, but did not write "a".' });
});

test('numbers from a site that no column can hold do not stop the engine', async () => {
  const id = await running();
  rig.engine.context.journal.sample({ resource: 'b', cpus: 1e12, busyCpus: Number.NaN, waitingJobs: 0.5 }, 0);
  exit(99_999_999_999);
  await becomes(id, { state: 'failed', cause: 'exit' });
});

test('a job withdrawn while its inputs travel is queued again', async () => {
  const { attempts } = rig.engine.context;
  site.stage.mockImplementationOnce(async () => {
    for (const attempt of attempts.byId.values())
      attempts.stop(attempt, { cause: 'withdrawn', message: 'Moved.' }, true);
  });
  const id = await rig.submit();
  await until(async () => (await row(id)).state).not.toBe('queued');
  expect(await row(id)).toMatchObject({ state: 'pending', attemptCount: 1 });
});

test('a cancel survives a restart, and is repeated until it is confirmed', async () => {
  const id = await running({ retries: 3 });
  site.cancel.mockRejectedValue(new Error('busy'));
  await rig.command({ kind: 'cancel', jobs: [id], by: 'ada' });
  await until(() => site.cancel.mock.calls.length).toBeGreaterThan(1);
  await rig.engine.stop();
  expect(await row(id)).toMatchObject({ state: 'running' });
  site.cancel.mockReset();
  await rig.start();
  await becomes(id, { state: 'cancelled', reason: 'Cancelled by ada.', attemptCount: 1 });
});

test('a job that had ended before the cancel keeps its result', async () => {
  const id = await running();
  site.cancel.mockImplementation(async () => void exit(0));
  await rig.command({ kind: 'cancel', jobs: [id], by: 'ada' });
  await becomes(id, { state: 'succeeded' });
});

test('a job that the site cannot hold is held in the broker', async () => {
  const id = await pending();
  site.hold.mockRejectedValue(new Error('not for subjobs'));
  await rig.command({ kind: 'hold', jobs: [id], by: 'ada' });
  await becomes(id, { state: 'held', attempts: [{ outcome: { cause: 'withdrawn' } }] });
  await rig.command({ kind: 'release', jobs: [id], by: 'ada' });
  await becomes(id, { state: 'pending', attemptCount: 2 });
});

test('a refused login is not tried again, even after a restart, and catches up when a person asks', async () => {
  const id = await running();
  site.marks.mockRejectedValueOnce(new LoginError('refused', 'Permission denied'));
  await until(() => rig.store.db.login.findFirst()).toMatchObject({ state: 'refused' });
  exit(0);
  await rig.engine.stop();
  vi.clearAllMocks();
  await rig.start();
  expect([site.survey, site.status, site.marks].flatMap(({ mock }) => mock.calls)).toEqual([]);
  await rig.command({ kind: 'registry', reconnect: 1 });
  await becomes(id, { state: 'succeeded' });
});

test('an engine that has lost its lease commits nothing', async () => {
  const { journal } = rig.engine.context;
  await rig.engine.stop();
  await takeLease(rig.store.db, { url: '', secret: '' });
  journal.event(1, undefined, 'queued', 'late', 0);
  await expect(journal.flush()).rejects.toThrow('Another engine');
  expect(await rig.store.db.event.count()).toBe(0);
  await rig.start();
});

test('an output that shows after the exit mark is waited for', async () => {
  const id = await running({ outputs: 'a' });
  site.collect.mockImplementationOnce(
    async ([task]) => new Map([[task.id, { logs: {}, outputs: [], unmatched: ['a'] }]]),
  );
  exit(0);
  await becomes(id, { state: 'succeeded', attemptCount: 1 });
  expect(site.collect).toHaveBeenCalledTimes(2);
});

test('a job that always runs out of time is tried as often as it may be, and no more', async () => {
  const id = await running({ retries: 1, time: '1m' });
  exit(0, 'walltime');
  await becomes(id, { state: 'pending', attemptCount: 2 });
  exit(0, 'walltime');
  await becomes(id, { state: 'failed', cause: 'walltime', attemptCount: 2 });
});

test("neither a long wait nor late news of an old attempt ends a job's new one", async () => {
  const id = await running();
  const old = latest();
  exit(0, 'preempted');
  await becomes(id, { state: 'pending', attemptCount: 2 });
  old.status = { state: 'ended', verdict: 'cancelled' };
  skip(30 * 86_400_000);
  await afterQueries(2);
  latest().status = { state: 'gone' };
  await afterQueries(1);
  exit(0);
  await becomes(id, { state: 'succeeded', attemptCount: 2 });
});

test('a job whose site tightens a limit while it is queued says why, and goes once the limit is lifted', async () => {
  const [connection] = rig.engine.stations.connections();
  const id = await pending({ time: '1h' });
  site.survey.mockResolvedValue(someLogin(0, 'a', { partitions: [{ maxTimeSeconds: 60 }] }).survey);
  await connection.refresh();
  exit(0, 'preempted');
  await becomes(id, { state: 'queued', reason: expect.stringMatching(/time/i) });
  site.survey.mockReset();
  await connection.refresh();
  await becomes(id, { state: 'pending', attemptCount: 2 });
});

test('a folder that a restart left at the site is freed by the next engine', async () => {
  const id = await running();
  site.discard.mockRejectedValue(new Error('connection reset'));
  exit(0);
  await becomes(id, { state: 'succeeded' });
  await rig.engine.stop();
  site.discard.mockReset();
  await rig.start();
  await until(() => rig.store.db.spent.count()).toBe(0);
  expect(site.discard.mock.calls).toMatchObject([[[{ id: (await row(id)).attempts[0].id }]]]);
});

test('a cancelled job waits out a short outage for its logs, but not a long one', async () => {
  const id = await running();
  site.collect.mockImplementation(async () => {
    if (site.collect.mock.calls.length === 4) skip(300_000);
    throw new Error('connection reset');
  });
  await rig.command({ kind: 'cancel', jobs: [id], by: 'ada' });
  await becomes(id, { state: 'cancelled', reason: expect.stringContaining('stay at the resource') });
  expect(site.collect).toHaveBeenCalledTimes(4);
  expect(site.discard).not.toHaveBeenCalled();
});
