import { createHash, randomUUID } from 'node:crypto';
import { createReadStream, createWriteStream, existsSync } from 'node:fs';
import { mkdir, open, readdir, rename, rm, stat, statfs, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { HASH } from '../model/ids';
import { type StorageLimits, storageLimits } from '../model/storage';
import { formatSize } from '../model/units';

const CHUNK_BYTES = 1024 * 1024;
const ABANDONED_AFTER_MILLISECONDS = 24 * 3600 * 1000;
const HOLD = 'hold-';
const MISMATCH = 'no longer matches its hash';

/** Nothing was stored. Trying again works once there is room. */
export class DiskLow extends Error {
  constructor(reserveBytes: number) {
    super(`The server is low on disk space. Transfers wait until they would leave ${formatSize(reserveBytes)} free.`);
  }
}

/** A stored file is no longer what was saved. Users see the message, but not the path. */
export class Damaged extends Error {
  constructor(
    readonly path: string,
    fault: string,
  ) {
    super(`The stored file ${basename(path)} ${fault}. An admin can restore it from a backup.`);
  }
}

export interface ByteRange {
  offset: number;
  length: number;
}

/** A short log is kept in the database, in base64, which spares it a write to the disk of its own. */
export interface Content {
  hash: string;
  size: number;
  content?: string | null;
}

/** Inputs, outputs and logs, each kept once under the SHA-256 of its content. */
export class FileStore {
  private readonly root: string;
  private readonly incoming: string;
  /** When each file that failed its hash was last changed, so that a download cannot be resumed past the failure. */
  private readonly damaged = new Map<string, number>();

  constructor(
    dataDirectory: string,
    readonly limits: StorageLimits = storageLimits(process.env),
  ) {
    this.root = join(dataDirectory, 'files');
    this.incoming = join(this.root, 'incoming');
  }

  open(hash: string, range?: ByteRange): Readable {
    if (range?.length === 0) return Readable.from([]);
    const bounds = range && { start: range.offset, end: range.offset + range.length - 1 };
    return createReadStream(this.pathOf(hash), { ...bounds, highWaterMark: CHUNK_BYTES });
  }

  /** Fails on a file that is missing or of another size, and on one whose hash differs if all of it is read. */
  read({ hash, size, content }: Content, range: ByteRange = { offset: 0, length: size }): Readable {
    if (content)
      return Readable.from([Buffer.from(content, 'base64').subarray(range.offset).subarray(0, range.length)]);
    return Readable.from(this.checked(hash, size, range), { objectMode: false });
  }

  private async *checked(hash: string, size: number, { offset, length }: ByteRange): AsyncGenerator<Buffer> {
    if (!size) return;
    const path = this.pathOf(hash);
    const found = await stat(path).catch((error: NodeJS.ErrnoException) =>
      Promise.reject(error.code === 'ENOENT' ? new Damaged(path, 'is missing') : error),
    );
    if (found.size !== size) throw new Damaged(path, `has ${found.size} bytes instead of ${size}`);
    if (this.damaged.get(hash) === found.ctimeMs) throw new Damaged(path, MISMATCH);
    if (offset > 0 || length < size) return yield* this.open(hash, { offset, length });

    const digest = createHash('sha256');
    let left = size;
    // The last chunk waits for the verdict, since a client that has every byte takes them for good.
    let last: Buffer | undefined;
    for await (const chunk of this.open(hash, { offset, length: size })) {
      digest.update(chunk);
      left -= chunk.length;
      if (left) yield chunk;
      else last = chunk;
    }
    if (last && digest.digest('hex') === hash) return yield last;
    this.damaged.set(hash, found.ctimeMs);
    throw new Damaged(path, MISMATCH);
  }

  /**
   * Resolves once the content would survive a power cut. A stream that fails leaves nothing behind. With its size, one
   * that would not fit is refused before it is read.
   */
  async save(content: AsyncIterable<Uint8Array>, expectedBytes = 0): Promise<{ hash: string; size: number }> {
    const partial = join(this.incoming, randomUUID());
    const digest = createHash('sha256');
    let size = 0;
    let allowed = 0;
    const allowMore = async (): Promise<void> => {
      await this.requireRoom(expectedBytes - size);
      allowed = size + CHUNK_BYTES;
    };
    try {
      await pipeline(content, async (chunks: AsyncIterable<Uint8Array>) => {
        await allowMore();
        await makeDirectory(this.incoming);
        const file = createWriteStream(partial, { mode: 0o600, flush: true, highWaterMark: CHUNK_BYTES });
        await pipeline(async function* () {
          for await (const chunk of chunks) {
            if (size > allowed) await allowMore();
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
      throw ['ENOSPC', 'EDQUOT'].includes((error as NodeJS.ErrnoException).code ?? '')
        ? new DiskLow(this.limits.reserveBytes)
        : error;
    }
  }

  /** During a hold the file stays, for a later collection. */
  async remove(hash: string): Promise<void> {
    if (!(await namesIn(this.incoming)).some((name) => name.startsWith(HOLD)))
      await rm(this.pathOf(hash), { force: true });
  }

  /** Keeps every process from removing files during the work. */
  async hold<Result>(work: () => Promise<Result>): Promise<Result> {
    const mark = join(this.incoming, HOLD + randomUUID());
    await makeDirectory(this.incoming);
    await writeFile(mark, '');
    return work().finally(() => rm(mark, { force: true }));
  }

  async *hashes(): AsyncGenerator<string> {
    for (const folder of await namesIn(this.root)) {
      if (folder.length === 2) yield* (await namesIn(join(this.root, folder))).filter((name) => HASH.test(name));
    }
  }

  /** Saving the same content again counts. */
  async wasSavedBefore(hash: string, time: number): Promise<boolean> {
    const saved = await stat(this.pathOf(hash)).catch(() => undefined);
    return saved !== undefined && saved.mtimeMs < time;
  }

  /** The free bytes above the reserve. */
  async room(): Promise<number> {
    return (await this.freeBytes()) - this.limits.reserveBytes;
  }

  private async requireRoom(bytes: number): Promise<void> {
    if ((await this.room()) <= Math.max(0, bytes)) throw new DiskLow(this.limits.reserveBytes);
  }

  /** The store may be a link to another disk, and is made only with its first file. */
  async freeBytes(): Promise<number> {
    const { bavail, bsize } = await statfs(existsSync(this.root) ? this.root : dirname(this.root));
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
    if (!HASH.test(hash)) throw new RangeError(`"${hash}" is not a SHA-256 hash`);
    return join(this.root, hash.slice(0, 2), hash);
  }
}

const namesIn = (directory: string): Promise<string[]> =>
  readdir(directory).catch((error: NodeJS.ErrnoException) => (error.code === 'ENOENT' ? [] : Promise.reject(error)));

async function makeDirectory(path: string): Promise<void> {
  const firstMade = await mkdir(path, { recursive: true, mode: 0o700 });
  if (firstMade) await sync(dirname(firstMade));
}

async function sync(directory: string): Promise<void> {
  const handle = await open(directory);
  await handle.sync().finally(() => handle.close());
}
