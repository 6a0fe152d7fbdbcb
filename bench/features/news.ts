// What the server tells of: notices and the audit log.
import assert from 'node:assert/strict';
import pLimit from 'p-limit';
import { times, word } from './inputs';
import { eachAfter, type Feature, type Stage, until } from './stage';

const CALLS_AT_ONCE = 16;

const unread = async (stage: Stage): Promise<number> => (await stage.call('notices.list', { limit: 1 })).unread;

/** Leaves that many unread, each of a job that was cancelled. Returns the jobs' name. */
async function notify(stage: Stage, count: number): Promise<string> {
  await stage.call('notices.read', {});
  const job = { name: word(stage.random), script: 'true' };
  const jobs = await pLimit(CALLS_AT_ONCE).map(
    times(count, () => job),
    (job) => stage.call('jobs.submit', { job }),
  );
  await stage.call('jobs.cancel', { ids: jobs.map(({ id }) => id) });
  await until(async () => (await unread(stage)) >= count);
  return job.name;
}

async function openBell(stage: Stage): Promise<void> {
  await stage.open('/submit', 'button[aria-label$=unread]');
  await stage.press(/^Notices, .* unread$/);
  await stage.shows('[role=dialog] li', 'cancelled');
}

export const NEWS: Feature[] = [
  {
    name: 'List # unread notices, or the latest on the page',
    usual: 50,
    async prepare(stage, limit) {
      const name = await notify(stage, limit);
      return {
        page: () => openBell(stage),
        cli: () => stage.prints(['notices', 'list', '--unread', '--limit', String(limit)], name, limit),
        api: async () => assert.equal((await stage.call('notices.list', { unread: true, limit })).rows.length, limit),
      };
    },
  },
  {
    name: 'Mark # notices as read',
    usual: 20,
    prepare(stage, size) {
      const areRead = async (): Promise<void> => assert.equal(await unread(stage), 0);
      return eachAfter(() => notify(stage, size), {
        async page(start) {
          await openBell(stage);
          start();
          await stage.page.keyboard.press('Escape');
          await stage.shows('button[aria-label=Notices]');
        },
        cli: () => stage.cli(['notices', 'read']).then(areRead),
        api: () => stage.call('notices.read', {}).then(areRead),
      });
    },
  },
  {
    name: 'Read # entries of the audit log, or the latest on the page',
    usual: 300,
    async prepare(stage, size) {
      const names = times(size, () => word(stage.random));
      await pLimit(CALLS_AT_ONCE).map(names, (name) => stage.call('accounts.rename', { name }));
      const action = 'accounts.rename';
      async function read(left: number, cursor?: string | null): Promise<void> {
        const limit = Math.min(left, 1000);
        const { rows, nextCursor } = await stage.call('audit.list', { limit, cursor });
        assert.equal(rows.filter((row) => row.action === action).length, limit);
        if (left > limit) await read(left - limit, nextCursor);
      }
      return {
        page: () => stage.open('/audit', '[aria-label="Audit log"] li', action),
        cli: () => stage.prints(['audit', '--limit', String(size)], action, size),
        api: () => read(size),
      };
    },
  },
];
