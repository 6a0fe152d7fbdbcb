// Talks to the server with node:http, since loading fetch would take longer than most commands do.
import { type IncomingMessage, type OutgoingHttpHeaders, request } from 'node:http';
import { pipeline, type Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import type { TRPCClient } from '@trpc/client';
import type { AppRouter } from '../api/router';
import { InputError, invalid, messageOf, type Problem } from '../model/errors';
import { dataDirectory } from '../store/data-directory';
import { tell } from './output';
import { readServerFile, type ServerAddress } from './server-file';

const SILENCE_MILLISECONDS = 600_000;
const PATIENCE_MILLISECONDS = 300_000;
const RETRY_MILLISECONDS = 500;

/** Trying again may help. */
export class Unreachable extends Error {}

let hasConnected = false;

/** Read afresh each time, since a server that restarts may take another port. */
export function serverAddress(): ServerAddress {
  const { GRIDBROKER_URL: url, GRIDBROKER_TOKEN: token } = process.env;
  if (url) {
    if (!/^https?:\/\//.test(url) || !URL.canParse(url)) {
      throw invalid('GRIDBROKER_URL', `"${url}" is not an address such as https://grid.example.org`);
    }
    if (!token) throw invalid('GRIDBROKER_TOKEN', 'is not set; make a token on your settings page');
    return { url: url.replace(/\/+$/, ''), token: token.trim() };
  }
  const local = readServerFile(dataDirectory());
  if (local) return { url: local.url, token: token?.trim() || local.token };
  throw new Unreachable(
    `No server of yours is running in ${dataDirectory()}. Start one with "gridbroker serve", name another ` +
      'directory with --data, or set GRIDBROKER_URL and GRIDBROKER_TOKEN.',
  );
}

/** A GET, or with a body a POST. Resolves only with a response that says it worked. */
export async function send(
  path: string,
  body?: string | Readable,
  headers: OutgoingHttpHeaders = {},
): Promise<IncomingMessage> {
  const { url, token } = serverAddress();
  const open = url.startsWith('https:') ? (await import('node:https')).request : request;
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    const outgoing = open(url + path, {
      method: body === undefined ? 'GET' : 'POST',
      headers: { ...headers, authorization: `Bearer ${token}` },
      timeout: SILENCE_MILLISECONDS,
    });
    outgoing.on('socket', (socket) => socket.connecting && socket.once('connect', () => (hasConnected = true)));
    outgoing.on('timeout', () => outgoing.destroy(new Error('it does not answer')));
    outgoing.on('error', (error) => reject(new Unreachable(`Cannot reach the server at ${url}: ${causeOf(error)}`)));
    outgoing.on('response', (incoming) => {
      outgoing.setTimeout(0);
      // The rest of a refused upload is never read, and its connection would keep the command alive.
      incoming.once('end', () => outgoing.writableFinished || outgoing.destroy());
      resolve(incoming);
    });
    if (typeof body !== 'object') return outgoing.end(body);
    // Whichever side fails first rejects: a file that cannot be read is not the server's fault.
    body.on('error', reject);
    pipeline(body, outgoing, () => {});
  });
  if ((response.statusCode ?? 0) >= 300) throw await failureOf(response, url);
  return response;
}

const causeOf = (error: NodeJS.ErrnoException): string => error.message || String(error.code);

/** The body, where a connection that breaks counts as a server that cannot be reached. */
export async function* contentOf(response: IncomingMessage): AsyncGenerator<Buffer> {
  try {
    yield* response;
  } catch (error) {
    throw new Unreachable(`The connection to the server broke: ${messageOf(error)}`);
  }
}

async function jsonOf<Value>(response: IncomingMessage): Promise<Value | undefined> {
  const chunks: Buffer[] = [];
  for await (const chunk of contentOf(response)) chunks.push(chunk);
  const isJson = response.headers['content-type']?.startsWith('application/json');
  return isJson ? JSON.parse(Buffer.concat(chunks).toString()) : undefined;
}

/** tRPC wraps its errors; the plain routes do not. */
interface Failure {
  message?: string;
  problems?: Problem[];
  error?: { message: string; data?: { problems?: Problem[] } };
}

async function failureOf(response: IncomingMessage, url: string): Promise<Error> {
  const { statusCode: status = 0, statusMessage } = response;
  const body = await jsonOf<Failure>(response);
  const said = body?.error?.message ?? body?.message;
  const message = said ?? `The server at ${url} answered ${status} ${statusMessage}`;
  const problems = body?.error?.data?.problems ?? body?.problems;
  if (said && [400, 404, 409, 413].includes(status)) return new InputError(problems ?? [{ path: '', message }]);
  return [502, 503, 504].includes(status) ? new Unreachable(message) : new Error(message);
}

async function call(procedure: string, input: unknown): Promise<unknown> {
  const response = await send(`/api/trpc/${procedure}`, JSON.stringify(input) ?? '', {
    'content-type': 'application/json',
  });
  const body = await jsonOf<{ result?: { data: unknown } }>(response);
  if (!body?.result) throw new Error(`What answers at ${serverAddress().url} is not a gridbroker server.`);
  return body.result.data;
}

const members = (make: (name: string) => unknown): unknown => new Proxy({}, { get: (_, name) => make(String(name)) });

export const api = members((router) =>
  members((procedure) => members(() => (input: unknown) => call(`${router}.${procedure}`, input))),
) as TRPCClient<AppRouter>;

/** Rides out a restart of a server that this command has reached before. `work` must be safe to repeat. */
export async function patiently<Result>(work: () => Promise<Result>): Promise<Result> {
  let deadline: number | undefined;
  for (;;) {
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof Unreachable && hasConnected) || (deadline && Date.now() > deadline)) throw error;
      if (!deadline) tell(`${error.message}\nTrying again for five minutes.`);
      deadline ??= Date.now() + PATIENCE_MILLISECONDS;
      await sleep(RETRY_MILLISECONDS);
    }
  }
}
