import { gunzipSync } from 'node:zlib';
import { invalid, messageOf } from '../model/errors';
import { formatSize } from '../model/units';
import { readUserBytes } from './files';

const GZIP_MARK = Buffer.of(0x1f, 0x8b);

function unzipped(bytes: Buffer, mostBytes: number): Buffer {
  try {
    return gunzipSync(bytes, { maxOutputLength: mostBytes, chunkSize: 1 << 20 });
  } catch (error) {
    if (error instanceof RangeError) throw invalid('', `unpacks to more than ${formatSize(mostBytes)}`);
    throw invalid('', `damaged gzip: ${messageOf(error)}`);
  }
}

/** A file that the user named, plain or gzip. */
export async function readPackedFile(file: string, mostBytes: number): Promise<string> {
  const bytes = await readUserBytes(file, mostBytes);
  return new TextDecoder().decode(bytes.subarray(0, 2).equals(GZIP_MARK) ? unzipped(bytes, mostBytes) : bytes);
}
