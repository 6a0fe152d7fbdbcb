import type { RequestListener } from 'node:http';

/** The Fetch API, in which the routes are written, cannot express TRACE. */
const METHODS = ['GET', 'HEAD', 'POST', 'PUT', 'PATCH', 'DELETE', 'OPTIONS'];

/** Refuses what no route could read, and reduces a whole URL, as a proxy may send, to its path. */
export function withPlainTarget(handle: RequestListener): RequestListener {
  return (request, response) => {
    const { method = '', url: target = '', headers } = request;
    const refuse = (status: number, message: string): void =>
      void response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify({ message }));
    if (!METHODS.includes(method)) return refuse(501, `This server takes only ${METHODS.join(', ')}.`);
    if (!URL.canParse(`http://${headers.host}`)) return refuse(400, 'The Host header is not a name and a port.');
    if (!target.startsWith('/')) {
      const url = URL.parse(target);
      if (!url?.protocol.startsWith('http')) return refuse(400, 'The request names no path.');
      request.url = url.pathname + url.search;
    }
    handle(request, response);
  };
}
