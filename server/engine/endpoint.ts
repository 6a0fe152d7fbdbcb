// The engine's private address. Its secret is TLS's pre-shared key, which only who can read the database knows.
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:https';
import { type AddressInfo, isIPv6 } from 'node:net';
import { json } from 'node:stream/consumers';
import { messageOf } from '../model/errors';
import type { EngineAddress } from '../store/lease';
import type { EngineReply } from './client';
import type { EngineService } from './service';

/** Calls wait until the service is there. It has no certificate, so no handshake succeeds without the key. */
export async function openEndpoint(
  service: Promise<EngineService>,
  host: string,
  port: number,
): Promise<EngineAddress> {
  const key = randomBytes(32);
  const options = { keepAliveTimeout: 600_000, minVersion: 'TLSv1.3', pskCallback: () => key } as const;
  const server = createServer(options, async (request, response) => {
    let reply: EngineReply;
    try {
      const method = (await service)[request.url?.slice(1) as keyof EngineService] as (
        input: unknown,
      ) => Promise<unknown>;
      reply = { result: await method(await json(request)) };
    } catch (error) {
      reply = { error: messageOf(error) };
    }
    response.end(JSON.stringify(reply));
  });
  await once(server.listen(port, host), 'listening');
  const url = `https://${isIPv6(host) ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`;
  return { url, secret: key.toString('hex') };
}
