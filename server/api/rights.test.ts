import { afterAll, beforeAll, expect, it } from 'vitest';
import { someAttempt } from '../store/fixtures';
import { type Client, type TestApi, testApi } from './testing';

const job = { script: 'true' };
const ids = ['1'];

let server: TestApi;
let ada: Awaited<ReturnType<TestApi['addUser']>>;
let operator: typeof ada;

beforeAll(async () => {
  server = await testApi();
  [ada, operator] = [await server.addUser('ada'), await server.addUser('olga', 'operator')];
  await ada.api.jobs.submit.mutate({ job: { ...job, priority: -10 } });
});
afterAll(() => server.close());

const upload = async (client: Client) => (await client.fetch('/api/uploads', { method: 'POST', body: 'x' })).status;
const lastEntry = async () => (await server.admin.api.audit.list.query({ limit: 1 })).rows[0];

it("an admin's token for submitting has none of an operator's rights", async () => {
  const { token } = await server.admin.api.tokens.create.mutate({ name: 'host', scope: 'submit' });
  const urgent = server.client(token).api.jobs.submit.mutate({ job: { ...job, priority: 1 } });
  await expect(urgent).rejects.toThrow('only an operator');
});

it("an operator steers others' jobs and drains, but neither reads their files nor administers", async () => {
  const { api } = operator;
  expect(await api.jobs.alter.mutate({ ids, changes: { priority: 100 } })).toMatchObject({ count: 1 });
  expect(await lastEntry()).toMatchObject({ by: 'olga@example.org', action: 'jobs.alter', error: null });
  expect((await api.jobs.why.query({ id: '1' })).summary).toBe('Every resource is busy.');
  expect((await api.resources.drain.mutate({ name: 'local' })).drained).toBe(true);
  expect((await api.jobs.get.query({ id: '1' })).definition).toBeNull();
  expect((await operator.fetch('/api/jobs/1/logs/stdout')).status).toBe(403);
  await expect(api.config.import.mutate({ config: {} })).rejects.toThrow('Only an admin');
  expect(await lastEntry()).toMatchObject({ action: 'config.import', error: 'Only an admin may do this.' });
  await expect(ada.api.resources.drain.mutate({ name: 'local' })).rejects.toThrow('Only an operator');
});

it('the right to submit is separate from the role', async () => {
  await server.admin.api.users.update.mutate({ id: operator.id, submits: false });
  expect((await lastEntry())?.details).toBe('{"user":"olga@example.org","submits":false}');
  await expect(operator.api.jobs.submit.mutate({ job })).rejects.toThrow('You may not submit');
  expect(await upload(operator)).toBe(403);
  expect(await operator.api.jobs.hold.mutate({ ids })).toMatchObject({ count: 1 });
});

it('a user only lowers a priority, and changes only what waits in the broker', async () => {
  const alter = (changes: object) => ada.api.jobs.alter.mutate({ ids, changes });
  await expect(alter({ priority: -9 })).rejects.toThrow('only an operator may raise it, and job 1 has -10');
  await expect(alter({ queue: 'big' })).rejects.toThrow('there is no queue "big"');
  await expect(alter({ requirements: 'Memory >' })).rejects.toThrow('requirements: ');
  await expect(alter({})).rejects.toThrow('names nothing to change');
  expect(await alter({ priority: -11 })).toMatchObject({ count: 1 });
  await someAttempt(server.db, '1', { phase: 'submitting' });
  expect((await alter({ priority: -12 })).skipped).toEqual([{ id: '1', reason: 'Job 1 is already at a resource.' }]);
});

it('the audit log holds no password', async () => {
  const change = server.admin.api.accounts.changePassword.mutate({ current: 'old secret', password: 'new secret' });
  await expect(change).rejects.toThrow('is not your password');
  expect((await lastEntry())?.details).toBe('{"current":"(hidden)","password":"(hidden)"}');
});
