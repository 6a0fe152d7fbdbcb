// Items that arrive together share their statements and a transaction, and so one wait for the disk.
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Database, Transaction } from './database';

const LARGEST_GROUP = 32;

/** Returns a result for each item, in order. */
type Store<Item, Result> = (tx: Transaction, items: Item[]) => Promise<Result[]>;

interface Member<Item, Result> {
  item: Item;
  resolve(result: Result): void;
  reject(error: unknown): void;
}

/** A call resolves once its item is durable. If a group fails, each of its items is stored by itself. */
export function inGroups<Item, Result>(store: Store<Item, Result>): (db: Database, item: Item) => Promise<Result> {
  /** A database has an entry while its groups are being committed. */
  const lines = new WeakMap<Database, Member<Item, Result>[]>();
  const serve = async (db: Database, line: Member<Item, Result>[]): Promise<void> => {
    lines.set(db, line);
    while (line.length) {
      await nextTurn();
      await commit(db, store, line.splice(0, LARGEST_GROUP));
    }
    lines.delete(db);
  };
  return (db, item) =>
    new Promise((resolve, reject) => {
      const line = lines.get(db);
      if (line) line.push({ item, resolve, reject });
      else void serve(db, [{ item, resolve, reject }]);
    });
}

async function commit<Item, Result>(
  db: Database,
  store: Store<Item, Result>,
  group: Member<Item, Result>[],
): Promise<void> {
  const items = group.map(({ item }) => item);
  let isWorking = false;
  try {
    const results = await db.$transaction(async (tx) => {
      isWorking = true;
      const stored = await store(tx, items);
      isWorking = false;
      return stored;
    });
    for (const [at, result] of results.entries()) group[at]?.resolve(result);
  } catch (error) {
    // A commit whose reply was lost may have happened, so it is not repeated.
    if (!isWorking || group.length === 1) for (const member of group) member.reject(error);
    else for (const member of group) await commit(db, store, [member]);
  }
}
