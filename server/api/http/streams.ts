import { publicError, tooLarge } from '../errors';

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
