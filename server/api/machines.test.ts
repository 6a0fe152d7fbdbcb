import { afterAll, expect, test } from 'vitest';
import { joinAgent } from '../store/agents';
import { hashOf } from './auth/secrets';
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
