import { Readable } from 'node:stream';
import { invalid } from '../../model/errors';
import * as field from '../../model/fields';
import { LIMITS } from '../../model/limits';
import { formatSize } from '../../model/units';
import type { FileStore } from '../../store/file-store';
import { addUpload } from '../../store/uploads';
import { requireSubmitter } from '../auth/permissions';
import * as inputs from '../inputs';
import type { Call } from './route';
import { limitedBody } from './streams';

const uploadQuery = field.fields({
  hash: inputs.hash.optional(),
  size: field.wholeNumber(0, LIMITS.sizeBytes).optional(),
});

export async function upload({ db, files, rates, request, viewer, query }: Call): Promise<Response> {
  requireSubmitter(viewer);
  const { hash, size } = field.validate(uploadQuery, query);
  rates.take('mutations', viewer.id);
  const file = await saveBody(files, request, size);
  if (hash && hash !== file.hash) throw invalid('hash', 'is not that of the content; did the file change meanwhile?');
  await addUpload(db, viewer.id, file);
  return Response.json(file);
}

export function saveBody(
  files: FileStore,
  request: Request | Response,
  size?: number,
): Promise<{ hash: string; size: number }> {
  const body = limitedBody(request, LIMITS.sizeBytes, `The file is larger than ${formatSize(LIMITS.sizeBytes)}.`);
  return files.save(Readable.from(body, { objectMode: false }), size ?? Number(request.headers.get('content-length')));
}
