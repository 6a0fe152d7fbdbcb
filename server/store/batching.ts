import DataLoader from 'dataloader';
import type { Database } from './database';

const LARGEST_BATCH = 100;

/** Those who ask in one turn of the event loop share a query, which begins after their calls. Nothing is cached. */
export function batched<Key, Value>(
  load: (db: Database, keys: Key[]) => Promise<Map<Key, Value>>,
): (db: Database, key: Key) => Promise<Value | undefined> {
  const loaders = new WeakMap<Database, DataLoader<Key, Value | undefined>>();
  const loaderFor = (db: Database): DataLoader<Key, Value | undefined> =>
    new DataLoader(
      async (keys) => {
        const found = await load(db, [...new Set(keys)]);
        return keys.map((key) => found.get(key));
      },
      { cache: false, maxBatchSize: LARGEST_BATCH, batchScheduleFn: (run) => setImmediate(run) },
    );
  return (db, key) => {
    const loader = loaders.get(db) ?? loaderFor(db);
    loaders.set(db, loader);
    return loader.load(key);
  };
}
