import { afterAll, beforeAll, beforeEach, describe, expect, it } from 'vitest';
import type { Tree } from '../model/configuration/merge';
import { loadConfiguration } from '../store/configuration';
import { type TestApi, testApi } from './testing';

const DAY = { resource: 'local', from: '2030-03-01', to: '2030-03-01' };
const BASE = {
  timeZone: 'Europe/Berlin',
  queues: [{ name: 'small', slots: 2, users: ['ada@example.org'], maxTime: '1h', hours: 'weekends' }],
  projects: [{ name: 'sky', tickets: 50 }],
  limits: [{ name: 'cap', queues: ['small'], jobs: 1, licences: { MATLAB: 2 } }],
  reservations: [{ name: 'course', ...DAY, cpus: 6, projects: ['sky'] }],
  resources: [{ name: 'local', kind: 'local', cpus: 8 }],
};

let server: TestApi;
let ada: Awaited<ReturnType<TestApi['addUser']>>;
const load = (config: Tree, options = {}) => server.admin.api.config.import.mutate({ config, ...options });
const exported = () => server.admin.api.config.export.query();

beforeAll(async () => {
  server = await testApi();
  ada = await server.addUser('ada');
});
beforeEach(() => load(BASE, { replace: true }));
afterAll(() => server.close());

it('gives the broker ids, bytes and moments', async () =>
  expect((await loadConfiguration(server.db)).policy).toMatchObject({
    queues: [{ users: [ada.id], maxTimeSeconds: 3600, hours: [{ days: [0, 6], timeZone: 'Europe/Berlin' }] }],
    limits: [{ only: { queue: ['small'] }, licences: { matlab: 2 } }],
    reservations: [{ from: Date.UTC(2030, 1, 28, 23), to: Date.UTC(2030, 2, 1, 23) }],
  }));

describe('an import', () => {
  it('merges by name and key, and removes a key without a value', async () => {
    const { changes } = await load({ queues: [{ name: 'big' }, { name: 'small', slots: '3', hours: '~' }] });
    expect(changes).toEqual([
      'Changed queue small: hours from weekends to none; slots from 2 to 3.',
      'Added queue big: {}.',
    ]);
    expect(await exported()).toEqual({
      ...BASE,
      queues: [{ name: 'small', slots: 3, users: ['ada@example.org'], maxTime: '1h' }, { name: 'big' }],
    });
  });

  it('of an export changes nothing, and a dry run stores nothing', async () => {
    expect((await load(await exported(), { replace: true })).changes).toEqual([]);
    expect((await load({}, { replace: true, dryRun: true })).changes).toContain('Removed queue small.');
    expect(await exported()).toEqual(BASE);
  });

  it('adds a resource with its login, which the same file may name', async () => {
    const orion = { name: 'orion', kind: 'slurm', workdir: '/scratch', ssh: { host: 'orion.invalid', user: 'ada' } };
    await load({ resources: [orion], queues: [{ name: 'far', resources: 'orion' }] });
    await load({ resources: [{ name: 'orion', ssh: { port: 2222, user: 'bob' } }] });
    const { config, logins } = await server.admin.api.resources.get.query({ name: 'orion' });
    expect(config?.ssh).toEqual({ host: 'orion.invalid', port: 2222 });
    expect(logins.map((login) => login.config)).toEqual([{ user: 'bob', workdir: '/scratch' }]);

    await server.admin.api.resources.remove.mutate({ name: 'orion' });
    expect((await load({ defaultTickets: 5 })).changes).toEqual(['Changed defaultTickets from none to 5.']);
  });

  const window = (name: string, more: object) => ({ name, ...DAY, users: 'ada@example.org', ...more });
  it.each<[Tree, string]>([
    [{ queus: [] }, 'queus: unknown key; did you mean "queues"?'],
    [{ queues: { small: {} } }, 'queues: expected a list'],
    [{ queues: [{ slots: 1 }] }, 'queues.0.name: is required'],
    [{ queues: [{ name: 'a' }, { name: 'a' }] }, 'queues.1.name: "a" is there twice'],
    [{ queues: [{ name: 'a', slots: -1 }] }, 'queues.0.slots: "-1" is not a whole number'],
    [{ queues: [{ name: 'a', slot: 1 }] }, 'queues.0.slot: unknown key; did you mean "slots"?'],
    [{ queues: [{ name: 'a', slot: null }] }, 'queues.0.slot: unknown key'],
    [{ queues: [{ name: 'a', hours: '9-5' }] }, 'may mean morning or evening'],
    [{ queues: [{ name: 'a', resources: [] }] }, 'queues.0.resources: is an empty list'],
    [{ queues: [{ name: 'a', users: 'eve@example.org' }] }, 'no user or invitation with the address "eve@example.org"'],
    [{ queues: [{ name: 'small', maxCpus: 4 }] }, "queues.0.maxCpus: is more than the queue's 2 slots"],
    [{ defaultQueue: 'big' }, 'defaultQueue: there is no queue "big"'],
    [
      {
        projects: [
          { name: 'a', parent: 'sky' },
          { name: 'sky', parent: 'a' },
        ],
      },
      'a → sky → a',
    ],
    [{ limits: [{ name: 'idle', per: 'user' }] }, 'limits.0: limits nothing'],
    [{ reservations: [{ name: 'course', to: '2030-02-01' }] }, 'reservations.0.to: must be later than "from"'],
    [{ reservations: [{ name: 'b', ...DAY, cpus: 1 }] }, 'reservations.0: is for nobody'],
    [{ reservations: [window('b', { cpus: 3 })] }, '9 cpus would be reserved at once, and local has 8'],
    [{ reservations: [window('b', { from: '2030-03-31 02:30' })] }, 'the clocks go forward'],
    [{ maintenance: [{ name: 'disks', ...DAY }] }, 'maintenance.0: overlaps "course"'],
    [{ resources: [{ name: 'local', cpus: 4 }] }, 'reservations."course".cpus: 6 cpus would be reserved'],
    [{ resources: [{ name: 'local', kind: 'sge' }] }, 'resources.0.kind: cannot be changed'],
    [{ resources: [{ name: 'lyra', kind: 'sge' }], timeZone: 'CEST' }, 'timeZone: "CEST" is not a time zone'],
  ])('of %j is refused, and the old configuration stays', async (config, cause) => {
    await expect(load({ halfLife: '1d', ...config })).rejects.toThrow(cause);
    expect(await exported()).toEqual(BASE);
  });
});

it('refuses to remove what another entry names', async () => {
  const { remove } = server.admin.api.config;
  await expect(remove.mutate({ section: 'queues', name: 'small' })).rejects.toThrow('limits."cap".queues');
  await remove.mutate({ section: 'limits', name: 'cap' });
  expect((await remove.mutate({ section: 'queues', name: 'small' })).changes).toEqual(['Removed queue small.']);
});

it('checks a job against it at submission', async () => {
  const bob = await server.addUser('bob');
  await load({ departments: [{ name: 'physics', users: ['ADA@example.org'], projects: [] }] });
  const submit = (user: typeof ada, job: object) => user.api.jobs.submit.mutate({ job: { script: 'true', ...job } });
  await expect(submit(ada, { queue: 'smal' })).rejects.toThrow('there is no queue "smal"; choose from small');
  await load({ departments: [{ name: 'visitors', users: [bob.email], queues: ['small'] }] });
  await expect(submit(bob, {})).rejects.toThrow('may use only some queues');
  await load({ departments: [{ name: 'visitors', queues: null }] });
  await expect(submit(bob, { queue: 'small' })).rejects.toThrow('may not use the queue "small"');
  await expect(submit(ada, { project: 'sky' })).rejects.toThrow('may not use the project "sky"');
  await expect(submit(ada, { queue: 'small', time: '2h' })).rejects.toThrow('allows a job 1h at most');
  await expect(submit(ada, { licences: 'idl' })).rejects.toThrow('no limit counts the licence "idl"');
  await expect(submit(ada, { priority: 1 })).rejects.toThrow('only an operator may raise it');
  expect(await submit(ada, { queue: 'small', priority: -1023, licences: 'Matlab:1' })).toMatchObject({ id: '1' });
});

it('follows the first admin to the address chosen at the setup', async () => {
  await load({ projects: [{ name: 'sky', users: 'admin@gridbroker.invalid' }] });
  const claim = {
    token: server.setupPath!.split('#')[1]!,
    name: 'Root',
    email: 'root@example.org',
    password: 'long enough',
  };
  await server.client().api.accounts.redeem.mutate(claim);
  expect((await exported()).projects).toMatchObject([{ users: 'root@example.org' }]);
});
