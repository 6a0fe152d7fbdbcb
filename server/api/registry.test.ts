import { afterEach, beforeEach, describe, expect, it } from 'vitest';
import { someAttempt, someJob } from '../store/fixtures';
import { type Client, HOST_KEY, type TestApi, testApi } from './testing';

let server: TestApi;
let admin: Client['api'];
let ada: Awaited<ReturnType<TestApi['addUser']>>;
let loginId: number;

const name = 'orion';
const config = { name, kind: 'slurm', ssh: { host: 'orion.invalid' } };

beforeEach(async () => {
  server = await testApi();
  admin = server.admin.api;
  ada = await server.addUser('ada');
  const file = { ...config, ssh: { ...config.ssh, user: 'lab', identityFile: '~/.ssh/lab' }, metered: 'yes' };
  loginId = (await admin.resources.add.mutate({ file })).loginId!;
});
afterEach(() => server.close());

async function surveyed(id: number, user: string, readsServerData = false) {
  const node = { cpus: 8, freeCpus: 3, gpus: 1, freeGpus: 0 };
  const nodes = [true, true, false].map((up, n) => ({ ...node, name: `n${n}`, up }));
  const survey = { user, readsServerData, nodes, partitions: [{ name: 'main', pendingJobs: 5 }] };
  await server.db.login.update({ where: { id }, data: { survey, surveyedAt: new Date(), state: 'ready' } });
}

describe('a resource', () => {
  it('shows what its survey found, and its settings to admins only', async () => {
    await surveyed(loginId, 'lab');
    expect(await ada.api.resources.get.query({ name })).toMatchObject({
      state: 'ready',
      usable: false,
      load: { nodes: 2, cpus: 16, freeCpus: 6, gpus: 2, freeGpus: 0, pendingJobs: 5 },
      config: null,
      logins: [],
    });
    const seen = await admin.resources.drain.mutate({ name });
    expect(seen).toMatchObject({ state: 'drained', logins: [{ account: 'lab', metered: true, ownKey: false }] });
    expect(seen.config).toEqual(config);
    await expect(admin.resources.add.mutate({ file: config })).rejects.toThrow('name: "orion" is already registered');
  });

  it('without a scheduler offers what the registry says, less what the broker has placed', async () => {
    const { loginId } = await admin.resources.add.mutate({ file: { name: 'desk', kind: 'local', cpus: 3 } });
    await surveyed(loginId!, 'lab');
    const sample = { resource: 'desk', cpus: 3, waitingJobs: 0 };
    await server.db.sample.createMany({
      data: [1, 2].map((busyCpus) => ({ ...sample, busyCpus, at: new Date(busyCpus) })),
    });
    expect((await admin.resources.get.query({ name: 'desk' })).nodes[0]).toMatchObject({ cpus: 3, freeCpus: 1 });
  });

  it('keeps its name, its kind and its use of ssh', async () => {
    for (const change of [{ name: 'lyra' }, { kind: 'sge' }, { ssh: undefined }]) {
      const update = admin.resources.update.mutate({ name, config: { ...config, ...change } });
      await expect(update).rejects.toThrow(`${Object.keys(change)[0]}: cannot be changed`);
    }
  });

  it('trusts only a key that the host presents, and only for that host', async () => {
    const confirm = (fingerprint: string) =>
      admin.resources.confirmHostKeys.mutate({ name, fingerprints: [fingerprint] });
    await expect(confirm('SHA256:other')).rejects.toThrow('presents no key');
    await server.db.login.update({ where: { id: loginId }, data: { state: 'hostKey' } });
    await confirm(HOST_KEY.fingerprint);
    expect((await server.db.command.findMany()).at(-1)?.body).toEqual({ kind: 'registry', reconnect: loginId });
    const keysAfter = async (change: object) =>
      (await admin.resources.update.mutate({ name, config: { ...config, ...change } })).hostKeys;
    expect(await keysAfter({ speed: 2 })).toEqual([HOST_KEY]);
    expect(await keysAfter({ ssh: { host: 'moved.invalid' } })).toEqual([]);
  });

  it('stays while attempts are live, unless they are abandoned', async () => {
    await someAttempt(server.db, await someJob(server.db, ada.id), { phase: 'running', loginId });
    await expect(admin.resources.remove.mutate({ name })).rejects.toThrow('still has 1 job');
    await expect(admin.logins.remove.mutate({ id: loginId })).rejects.toThrow('still has 1 job');
    await expect(admin.logins.update.mutate({ id: loginId, config: { user: 'other' } })).rejects.toThrow('has 1 job');

    server.engine.wake = async () => {
      const commands = (await server.db.command.findMany()).map(({ body }) => body as { kind: string });
      if (commands.some(({ kind }) => kind === 'abandon'))
        await server.db.attempt.updateMany({ data: { phase: 'ended' } });
    };
    await admin.resources.remove.mutate({ name, abandon: true });
    expect((await admin.resources.list.query()).map((row) => row.name)).toEqual(['local']);
    expect(await server.db.login.count({ where: { id: loginId } })).toBe(0);
  });
});

describe('a login', () => {
  it("of a user never has the server's account, keys or configuration", async () => {
    const { add, update } = ada.api.logins;
    const { id, ownKey } = await add.mutate({ resource: name, config: { user: 'ada' } });
    expect(ownKey).toBe(true);
    const tries = [
      () => add.mutate({ resource: 'local', config: {} }),
      () => add.mutate({ resource: 'local', config: { runAs: 'ada' }, ownKey: true }),
      () => add.mutate({ resource: name, config: { user: 'ada' }, ownKey: false }),
      () => add.mutate({ resource: name, config: { user: 'ada', identityFile: '~/.ssh/lab' } }),
      () => update.mutate({ id, config: { user: 'ada', identityFile: '~/.ssh/lab' } }),
      () => update.mutate({ id, config: { user: 'ada', runAs: 'lab' } }),
    ];
    for (const attempt of tries) await expect(attempt()).rejects.toMatchObject({ data: { code: 'FORBIDDEN' } });
    await expect(update.mutate({ id, config: {} })).rejects.toThrow('user: is required');
    await expect(update.mutate({ id, config: { user: '-oProxyCommand=x' } })).rejects.toThrow('not an account name');
  });

  it('serves those it is granted to, who cannot change it', async () => {
    await admin.logins.share.mutate({ id: loginId, sharing: 'private', grants: [ada.id] });
    expect(await ada.api.logins.list.query()).toMatchObject([{ id: loginId, usable: true, config: null }]);
    expect(await ada.api.resources.get.query({ name })).toMatchObject({ usable: true, sharesAccount: true });
    await expect(ada.api.logins.update.mutate({ id: loginId, config: {} })).rejects.toThrow('another user');
    await admin.logins.share.mutate({ id: loginId, sharing: 'admins' });
    expect(await ada.api.logins.list.query()).toEqual([]);
  });

  it("is not shared with users when its account can read the server's data", async () => {
    await surveyed(loginId, 'lab', true);
    for (const share of [{ sharing: 'everyone' as const }, { sharing: 'private' as const, grants: [ada.id] }]) {
      await expect(admin.logins.share.mutate({ id: loginId, ...share })).rejects.toThrow('only admins');
    }
  });

  it('names the others who reach the same account, once it does', async () => {
    const { id } = await ada.api.logins.add.mutate({ resource: name, config: { user: 'lab' } });
    const names = async () => (await ada.api.logins.list.query())[0]!.accountUsers.map((user) => user.name);
    await surveyed(loginId, 'lab');
    expect(await names()).toEqual(['ada']);
    await surveyed(id, 'lab');
    expect((await names()).sort()).toEqual(['Admin', 'ada']);
  });

  it("that has the server's rights leaves an admin who is demoted, as do their invitations", async () => {
    const bob = await server.addUser('bob', 'admin');
    await bob.api.logins.add.mutate({ resource: 'local', config: { runAs: 'lab' } });
    const { id } = await bob.api.logins.add.mutate({ resource: name, config: { user: 'bob' } });
    await bob.api.logins.share.mutate({ id, sharing: 'everyone', grants: [ada.id] });
    await bob.api.users.invite.mutate({ email: 'bob2@example.org', role: 'admin' });

    await admin.users.update.mutate({ id: bob.id, role: 'user' });
    expect(await bob.api.logins.list.query()).toMatchObject([{ id, sharing: 'private', grants: [] }]);
    expect(await admin.users.invitations.query()).toEqual([]);
  });
});
