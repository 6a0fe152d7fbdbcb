import { createHash } from 'node:crypto';
import { open } from 'node:fs/promises';
import { pipeline, type Transform } from 'node:stream';
import { json } from 'node:stream/consumers';
import pLimit from 'p-limit';
import type { StoredFile } from '../model/job';
import { LIMITS } from '../model/limits';
import { sum } from '../model/lists';
import { batchesOf, UPLOADS_AT_ONCE, uploadPath } from '../model/uploads';
import { api, contentOf, patiently, send } from './client';
import type { InputFile } from './inputs';
import { withProgress } from './progress';

const CHUNK_BYTES = 1024 * 1024;

type Hashed = InputFile & StoredFile;

const totalSize = (files: { size: number }[]): number => sum(files, ({ size }) => size);

async function* chunksOf({ source, size }: InputFile): AsyncGenerator<Buffer> {
  const file = await open(source);
  try {
    for (;;) {
      const { buffer, bytesRead } = await file.read({ buffer: Buffer.allocUnsafe(Math.min(CHUNK_BYTES, size + 1)) });
      if (!bytesRead) return;
      yield buffer.subarray(0, bytesRead);
    }
  } finally {
    await file.close();
  }
}

/** Sends the files whose content the server lacks. */
export async function upload(files: InputFile[]): Promise<StoredFile[]> {
  const hashed = await withProgress('Reading inputs', totalSize(files), (counter) => {
    const progress = counter().resume();
    return forEach(files, async (file) => {
      const digest = createHash('sha256');
      let size = 0;
      for await (const chunk of chunksOf(file)) {
        digest.update(chunk);
        progress.write(chunk);
        size += chunk.length;
      }
      return { ...file, size, hash: digest.digest('hex') };
    });
  });

  const missing = await missingOf(hashed);
  await withProgress('Sending inputs', totalSize(missing), (counter) =>
    forEach(batchesOf(missing), (batch) => sendBatch(batch, counter)),
  );
  return hashed.map(({ source, ...file }) => file);
}

/** One file for each content that the server lacks. */
async function missingOf(files: Hashed[]): Promise<Hashed[]> {
  const byHash = new Map(files.map((file) => [file.hash, file]));
  const unasked = [...byHash.keys()];
  const missing: string[] = [];
  // A workflow may have more inputs than one call takes.
  while (unasked.length) {
    const hashes = unasked.splice(0, LIMITS.inputFiles);
    missing.push(...(await patiently(() => api.uploads.missing.query({ hashes }))));
  }
  return missing.flatMap((hash) => byHash.get(hash) ?? []);
}

async function sendBatch(batch: Hashed[], counter: () => Transform): Promise<void> {
  const changed = ({ source }: Hashed): Error => new Error(`${source} changed while it was being sent.`);
  async function* contents(): AsyncGenerator<Buffer> {
    for (const file of batch) {
      let size = 0;
      for await (const chunk of chunksOf(file)) {
        size += chunk.length;
        if (size > file.size) break;
        yield chunk;
      }
      if (size !== file.size) throw changed(file);
    }
  }
  const stored = await patiently(async () => {
    // Whoever reads the body sees its errors.
    const body = pipeline(contents(), counter(), () => {});
    const response = await send(uploadPath(batch), body, { 'content-type': 'application/octet-stream' });
    return (await json(contentOf(response))) as { hash: string }[];
  });
  const other = batch.find(({ hash }, at) => hash !== stored[at]?.hash);
  if (other) throw changed(other);
}

/** A few at a time, and none after one has failed. */
function forEach<Item, Result>(items: Item[], work: (item: Item) => Promise<Result>): Promise<Result[]> {
  const limit = pLimit(UPLOADS_AT_ONCE);
  return limit.map(items, work).finally(() => limit.clearQueue());
}
