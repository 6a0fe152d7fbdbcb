import { afterAll, expect, onTestFinished, test, vi } from 'vitest';
import { agentWith, joinAgent } from '../store/agents';
import { hashOf } from './auth/secrets';
import { RATES } from './rate-limit';
import { type Client, testApi } from './testing';

const server = await testApi();
afterAll(() => server.close());

async function join({ api }: Client, name: string, transient = false) {
  const { token } = await api.agents.createToken.mutate({});
  await joinAgent(server.db, hashOf(token), { name, credentialHash: hashOf(name), transient });
}

test('machines are listed a page at a time, without pilots, and apart from other resources', async () => {
  const ada = await server.addUser('ada');
  for (let number = 10; number < 37; number++) await join(server.admin, `lab-${number}`);
  await join(ada, 'desk');
  await join(ada, 'pilot-0a1b', true);
  const names = async (input: object) => (await ada.api.machines.list.query(input)).rows.map(({ name }) => name);

  expect(await ada.api.machines.list.query()).toMatchObject({ total: 28, rows: { length: 25 } });
  expect(await names({ page: 2 })).toEqual(['lab-34', 'lab-35', 'lab-36']);
  expect(await names({ search: 'b-21' })).toEqual(['lab-21']);
  expect(await names({ mine: true })).toEqual(['desk']);
  expect(await ada.api.resources.list.query()).toHaveLength(29);
  expect(await ada.api.resources.list.query({ machines: false })).toMatchObject([{ name: 'local' }]);
  await expect(server.admin.api.machines.remove.mutate({ name: 'local' })).rejects.toThrow('No agent offers local');
});

test("a demoted admin keeps their machine but no one else's jobs, and a disabled user's is shut out", async () => {
  const [eve, bob] = [await server.addUser('eve', 'admin'), await server.addUser('bob')];
  const use = ({ token }: { token: string }, name: string) =>
    joinAgent(server.db, hashOf(token), { name, credentialHash: hashOf(name), transient: false });
  const issue = eve.api.agents.createToken.mutate;
  const shared = await issue({ sharing: 'everyone' });
  const spare = [await issue({ sharing: 'everyone' }), await issue({ ownerId: bob.id }), await issue({})];
  expect(await use(shared, 'eves')).toMatchObject({ ownerId: eve.id, servesOthers: true });

  await server.admin.api.users.update.mutate({ id: eve.id, role: 'user' });
  expect(await use(shared, 'eves')).toMatchObject({ ownerId: eve.id, servesOthers: false });
  const joined = [];
  for (const token of spare) joined.push(Boolean(await use(token, `spare-${token.id}`)));
  expect(joined).toEqual([false, false, true]);

  await join(bob, 'bobs');
  await server.admin.api.users.update.mutate({ id: bob.id, disabled: true });
  expect(await agentWith(server.db, hashOf('bobs'))).toBeUndefined();
});

test("an agent's calls are limited, route by route", async () => {
  vi.useFakeTimers({ toFake: ['Date'] });
  onTestFinished(() => void vi.useRealTimers());
  await join(server.admin, 'noisy');
  const status = async (route: string) =>
    (await server.client('noisy').fetch(`/api/agent/${route}`, { method: 'POST', body: '{}' })).status;
  const key = `${await agentWith(server.db, hashOf('noisy'))} /api/agent/files`;
  for (let calls = 1; calls < RATES.agentCalls; calls++) server.rates.take('agentCalls', key);
  expect([await status('files'), await status('files'), await status('sync')]).toEqual([403, 429, 400]);
});
