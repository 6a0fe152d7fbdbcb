// Clients of a server, and the requests that they make.
import { once } from 'node:events';
import { Agent, get, type IncomingMessage, request } from 'node:http';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import type { TestServer } from '../e2e/support/server';
import type { RouterInputs, RouterOutputs } from '../server/api/router';

type Procedure = {
  [Router in keyof RouterInputs]: `${Router}.${keyof RouterInputs[Router] & string}`;
}[keyof RouterInputs];

type At<Routers, Path> = Path extends `${infer Router extends keyof Routers & string}.${infer Name}`
  ? Routers[Router][Name & keyof Routers[Router]]
  : never;

export type Call = <Path extends Procedure>(
  path: Path,
  input: At<RouterInputs, Path>,
) => Promise<At<RouterOutputs, Path>>;

/** With connections of its own. It shares the cores with the server, and fetch would take several times as much. */
export function caller(url: string, token: string): Call {
  const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json' };
  const options = { method: 'POST', headers, agent: new Agent({ keepAlive: true, timeout: 60_000 }) };
  return async (path, input) => {
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      request(`${url}/api/trpc/${path}`, options, resolve).on('error', reject).end(JSON.stringify(input));
    });
    const body = await text(response);
    if (response.statusCode !== 200) throw new Error(`${path} was answered with ${response.statusCode}: ${body}`);
    return JSON.parse(body).result.data;
  };
}

/** Hands on the data of each message, as text. */
export async function subscribe(
  { url, token }: TestServer,
  path: Procedure,
  onData: (data: string) => void,
): Promise<Disposable> {
  const outgoing = get(`${url}/api/trpc/${path}`, { headers: { authorization: `Bearer ${token}` } });
  const [response] = (await once(outgoing, 'response')) as [IncomingMessage];
  if (response.statusCode !== 200) throw new Error(`${path} was answered with ${response.statusCode}.`);
  const lines = createInterface(response).on('line', (line) => line.startsWith('data:') && onData(line));
  return {
    [Symbol.dispose]() {
      lines.close();
      response.destroy();
    },
  };
}

export const TRIVIAL = { name: 'trivial', command: ['true'], time: '1m' };

export const submitOne = async (call: Call): Promise<string> => (await call('jobs.submit', { job: TRIVIAL })).id;

/** One in ten submits. The others read, as open pages and scripts that poll do. */
export async function mixedClient(call: Call): Promise<(turn: number) => Promise<unknown>> {
  let id = await submitOne(call);
  const requests = [
    async () => (id = await submitOne(call)),
    () => call('jobs.status', { id }),
    () => call('jobs.list', {}),
    () => call('jobs.counts', { mine: true }),
    () => call('jobs.get', { id }),
    () => call('resources.list', undefined),
    () => call('jobs.status', { id }),
    () => call('jobs.list', { mine: true, states: ['queued', 'running'], limit: 10 }),
    () => call('jobs.why', { id }),
    () => call('events.list', { id }),
  ];
  return async (turn) => requests[turn % requests.length]?.();
}

/**
 * Sends on a fixed timetable, the clients taking turns. Returns each answer's milliseconds from when its request was due,
 * so that a server which falls behind is charged for the wait.
 */
export async function paced(
  clients: ((turn: number) => Promise<unknown>)[],
  perSecond: number,
  seconds: number,
): Promise<number[]> {
  const start = performance.now();
  const times: number[] = [];
  await Promise.all(
    clients.map(async (client, place) => {
      for (let turn = 0; turn * clients.length + place < perSecond * seconds; turn++) {
        const due = start + ((turn * clients.length + place) * 1000) / perSecond;
        await sleep(Math.max(0, due - performance.now()));
        await client(turn + place);
        times.push(performance.now() - due);
      }
    }),
  );
  return times;
}
