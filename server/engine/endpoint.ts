// The engine's private address. Only who can read the database knows its secret.
import { createHash, randomBytes, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { messageOf } from '../model/errors';
import type { EngineAddress } from '../store/lease';
import type { EngineReply } from './client';
import type { EngineService } from './service';

const digest = (text: string): Buffer => createHash('sha256').update(text).digest();

/** Calls wait until the service is there. */
export async function openEndpoint(service: Promise<EngineService>): Promise<EngineAddress> {
  const secret = randomBytes(32).toString('hex');
  const server = createServer({ keepAliveTimeout: 600_000 }, async (request, response) => {
    if (!timingSafeEqual(digest(request.headers.authorization ?? ''), digest(secret))) {
      response.writeHead(403).end();
      return;
    }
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
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, secret };
}
