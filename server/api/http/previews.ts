import { buffer } from 'node:stream/consumers';
import { encode } from 'fast-png';
import pLimit from 'p-limit';
import { messageOf } from '../../model/errors';
import { formatSize, MiB } from '../../model/units';
import { type Thumbnail, thumbnailOf } from '../../sites/telescopes/fits';
import { conflict, tooLarge } from '../errors';
import { askedOutput } from './downloads';
import type { Call } from './route';

const SIDE = 640;
const LARGEST_BYTES = 320 * MiB;

/** A page asks for many at once, and each holds its file in memory. */
const inTurn = pLimit(1);

/** A FITS output as a PNG. */
export async function preview(call: Call, id: string): Promise<Response> {
  const { hash, size } = await askedOutput(call, id);
  if (size > LARGEST_BYTES) throw tooLarge(`There is no preview of a file larger than ${formatSize(LARGEST_BYTES)}.`);
  const thumbnail = await inTurn(async (): Promise<Thumbnail> => {
    const file = await buffer(call.files.read({ hash, size }));
    try {
      return thumbnailOf(file, SIDE);
    } catch (error) {
      throw conflict(messageOf(error));
    }
  });
  return new Response(Buffer.from(encode({ ...thumbnail, channels: 1 })), { headers: { 'content-type': 'image/png' } });
}
