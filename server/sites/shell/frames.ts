/** Cuts a stream of bytes at markers. */
export class Frames {
  private readonly chunks: AsyncIterator<Buffer>;
  private rest: Buffer = Buffer.alloc(0);

  constructor(source: AsyncIterable<Buffer>) {
    this.chunks = source[Symbol.asyncIterator]();
  }

  /** The bytes before the next marker, as they arrive. Throws if the stream ends first. */
  async *until(marker: string): AsyncGenerator<Buffer> {
    for (;;) {
      const at = this.rest.indexOf(marker);
      const safe = at >= 0 ? at : startOfPartial(this.rest, marker);
      const bytes = this.rest.subarray(0, safe);
      this.rest = this.rest.subarray(at >= 0 ? at + marker.length : safe);
      if (bytes.length) yield bytes;
      if (at >= 0) return;
      const next = await this.chunks.next();
      if (next.done) {
        yield this.rest;
        throw new Error('the connection closed');
      }
      this.rest = this.rest.length ? Buffer.concat([this.rest, next.value]) : next.value;
    }
  }
}

/** Where a tail begins that may be the start of the marker. Without one, the end. */
function startOfPartial(bytes: Buffer, marker: string): number {
  let at = Math.max(0, bytes.length - marker.length + 1);
  while (!marker.startsWith(bytes.toString('latin1', at))) at++;
  return at;
}

/** Adds the chunks to `kept`, where they stay if the stream fails. */
export async function gather(chunks: AsyncIterable<Buffer>, mostBytes: number, kept: Buffer[] = []): Promise<Buffer> {
  let size = 0;
  for await (const chunk of chunks) {
    size += chunk.length;
    if (size > mostBytes) throw new Error(`the reply is longer than ${mostBytes} bytes`);
    kept.push(chunk);
  }
  return Buffer.concat(kept);
}
