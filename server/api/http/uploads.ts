import { z } from 'zod';
import { invalid } from '../../model/errors';
import * as field from '../../model/fields';
import { LIMITS } from '../../model/limits';
import { formatSize } from '../../model/units';
import { FILES_PER_UPLOAD } from '../../model/uploads';
import type { FileStore } from '../../store/file-store';
import { addUpload } from '../../store/uploads';
import { requireSubmitter } from '../auth/permissions';
import * as inputs from '../inputs';
import type { Call } from './route';
import { limitedBody, partsOf } from './streams';

type Saved = { hash: string; size: number };

const byteCount = field.wholeNumber(0, LIMITS.sizeBytes);
const uploadQuery = field.fields({
  hash: inputs.hash.optional(),
  size: byteCount.optional(),
  sizes: z
    .string()
    .transform((text): unknown[] => text.split(','))
    .pipe(z.array(byteCount).max(FILES_PER_UPLOAD))
    .optional(),
});

/** The body is one file, or with `sizes` several in a row. */
export async function upload({ db, files, rates, request, viewer, query }: Call): Promise<Response> {
  requireSubmitter(viewer);
  const { hash, size, sizes } = field.validate(uploadQuery, query);
  if (sizes && (hash || size !== undefined)) throw invalid('sizes', 'cannot be given with hash or size');
  rates.take('mutations', viewer.id);
  const saved = sizes ? await saveParts(files, request, sizes) : [await saveBody(files, request, size)];
  if (hash && hash !== saved[0]?.hash)
    throw invalid('hash', 'is not that of the content; did the file change meanwhile?');
  await addUpload(db, viewer.id, ...saved);
  return Response.json(sizes ? saved : saved[0]);
}

export function saveBody(files: FileStore, request: Request | Response, size?: number): Promise<Saved> {
  return files.save(bodyOf(request), size ?? Number(request.headers.get('content-length')));
}

async function saveParts(files: FileStore, request: Request, sizes: number[]): Promise<Saved[]> {
  const saved: Saved[] = [];
  for await (const { content, size } of partsOf(bodyOf(request), sizes)) saved.push(await files.save(content, size));
  return saved;
}

const bodyOf = (request: Request | Response): AsyncGenerator<Uint8Array> =>
  limitedBody(request, LIMITS.sizeBytes, `The file is larger than ${formatSize(LIMITS.sizeBytes)}.`);
