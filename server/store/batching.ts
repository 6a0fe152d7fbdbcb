import DataLoader from 'dataloader';

const LARGEST_BATCH = 100;

/** Those who ask a source in one turn of the event loop share a query, which begins after their calls. Nothing is cached. */
export function batched<Source extends object, Key, Value>(
  load: (source: Source, keys: Key[]) => Promise<Map<Key, Value>>,
): (source: Source, key: Key) => Promise<Value | undefined> {
  const loaders = new WeakMap<Source, DataLoader<Key, Value | undefined>>();
  const loaderFor = (source: Source): DataLoader<Key, Value | undefined> =>
    new DataLoader(
      async (keys) => {
        const found = await load(source, [...new Set(keys)]);
        return keys.map((key) => found.get(key));
      },
      { cache: false, maxBatchSize: LARGEST_BATCH, batchScheduleFn: (run) => setImmediate(run) },
    );
  return (source, key) => {
    const loader = loaders.get(source) ?? loaderFor(source);
    loaders.set(source, loader);
    return loader.load(key);
  };
}
