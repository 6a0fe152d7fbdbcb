import { Readable } from 'node:stream';
import * as field from '../../model/fields';
import { formatSize, MiB } from '../../model/units';
import type { FileStore } from '../../store/file-store';
import { addUpload } from '../../store/uploads';
import { requireSubmitter } from '../auth/permissions';
import { invalid } from '../errors';
import * as inputs from '../inputs';
import type { Call } from './route';
import { limitedBody } from './streams';

/** Left free for the database and for results. */
const RESERVED_BYTES = 256 * MiB;

const uploadQuery = field.fields({ hash: inputs.hash.optional() });

export async function upload({ db, files, rates, request, viewer, query }: Call): Promise<Response> {
  requireSubmitter(viewer);
  const { hash } = field.validate(uploadQuery, query);
  rates.take('mutations', viewer.id);
  const file = await saveBody(files, request);
  if (hash && hash !== file.hash) throw invalid('hash', 'is not that of the content; did the file change meanwhile?');
  await addUpload(db, viewer.id, file);
  return Response.json(file);
}

export async function saveBody(files: FileStore, request: Request | Response): Promise<{ hash: string; size: number }> {
  const room = Math.max(0, (await files.freeBytes()) - RESERVED_BYTES);
  const body = limitedBody(request, room, `The server has room for only ${formatSize(room)} more.`);
  return files.save(Readable.from(body, { objectMode: false }));
}
