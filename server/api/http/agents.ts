// All that an agent's credential reaches: its own attempts, their inputs, and room for their results.

import { createHmac } from 'node:crypto';
import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { TRPCError } from '@trpc/server';
import { z } from 'zod';
import { AGENT_PATH, joining, statement, type Uploaded } from '../../model/agent';
import { invalid } from '../../model/errors';
import { validate } from '../../model/fields';
import { LIMITS } from '../../model/limits';
import { formatSize, KiB, MiB } from '../../model/units';
import { agentWith, joinAgent } from '../../store/agents';
import { bearerToken } from '../auth/authenticate';
import { hashOf } from '../auth/secrets';
import { forbidden, notFound } from '../errors';
import * as inputs from '../inputs';
import type { Services } from '../services';
import { wake } from '../wake';
import { tarOf } from './downloads';
import { download, limitedBody } from './streams';
import { saveBody } from './uploads';

const LARGEST_STATEMENT_BYTES = 64 * MiB;

interface AgentCall extends Services {
  request: Request;
  login: number;
}

export const AGENT_ROUTES: Map<string, (call: AgentCall) => Promise<Response>> = new Map([
  [`${AGENT_PATH}/sync`, sync],
  [`${AGENT_PATH}/inputs`, sendInputs],
  [`${AGENT_PATH}/files`, receiveFile],
]);

const unauthorised = (message: string): TRPCError => new TRPCError({ code: 'UNAUTHORIZED', message });

export async function callAsAgent(services: Services, request: Request, path: string): Promise<Response> {
  const hash = hashOf(bearerToken(request.headers) ?? '');
  if (request.method === 'POST' && path === `${AGENT_PATH}/join`) return join(services, request, hash);
  const route = AGENT_ROUTES.get(path);
  if (!route || request.method !== 'POST') throw notFound(`There is no route ${request.method} ${path}.`);
  const login = await agentWith(services.db, hash);
  if (login === undefined) throw unauthorised('The server does not know this machine. It may have been removed.');
  services.rates.take('agentCalls', `${login} ${path}`);
  return route({ ...services, request, login });
}

async function bodyOf<Value>(request: Request, schema: z.ZodType<Value>, limit: number): Promise<Value> {
  const body = await text(limitedBody(request, limit, `The request is larger than ${formatSize(limit)}.`));
  try {
    return validate(schema, JSON.parse(body));
  } catch (error) {
    throw error instanceof SyntaxError ? invalid('', 'the request is not JSON') : error;
  }
}

async function join({ db, engine }: Services, request: Request, tokenHash: string): Promise<Response> {
  const joined = await joinAgent(db, tokenHash, await bodyOf(request, joining, KiB));
  if (!joined) throw unauthorised('The join token is unknown, used or expired. Make a new one.');
  await wake(engine);
  return Response.json(joined);
}

function receiptFor({ adminToken, login }: AgentCall, { hash, size }: Omit<Uploaded, 'receipt'>): string {
  return createHmac('sha256', adminToken).update(`${login} ${hash} ${size}`).digest('hex');
}

async function sync(call: AgentCall): Promise<Response> {
  const { engine, request, login } = call;
  const said = await bodyOf(request, statement, LARGEST_STATEMENT_BYTES);
  const results = said.reports.flatMap(({ logs, outputs }) => [...Object.values(logs), ...outputs]);
  for (const file of [...results, ...[...said.held, ...said.reports].flatMap(({ checkpoint }) => checkpoint ?? [])]) {
    if ('receipt' in file && file.receipt !== receiptFor(call, file)) {
      throw forbidden('A report names a file that this machine did not send.');
    }
  }
  const orders = await engine.syncAgent({ login, statement: said });
  if (said.leaving === 'forGood') await wake(engine);
  return Response.json(orders);
}

const wanted = z.object({ attempt: z.string().max(64), hashes: z.array(inputs.hash).max(10 * LIMITS.inputFiles) });

/** A tar archive, in which each file is named by its hash. */
async function sendInputs({ engine, files, request, login }: AgentCall): Promise<Response> {
  const { attempt, hashes } = await bodyOf(request, wanted, 8 * MiB);
  const own = new Map((await engine.agentInputs({ login, attempt }))?.map((input) => [input.hash, input]));
  const entries = hashes.map((hash) => {
    const input = own.get(hash);
    if (!input) throw forbidden('That is not an input of an attempt at this machine.');
    return { path: hash, hash, size: input.size, executable: false };
  });
  return download('inputs.tar', tarOf(files, Readable.from(entries)));
}

async function receiveFile(call: AgentCall): Promise<Response> {
  const { engine, files, request, login } = call;
  if (!(await engine.agentIsWorking({ login }))) throw forbidden('This machine has no attempt to send results for.');
  const file = await saveBody(files, request, Number(new URL(request.url).searchParams.get('size')) || 0);
  return Response.json({ ...file, receipt: receiptFor(call, file) } satisfies Uploaded);
}
