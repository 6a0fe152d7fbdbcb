// A request costs more than a small file does, so files travel several to a request.
import { MiB } from './units';

export const FILES_PER_UPLOAD = 32;
export const UPLOADS_AT_ONCE = 4;
/** What a broken request may have to send again, unless one file is larger. */
const BATCH_BYTES = 4 * MiB;

/** Keeps the files' order. */
export function batchesOf<File extends { size: number }>(files: File[]): File[][] {
  const batches: File[][] = [];
  let bytes = 0;
  for (const file of files) {
    const last = batches.at(-1);
    bytes += file.size;
    if (last && last.length < FILES_PER_UPLOAD && bytes <= BATCH_BYTES) last.push(file);
    else {
      batches.push([file]);
      bytes = file.size;
    }
  }
  return batches;
}

/** Takes the files' contents, one after the other. */
export const uploadPath = (batch: { size: number }[]): string => `/api/uploads?sizes=${batch.map(({ size }) => size)}`;
