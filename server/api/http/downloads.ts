import { posix } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { pack } from 'tar-stream';
import * as field from '../../model/fields';
import type { StoredFile } from '../../model/job';
import { resultFiles } from '../../store/attempts';
import { checkpointOf } from '../../store/checkpoints';
import type { Content, FileStore } from '../../store/file-store';
import { notFound } from '../errors';
import { allOutputs } from '../outputs';
import type { Call } from './route';
import { storedDownload } from './streams';

const outputQuery = field.fields({
  path: field.text(),
  length: field.wholeNumber(0, Number.MAX_SAFE_INTEGER).optional(),
});
const archiveQuery = field.fields({ logs: field.flag.default(false) });

/** `length` is how much of it is asked for. */
export async function askedOutput({ db, query }: Call, id: string): Promise<StoredFile & { length: number }> {
  const { path, length = Infinity } = field.validate(outputQuery, query);
  const [file] = await resultFiles(db, { id, path, limit: 1 });
  if (file?.job !== id) throw notFound(`Job ${id} has no output "${path}".`);
  return { ...file, length: Math.min(length, file.size) };
}

export async function output(call: Call, id: string): Promise<Response> {
  const { length, ...file } = await askedOutput(call, id);
  return storedDownload(posix.basename(file.path), call.files.read(file, { offset: 0, length }), {
    'content-length': String(length),
  });
}

export async function checkpoint({ db, files }: Call, id: string): Promise<Response> {
  const kept = await checkpointOf(db, id);
  if (!kept) throw notFound(`Job ${id} has no checkpoint.`);
  return storedDownload(`${id}.checkpoint.tar`, files.read(kept), { 'content-length': String(kept.size) });
}

export async function archive(call: Call, id: string): Promise<Response> {
  const { logs } = field.validate(archiveQuery, call.query);
  const tar = tarOf(call.files, allOutputs(call.db, id, logs));
  return storedDownload(`job-${id}.tar`, tar, { 'content-type': 'application/x-tar' });
}

export function tarOf(files: FileStore, entries: AsyncIterable<StoredFile & Content>): AsyncIterable<Uint8Array> {
  const tar = pack();
  const fill = async (): Promise<void> => {
    for await (const file of entries) {
      const entry = tar.entry({ name: file.path, size: file.size, mode: file.executable ? 0o755 : 0o644 });
      await pipeline(files.read(file), entry);
    }
    tar.finalize();
  };
  // A failure breaks the stream, so that the client cannot take a part for the whole.
  fill().catch((error: Error) => tar.destroy(error));
  return tar as AsyncIterable<Uint8Array>;
}
