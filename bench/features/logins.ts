// Accounts at clusters, through the testbed's sshd and Slurm.
import assert from 'node:assert/strict';
import pLimit from 'p-limit';
import { ACCOUNTS, sshResource, TYPED_LOGIN } from '../../e2e/support/testbed';
import { times, word } from './inputs';
import { eachAfter, type Feature, type Stage, type Uses } from './stage';

const KEY = /ssh-ed25519 \S+/;
const CONNECTIONS_AT_ONCE = 4;
const [user] = ACCOUNTS;

interface Site {
  name: string;
  login: number;
}

/** Each login is at a resource of its own. `uses` is given the first. */
const withLogins = (name: string, uses: (stage: Stage, site: Site, size: number) => Uses | Promise<Uses>): Feature => ({
  name,
  usual: 1,
  async prepare(stage, size) {
    const names = times(size, () => `site-${word(stage.random)}`);
    const [site] = await pLimit(CONNECTIONS_AT_ONCE).map(names, async (name) => ({
      name,
      login: await stage.borrow({ ...sshResource('slurm'), name }),
    }));
    assert(site);
    return uses(stage, site, size);
  },
});

export const LOGINS: Feature[] = [
  withLogins('List the logins, with # over ssh', (stage, { name }, size) => ({
    page: () => stage.open('/settings', `[aria-label="${user} at ${name}"]`, 'Ready'),
    cli: () => stage.prints(['resource', 'list'], 'site-', size),
    async api() {
      const logins = await stage.call('logins.list', {});
      assert.equal(logins.filter(({ account, state }) => account === user && state === 'ready').length, size);
    },
  })),
  withLogins('Connect a login until its key shows, with # already there', async (stage, { name }) => {
    // A user may call on sites only 30 times a minute, and the admin has other features to try.
    const newcomer = await stage.server.addUser(word(stage.random));
    return {
      async page(start) {
        const { length } = await stage.call('logins.list', { resource: name });
        await stage.open(`/registry/${name}`, 'main button', 'Connect a login');
        start();
        await stage.press('Connect a login');
        await stage.fill('User name at the site', user);
        await stage.press('Connect');
        await stage.shows(`main li:nth-child(${length + 1}) figure`, 'ssh-ed25519');
      },
      cli: async () => assert.match((await newcomer.cli(['resource', 'connect', name, '--user', user])).stdout, KEY),
      async api() {
        const { id } = await newcomer.api.logins.add.mutate({ resource: name, config: { user } });
        assert.match(await newcomer.api.logins.publicKey.query({ id }), KEY);
      },
    };
  }),
  withLogins('Sign in a login with a code, with # already there', (stage) => {
    const { ssh, answer } = TYPED_LOGIN;
    let [name, id] = ['', 0];
    async function addSite(): Promise<void> {
      name = word(stage.random);
      id = await stage.borrow({ ...sshResource('slurm'), name, ssh: { ...ssh, user } });
    }
    return eachAfter(addSite, {
      async page(start) {
        await stage.open(`/registry/${name}`, 'main button', 'Sign in');
        start();
        await stage.press('Sign in');
        await stage.shows('[role=dialog] input');
        await stage.page.getByLabel(TYPED_LOGIN.prompt).fill(answer);
        await stage.press('Answer');
        await stage.shows('[role=dialog]', 'Signed in');
      },
      cli: () => stage.prints(['resource', 'login', name], 'Signed in', 1, { input: `${answer}\n` }),
      async api() {
        assert.equal((await stage.call('logins.signIn', { id })).state, 'prompt');
        assert.equal((await stage.call('logins.signIn', { id, answer })).state, 'done');
      },
    });
  }),
  withLogins('Test a login by a job on Slurm, with # over ssh', (stage, { name, login }) => ({
    async page(start) {
      await stage.open(`/registry/${name}`, 'main button', 'Test connection');
      start();
      await stage.press('Test connection');
      await stage.shows('[role=dialog]', 'Every step passed');
    },
    cli: () => stage.cli(['resource', 'test', name]),
    async api() {
      const steps = await stage.call('logins.test', { id: login });
      assert(steps.length && steps.every(({ ok }) => ok), JSON.stringify(steps));
    },
  })),
];
