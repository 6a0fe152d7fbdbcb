// Signing in, and API tokens.
import assert from 'node:assert/strict';
import { caller } from '../traffic';
import { times, word } from './inputs';
import { USUAL_USERS } from './registry';
import type { Feature, Stage, Uses } from './stage';

async function revokeTokens(stage: Stage): Promise<void> {
  for (const { id } of await stage.call('tokens.list', undefined)) await stage.call('tokens.revoke', { id });
}

const withTokens = (name: string, uses: (stage: Stage, size: number) => Uses): Feature => ({
  name,
  usual: 5,
  async prepare(stage, size) {
    stage.defer(() => revokeTokens(stage));
    for (const name of times(size, () => word(stage.random))) await stage.call('tokens.create', { name });
    return uses(stage, size);
  },
});

export const ACCOUNTS: Feature[] = [
  withTokens('List # tokens', (stage, size) => ({
    page: () => stage.open('/settings', `[aria-label="API tokens"] tbody tr:nth-child(${size})`),
    cli: () => stage.prints(['token', 'list'], 'gb_', size),
    api: async () => assert.equal((await stage.call('tokens.list', undefined)).length, size),
  })),
  withTokens('Make a token beside # others, and use it', (stage) => {
    const use = async (token: string): Promise<void> =>
      assert(await caller(stage.server.url, token.trim())('accounts.me', undefined));
    return {
      async page(start) {
        await stage.open('/settings', '[aria-label="API tokens"]');
        start();
        await stage.press('New token');
        await stage.page.getByRole('dialog').getByLabel('Name').fill(word(stage.random));
        await stage.press('Make the token');
        await use(await stage.reads('token', /gb_\S+/));
      },
      cli: async () => use(await stage.cli(['token', 'create', word(stage.random)])),
      api: async () => use((await stage.call('tokens.create', { name: word(stage.random) })).token),
    };
  }),
  {
    name: 'Sign in, with # other users',
    usual: USUAL_USERS,
    async prepare(stage) {
      const { id, name, email, password } = await stage.server.addUser(word(stage.random));
      const { page } = stage;
      // The admin's token would count instead of the cookie.
      await page.setExtraHTTPHeaders({ authorization: '' });
      stage.defer(() => page.setExtraHTTPHeaders({}));
      return {
        async page(start) {
          await page.context().clearCookies();
          await stage.open('/sign-in', 'button:enabled', 'Sign in');
          await stage.fill('Email', email);
          await stage.fill('Password', password);
          start();
          await stage.press('Sign in');
          await stage.shows('header', name);
        },
        api: async () => assert.equal((await stage.call('accounts.signIn', { email, password })).id, id),
      };
    },
  },
];
