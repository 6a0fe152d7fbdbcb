import type { RequestListener } from 'node:http';
import { NodeRequest, sendNodeResponse } from 'srvx/node';
import { CLIENT_ADDRESS, clientAddress } from '../../api/http/client-address';
import { handlerFor } from '../../api/paths';
import type { Services } from '../../api/services';

/** Answers the API's paths, and leaves the others to the pages. */
export function withApi(services: Services, pages: RequestListener): RequestListener {
  return (req, res) => {
    const handle = handlerFor(req.url ?? '');
    if (!handle) return pages(req, res);
    // A reply that falls short of its length is broken off, or the client would wait for the rest.
    res.strictContentLength = true;
    const request = new NodeRequest({ req, res });
    const { headers } = request;
    headers.set(CLIENT_ADDRESS, clientAddress(req.socket.remoteAddress, headers.get('x-forwarded-for') ?? ''));
    handle(services, request)
      .then((response) => sendNodeResponse(res, response))
      // Some clients read no reply until they have sent all.
      .then(() => req.removeAllListeners('data').resume())
      .catch((error: unknown) => {
        console.error(error);
        res.destroy();
      });
  };
}
