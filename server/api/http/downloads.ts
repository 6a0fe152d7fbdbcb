import { posix } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { type Pack, pack } from 'tar-stream';
import * as field from '../../model/fields';
import { resultFiles } from '../../store/attempts';
import { notFound } from '../errors';
import { allOutputs } from '../outputs';
import type { Call } from './route';
import { download } from './streams';

const outputQuery = field.fields({ path: field.text() });
const archiveQuery = field.fields({ logs: field.flag.default(false) });

export async function output({ db, files, query }: Call, id: string): Promise<Response> {
  const { path } = field.validate(outputQuery, query);
  const [file] = await resultFiles(db, { id, path, limit: 1 });
  if (file?.job !== id) throw notFound(`Job ${id} has no output "${path}".`);
  return download(posix.basename(path), files.open(file.hash), { 'content-length': String(file.size) });
}

export async function archive(call: Call, id: string): Promise<Response> {
  const { logs } = field.validate(archiveQuery, call.query);
  const tar = pack();
  // A failure breaks the stream, so that the client cannot take a part for the whole.
  fill(tar, call, id, logs).catch((error: Error) => tar.destroy(error));
  return download(`job-${id}.tar`, tar as AsyncIterable<Uint8Array>, { 'content-type': 'application/x-tar' });
}

async function fill(tar: Pack, { db, files }: Call, id: string, logs: boolean): Promise<void> {
  for await (const { path, hash, size, executable } of allOutputs(db, id, logs)) {
    const entry = tar.entry({ name: path, size, mode: executable ? 0o755 : 0o644 });
    await pipeline(files.open(hash), entry);
  }
  tar.finalize();
}
