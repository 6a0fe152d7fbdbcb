import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { inGroups } from './group-commit';
import { type TestDatabase, testDatabase } from './testing';

let store: TestDatabase;

beforeEach(async () => {
  store = await testDatabase();
});
afterEach(() => store.close());

const add = inGroups(async (tx, names: string[]) => {
  await tx.command.createMany({ data: names.map((body) => ({ body })) });
  const bad = names.find((name) => name.startsWith('bad'));
  if (bad) throw new Error(bad);
  return names;
});
const stored = async () => (await store.db.command.findMany({ orderBy: { id: 'asc' } })).map(({ body }) => body);

async function outcomes(names: string[], db = store.db) {
  const settled = await Promise.allSettled(names.map((name) => add(db, name)));
  return settled.map((one) => (one.status === 'fulfilled' ? one.value : `failed: ${one.reason.message}`));
}

/** The database, with its transactions under the test's eye. */
function watched(afterCommit = (results: unknown) => results) {
  const $transaction = vi.fn((work) => store.db.$transaction(work).then(afterCommit));
  return { $transaction } as typeof store.db & { $transaction: typeof $transaction };
}

it('commits what arrives together in few transactions, in order', async () => {
  const names = Array.from({ length: 40 }, (_, at) => `job ${at}`);
  const db = watched();
  expect(await outcomes(names, db)).toEqual(names);
  expect(await stored()).toEqual(names);
  expect(db.$transaction).toHaveBeenCalledTimes(2);
});

it('stores the others once each when some fail', async () => {
  expect(await outcomes(['a', 'bad 1', 'b', 'bad 2', 'c'])).toEqual(['a', 'failed: bad 1', 'b', 'failed: bad 2', 'c']);
  expect(await stored()).toEqual(['a', 'b', 'c']);
});

it('repeats nothing after a commit whose reply was lost', async () => {
  const db = watched(() => {
    throw new Error('lost');
  });
  expect(await outcomes(['a', 'b'], db)).toEqual(['failed: lost', 'failed: lost']);
  expect(await stored()).toEqual(['a', 'b']);
});
