import { invalid } from '../../model/errors';
import { MiB } from '../../model/units';
import { Damaged } from '../../store/file-store';
import { publicError, tooLarge } from '../errors';

const READ_AHEAD_BYTES = MiB;

/** The request's body, which fails once it passes the limit. */
export async function* limitedBody(
  request: Request | Response,
  limit: number,
  complaint: string,
): AsyncGenerator<Uint8Array> {
  if (Number(request.headers.get('content-length')) > limit) throw tooLarge(complaint);
  let size = 0;
  // Cancelling a request would hang up before the reply says why.
  for await (const chunk of request.body?.values({ preventCancel: request instanceof Request }) ?? []) {
    size += chunk.length;
    if (size > limit) throw tooLarge(complaint);
    yield chunk;
  }
}

/** Cuts a body into parts of these sizes. Each must be read to its end before the next is asked for. */
export async function* partsOf(
  body: AsyncGenerator<Uint8Array>,
  sizes: number[],
): AsyncGenerator<{ size: number; content: AsyncIterable<Uint8Array> }> {
  let unread: Uint8Array = new Uint8Array();
  async function hasMore(): Promise<boolean> {
    while (!unread.length) {
      const { done, value } = await body.next();
      if (done) return false;
      unread = value;
    }
    return true;
  }
  async function* take(size: number): AsyncGenerator<Uint8Array> {
    for (let left = size; left > 0; ) {
      if (!(await hasMore())) throw invalid('sizes', 'add up to more than the body holds');
      const chunk = unread.subarray(0, left);
      unread = unread.subarray(chunk.length);
      left -= chunk.length;
      yield chunk;
    }
  }
  try {
    for (const size of sizes) yield { size, content: take(size) };
    if (await hasMore()) throw invalid('sizes', 'add up to less than the body holds');
  } finally {
    await body.return(undefined);
  }
}

/** Never shown as a page, whatever a job wrote into it. It reads no faster than the client. */
export function download(
  name: string,
  content: AsyncIterable<Uint8Array>,
  headers: Record<string, string> = {},
): Response {
  const chunks = content[Symbol.asyncIterator]();
  let isCancelled = false;
  // The client sees only a broken connection, so the cause must reach the log.
  const fail = (error: unknown): Promise<never> => Promise.reject(isCancelled ? error : publicError(error));
  const body = new ReadableStream<Uint8Array>({
    async pull(controller) {
      const { done, value } = await chunks.next().catch(fail);
      if (done) controller.close();
      else controller.enqueue(value);
    },
    async cancel() {
      isCancelled = true;
      await chunks.return?.();
    },
  });
  const encodedName = encodeURIComponent(name).replace(/['()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16)}`);
  return new Response(body, {
    headers: {
      'content-type': 'application/octet-stream',
      'content-disposition': `attachment; filename*=UTF-8''${encodedName}`,
      ...headers,
    },
  });
}

/** Reads ahead before it answers, since a later failure can only break the connection. */
export async function storedDownload(
  name: string,
  content: AsyncIterable<Uint8Array>,
  headers?: Record<string, string>,
): Promise<Response> {
  const chunks = content[Symbol.asyncIterator]();
  const ahead: Uint8Array[] = [];
  try {
    for (let size = 0; size < READ_AHEAD_BYTES; ) {
      const { done, value } = await chunks.next();
      if (done) break;
      ahead.push(value);
      size += value.length;
    }
  } catch (error) {
    if (!(error instanceof Damaged)) throw error;
    console.error(`${error.path}: ${error.message}`);
    return Response.json({ message: `Cannot send ${name}. ${error.message}` }, { status: 500 });
  }
  async function* all(): AsyncGenerator<Uint8Array> {
    try {
      yield Buffer.concat(ahead);
      yield* { [Symbol.asyncIterator]: () => chunks };
    } finally {
      await chunks.return?.();
    }
  }
  return download(name, all(), headers);
}
