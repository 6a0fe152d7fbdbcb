import { createReadStream } from 'node:fs';
import { getSystemErrorMap } from 'node:util';
import { type InputError, invalid, messageOf } from '../model/errors';
import { LIMITS } from '../model/limits';
import { formatSize } from '../model/units';
import { decodeXml } from '../model/xml-text';

/** "no such file or directory", without the name of the call that failed. */
export function reasonOf(error: unknown): string {
  return getSystemErrorMap().get((error as NodeJS.ErrnoException).errno ?? 0)?.[1] ?? messageOf(error);
}

/** A file that the user named, or standard input for `-`. */
export async function readUserBytes(file: string, mostBytes: number): Promise<Buffer> {
  const refuse = (message: string): InputError => invalid('', message, { file });
  const stream = createReadStream(file, { fd: file === '-' ? 0 : undefined, end: mostBytes });
  const chunks = await stream.toArray().catch((error) => {
    throw refuse(reasonOf(error));
  });
  if (stream.bytesRead > mostBytes) throw refuse(`is larger than ${formatSize(mostBytes)}`);
  return Buffer.concat(chunks);
}

export async function readUserFile(file: string, mostBytes: number = LIMITS.documentBytes): Promise<string> {
  return decodeXml(await readUserBytes(file, mostBytes));
}
