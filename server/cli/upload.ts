import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { pipeline, type Readable, type Transform } from 'node:stream';
import pLimit from 'p-limit';
import type { StoredFile } from '../model/job';
import { sum } from '../model/lists';
import { api, patiently, send } from './client';
import type { InputFile } from './inputs';
import { withProgress } from './progress';

const CHUNK_BYTES = 1024 * 1024;
const FILES_AT_ONCE = 8;

const totalSize = (files: { size: number }[]): number => sum(files, ({ size }) => size);

function read({ source, size }: InputFile, counter: Transform): Readable {
  const highWaterMark = Math.min(CHUNK_BYTES, size + 1);
  // Whoever reads the result sees its errors.
  return pipeline(createReadStream(source, { highWaterMark }), counter, () => {});
}

/** Sends the files whose content the server lacks. */
export async function upload(files: InputFile[]): Promise<StoredFile[]> {
  const hashed = await withProgress('Reading inputs', totalSize(files), (counter) =>
    forEach(files, async (file) => {
      const digest = createHash('sha256');
      let size = 0;
      for await (const chunk of read(file, counter())) {
        digest.update(chunk);
        size += chunk.length;
      }
      return { ...file, size, hash: digest.digest('hex') };
    }),
  );

  const byHash = new Map(hashed.map((file) => [file.hash, file]));
  const hashes = await patiently(() => api.uploads.missing.query({ hashes: [...byHash.keys()] }));
  const missing = hashes.flatMap((hash) => byHash.get(hash) ?? []);
  await withProgress('Sending inputs', totalSize(missing), (counter) =>
    forEach(missing, async (file) => {
      // The server checks the hash, which catches a file that has changed since it was read.
      const headers = { 'content-type': 'application/octet-stream' };
      const response = await patiently(() =>
        send(`/api/uploads?hash=${file.hash}&size=${file.size}`, read(file, counter()), headers),
      ).catch((error: Error) => {
        throw new Error(`${file.source}: ${error.message}`);
      });
      response.resume();
    }),
  );
  return hashed.map(({ source, ...file }) => file);
}

/** A few at a time, and none after one has failed. */
function forEach<Item, Result>(items: Item[], work: (item: Item) => Promise<Result>): Promise<Result[]> {
  const limit = pLimit(FILES_AT_ONCE);
  return limit.map(items, work).finally(() => limit.clearQueue());
}
