import { createHash, randomUUID } from 'node:crypto';
import { createReadStream, createWriteStream } from 'node:fs';
import { mkdir, open, readdir, rename, rm, stat, statfs } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';

const CHUNK_BYTES = 1024 * 1024;
const ABANDONED_AFTER_MILLISECONDS = 24 * 3600 * 1000;

export interface ByteRange {
  offset: number;
  length: number;
}

/** A short log is kept in the database, in base64, which spares it a write to the disk of its own. */
export interface Content {
  hash: string;
  content?: string | null;
}

/** Inputs, outputs and logs, each kept once under the SHA-256 of its content. */
export class FileStore {
  private readonly root: string;
  private readonly incoming: string;

  constructor(dataDirectory: string) {
    this.root = join(dataDirectory, 'files');
    this.incoming = join(this.root, 'incoming');
  }

  open(hash: string, range?: ByteRange): Readable {
    if (range?.length === 0) return Readable.from([]);
    const bounds = range && { start: range.offset, end: range.offset + range.length - 1 };
    return createReadStream(this.pathOf(hash), { ...bounds, highWaterMark: CHUNK_BYTES });
  }

  read({ hash, content }: Content, range?: ByteRange): Readable {
    if (!content) return this.open(hash, range);
    return Readable.from([Buffer.from(content, 'base64').subarray(range?.offset).subarray(0, range?.length)]);
  }

  /** Resolves once the content would survive a power cut. A stream that fails leaves nothing behind. */
  async save(content: Readable): Promise<{ hash: string; size: number }> {
    const partial = join(this.incoming, randomUUID());
    const digest = createHash('sha256');
    let size = 0;
    try {
      await pipeline(content, async (chunks: AsyncIterable<Uint8Array>) => {
        await makeDirectory(this.incoming);
        const file = createWriteStream(partial, { mode: 0o600, flush: true, highWaterMark: CHUNK_BYTES });
        await pipeline(async function* () {
          for await (const chunk of chunks) {
            digest.update(chunk);
            size += Buffer.byteLength(chunk);
            yield chunk;
          }
        }, file);
      });
      const hash = digest.digest('hex');
      const path = this.pathOf(hash);
      await makeDirectory(dirname(path));
      await rename(partial, path);
      await sync(dirname(path));
      return { hash, size };
    } catch (error) {
      await rm(partial, { force: true });
      throw error;
    }
  }

  remove(hash: string): Promise<void> {
    return rm(this.pathOf(hash), { force: true });
  }

  async freeBytes(): Promise<number> {
    const { bavail, bsize } = await statfs(dirname(this.root));
    return bavail * bsize;
  }

  /** Removes what transfers left when their process was killed. */
  async removeAbandoned(): Promise<void> {
    await makeDirectory(this.incoming);
    for (const name of await readdir(this.incoming)) {
      const path = join(this.incoming, name);
      const written = await stat(path).catch(() => undefined);
      if (written && written.mtimeMs < Date.now() - ABANDONED_AFTER_MILLISECONDS) await rm(path, { force: true });
    }
  }

  pathOf(hash: string): string {
    if (!/^[0-9a-f]{64}$/.test(hash)) throw new RangeError(`"${hash}" is not a SHA-256 hash`);
    return join(this.root, hash.slice(0, 2), hash);
  }
}

async function makeDirectory(path: string): Promise<void> {
  const firstMade = await mkdir(path, { recursive: true, mode: 0o700 });
  if (firstMade) await sync(dirname(firstMade));
}

async function sync(directory: string): Promise<void> {
  const handle = await open(directory);
  await handle.sync().finally(() => handle.close());
}
