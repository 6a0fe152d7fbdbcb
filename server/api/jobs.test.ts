import { EventEmitter, once } from 'node:events';
import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import { EngineUnavailable } from '../engine/client';
import { setJob, someEvent } from '../store/fixtures';
import { appRouter } from './router';
import { type Client, type TestApi, testApi } from './testing';

let server: TestApi;
let jobs: Client['api']['jobs'];

beforeEach(async () => {
  server = await testApi();
  jobs = (await server.addUser('ada')).api.jobs;
});
afterEach(() => server.close());

const job = { script: 'true' };
const lastCommand = async () => (await server.db.command.findFirst({ orderBy: { id: 'desc' } }))?.body;
const away = () => Promise.reject(new EngineUnavailable());

describe('submitting', () => {
  it('answers bad input with 400 and the field, and stores nothing', async () => {
    await server.admin.api.jobs.submit.mutate({ job });
    const file = { path: 'a', hash: 'a'.repeat(64), size: 1 };
    const cases: [object, string, string][] = [
      [{ job: { ...job, memory: 'lots' } }, 'memory', 'not a size'],
      [{ job: { ...job, memroy: '1G' } }, 'memroy', 'did you mean "memory"'],
      [{ job: { ...job, outputs: ['../x'] } }, 'outputs.0', "leaves the job's directory"],
      [{ job: { ...job, after: [7] } }, 'after', 'there is no job 7'],
      [{ job: { ...job, after: [1] } }, 'after', 'another user'],
      [{ job: { ...job, inputs: ['a'] } }, 'inputs', 'no file was uploaded'],
      [{ job, inputs: [file] }, 'inputs', 'has not been uploaded'],
      [{ job, inputs: [{ ...file, path: '/etc/passwd' }] }, 'inputs.0.path', 'leaves'],
      [{ job: null }, '', 'expected a mapping'],
    ];
    for (const [input, path, message] of cases) {
      await expect(jobs.submit.mutate(input as never)).rejects.toMatchObject({
        message: expect.stringContaining(message),
        data: { httpStatus: 400, problems: [{ path, message: expect.stringContaining(message) }] },
      });
    }
    expect(await server.db.submission.count()).toBe(1);
  });

  it('tells observations from jobs that compute, also within a workflow', async () => {
    const observe = { exposures: { type: 'bias' } };
    await jobs.submit.mutate({ job });
    await jobs.submit.mutate({ job: { observe } });
    await jobs.submit.mutate({ job: { observe: { ...observe, repeat: { every: '1d', count: 2 } }, reduce: job } });
    const rows = await Promise.all(['1', '2', '3.visit-2', '3.reduce-2'].map((id) => jobs.status.query({ id })));
    expect(rows.map(({ isObservation }) => isObservation)).toEqual([false, true, true, false]);
  });

  it('repeats its answer for a key, unless the job differs', async () => {
    const submit = (script: string) => jobs.submit.mutate({ job: { script }, idempotencyKey: 'k' });
    const [first, second] = await Promise.all([submit('true'), submit('true')]);
    expect([second.id, (await submit('true')).id]).toEqual([first.id, first.id]);
    await expect(submit('false')).rejects.toMatchObject({ data: { code: 'CONFLICT' } });
  });

  it('warns of a job that can never run, or refuses it if asked to', async () => {
    server.engine.objections = async () => ['No resource has 9 GPUs.'];
    await expect(jobs.submit.mutate({ job, requireRunnable: true })).rejects.toThrow('No resource has 9 GPUs.');
    expect(await jobs.submit.mutate({ job })).toMatchObject({ id: '1', warning: 'No resource has 9 GPUs.' });
  });

  it('gives each of the jobs that arrive together its own warning', async () => {
    server.engine.objections = async (asked) => asked.jobs.map(({ spec }) => (spec.cpus > 1 ? `${spec.cpus}` : null));
    const submitted = await Promise.all([3, 1, 2].map((cpus) => jobs.submit.mutate({ job: { ...job, cpus } })));
    expect(submitted.map(({ warning }) => warning)).toEqual(['3', null, '2']);
  });

  it('lets no observation that waits for the planner hold up the jobs that arrive with it', async () => {
    const planner = new EventEmitter();
    const planned = once(planner, 'done');
    server.engine.objections = async (asked) =>
      asked.jobs.some(({ spec }) => spec.observe) ? planned.then(() => [null]) : asked.jobs.map(() => 'Too large.');
    const observation = jobs.submit.mutate({ job: { observe: { exposures: { type: 'bias' } } } });
    const submitted = await Promise.all([job, job].map((job) => jobs.submit.mutate({ job })));
    expect(submitted.map(({ warning }) => warning)).toEqual(['Too large.', 'Too large.']);
    planner.emit('done');
    expect(await observation).toMatchObject({ warning: null });
  });

  it('stores the job and later commands while the engine is away', async () => {
    Object.assign(server.engine, { wake: away, objections: away, explain: away });
    expect(await jobs.submit.mutate({ job })).toMatchObject({ id: '1', state: 'queued', warning: null });
    expect(await jobs.cancel.mutate({ ids: ['1'] })).toEqual({ count: 1, skipped: [], applied: false });
    await expect(jobs.why.query({ id: '1' })).rejects.toMatchObject({ data: { httpStatus: 503 } });
  });

  it('gives back a file that submits the same job', async () => {
    await jobs.submit.mutate({ job: { ...job, memory: '1.5G', array: '1-9:2%3', gpus: 'a100:2' } });
    const { definition } = await jobs.get.query({ id: '1.3' });
    const { id } = await jobs.submit.mutate({ job: definition!.file, inputs: definition!.inputs });
    expect((await jobs.get.query({ id })).definition).toEqual(definition);
  });

  it('logs a fault of ours, and tells the caller nothing of it', async () => {
    const log = vi.spyOn(console, 'error').mockImplementation(() => undefined);
    server.engine.preview = () => Promise.reject(new Error('/private/path'));
    const error = await jobs.preview.query({ job }).catch((thrown) => thrown);
    expect(error.data.httpStatus).toBe(500);
    expect(JSON.stringify(error.shape)).not.toContain('private');
    expect(log).toHaveBeenCalledWith(new Error('/private/path'));
    log.mockRestore();
  });
});

describe('controlling', () => {
  beforeEach(async () => {
    await jobs.submit.mutate({ job: { ...job, array: '1-4' } });
    for (const [index, state] of ['succeeded', 'failed', 'cancelled'].entries()) {
      await setJob(server.db, `1.${index + 1}`, { state, reason: `It ${state}.` });
    }
  });

  it('names the jobs whose state allows it, and says why it skips an id', async () => {
    expect(await jobs.cancel.mutate({ ids: ['1', '1.1', '1.4'] })).toEqual({
      count: 1,
      skipped: [{ id: '1.1', reason: 'Job 1.1 has already ended.' }],
      applied: true,
    });
    expect(await lastCommand()).toEqual({ kind: 'cancel', jobs: ['1.4'], by: 'ada' });
    expect((await jobs.release.mutate({ ids: ['1'] })).skipped[0]!.reason).toBe('No job of 1 is in the state held.');
  });

  it('retries what did not succeed, or only what failed, with more memory', async () => {
    await jobs.retry.mutate({ ids: ['1'] });
    expect(await lastCommand()).toEqual({ kind: 'retry', jobs: ['1.2', '1.3'], by: 'ada' });
    await jobs.retry.mutate({ ids: ['1'], failed: true, memory: '16G' });
    expect(await lastCommand()).toMatchObject({ jobs: ['1.2'], overrides: { memoryBytes: 2 ** 34 } });
  });

  it('does nothing when one id is wrong', async () => {
    await expect(jobs.cancel.mutate({ ids: ['1', '1.9'] })).rejects.toThrow('There is no job 1.9.');
    expect(await lastCommand()).toMatchObject({ kind: 'admit' });
  });

  it('explains an array by a job that waits, and a job that has ended by its reason', async () => {
    expect((await jobs.why.query({ id: '1' })).summary).toBe('Job 1.4: Every resource is busy.');
    expect((await jobs.why.query({ id: '1.2' })).summary).toBe('It failed.');
  });
});

describe('watching', () => {
  it('waits until the job ends, or until the time-out', async () => {
    await jobs.submit.mutate({ job });
    const waiting = jobs.wait.query({ id: '1', timeoutSeconds: 25 });
    expect(await jobs.wait.query({ id: '1', timeoutSeconds: 0.05 })).toMatchObject({ state: 'queued' });
    await setJob(server.db, '1', { state: 'failed', exitCode: 3, resource: 'local' });
    server.commit();
    expect(await waiting).toMatchObject({ state: 'failed', exitCode: 3, resource: 'local' });
  });

  it('resumes events from a number, and stops when the token is revoked', async () => {
    await jobs.submit.mutate({ job });
    const { id, token } = await server.admin.api.tokens.create.mutate({ name: 'watcher' });
    const headers = new Headers({ authorization: `Bearer ${token}` });
    const caller = appRouter.createCaller({ ...server, headers, responseHeaders: new Headers() });
    await someEvent(server.db, '1', 'queued', 'one');
    await someEvent(server.db, '1', 'pending', 'two');

    for await (const start of await caller.events.follow({})) {
      expect((start as unknown as unknown[]).slice(0, 2)).toEqual(['2', []]);
      break;
    }
    const stream = (await caller.events.follow({ lastEventId: '1' }))[Symbol.asyncIterator]();
    const next = async () => ((await stream.next()).value as unknown[]).slice(0, 2);
    expect(await next()).toMatchObject(['2', [{ message: 'two' }]]);
    await someEvent(server.db, '1', 'running', 'three');
    server.commit();
    expect(await next()).toMatchObject(['3', [{ message: 'three' }]]);
    await server.admin.api.tokens.revoke.mutate({ id });
    server.commit();
    await expect(next()).rejects.toThrow('Sign in');
  });
});
