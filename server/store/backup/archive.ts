// A backup is a tar archive: the manifest, batches of rows, the data directory's files, and a seal over all of them.
import { createHash } from 'node:crypto';
import { z } from 'zod';

export const FORMAT = 1;
export const MANIFEST = 'gridbroker-backup.json';
export const ROWS = 'rows/';
export const DATA = 'data/';
export const SEAL = 'sha256';

export interface Manifest {
  format: number;
  migrations: string[];
  /** The columns of each. */
  tables: Record<string, string[]>;
  counters: Record<string, number>;
}

export const manifest: z.ZodType<Manifest> = z.object({
  format: z.number(),
  migrations: z.array(z.string()),
  tables: z.record(z.string(), z.array(z.string())),
  counters: z.record(z.string(), z.int()),
});

export interface Contents {
  rows: number;
  files: number;
}

/** A hash of the names and contents of the entries so far. */
export class Seal {
  private readonly whole = createHash('sha256');
  /** Of the last entry's content. */
  lastHash = '';

  async *pass(name: string, content: AsyncIterable<Buffer> | Iterable<Buffer>): AsyncGenerator<Buffer> {
    const digest = createHash('sha256');
    for await (const chunk of content) {
      digest.update(chunk);
      yield chunk;
    }
    this.lastHash = digest.digest('hex');
    this.whole.update(`${name}\0${this.lastHash}`);
  }

  close(): string {
    return this.whole.digest('hex');
  }
}
