import { fetchRequestHandler } from '@trpc/server/adapters/fetch';
import { getHTTPStatusCodeFromError } from '@trpc/server/http';
import { TRPC_ERROR_CODES_BY_KEY } from '@trpc/server/rpc';
import { AGENT_PATH } from '../../model/agent';
import { validate } from '../../model/fields';
import { authenticate } from '../auth/authenticate';
import { requireOwnJobs, requireUser } from '../auth/permissions';
import { notFound, problemsIn, publicError } from '../errors';
import * as inputs from '../inputs';
import { callRest } from '../rest/handler';
import { REST_PATH } from '../rest/routes';
import { appRouter } from '../router';
import type { Services } from '../services';
import { accountingCsv } from './accounting';
import { callAsAgent } from './agents';
import { callBody } from './bodies';
import { archive, checkpoint, output } from './downloads';
import { historyFile } from './history';
import { logs } from './logs';
import { WrongMethod } from './matching';
import { metrics, requestCounter } from './metrics';
import { OIDC_PATHS, signInThroughProvider } from './oidc';
import { checkOrigin } from './origins';
import { preview } from './previews';
import type { Call } from './route';
import { upload } from './uploads';

const PROCEDURES = '/api/trpc';
const LARGEST_BATCH = 100;

type Reply = Response | Promise<Response>;

/** For those who are signed in. A route may ask for more. */
export const USER_ROUTES: Map<string, (call: Call) => Reply> = new Map<string, (call: Call) => Reply>([
  ['POST /api/uploads', upload],
  ['GET /api/accounting.csv', accountingCsv],
  ['GET /api/history.swf', historyFile],
  ['GET /metrics', metrics],
]);

/** Under /api/jobs/ID, for the job's owner and admins. */
export const JOB_ROUTES: Map<string, (call: Call, id: string) => Reply> = new Map([
  ['logs/stdout', (call, id) => logs(call, id, 'stdout')],
  ['logs/stderr', (call, id) => logs(call, id, 'stderr')],
  ['output', output],
  ['preview', preview],
  ['archive', archive],
  ['checkpoint', checkpoint],
]);

const SAFETY_HEADERS = {
  // no-transform keeps compression from holding back events and from spending the server's time on downloads.
  'cache-control': 'no-store, no-transform',
  'content-security-policy': "default-src 'none'; sandbox",
  'cross-origin-resource-policy': 'same-origin',
  'x-content-type-options': 'nosniff',
};

/** Answers /metrics and everything under /api. */
export function handleRequest(services: Services, request: Request): Promise<Response> {
  const url = new URL(request.url);
  const isProcedure = url.pathname.startsWith(`${PROCEDURES}/`);
  return answer(services, request, () => (isProcedure ? callProcedure : callPath)(services, request, url), isProcedure);
}

/** Refuses other sites' requests, turns a failure into a reply, and keeps any reply from being shown as a page. */
export async function answer(
  services: Services,
  request: Request,
  respond: () => Promise<Response>,
  isProcedure = false,
): Promise<Response> {
  let response: Response;
  try {
    checkOrigin(request, services.origins);
    response = await respond();
  } catch (error) {
    // A client that has gone away is no fault of ours.
    response = request.signal.aborted ? new Response(null, { status: 499 }) : errorResponse(error, isProcedure);
  }
  for (const [name, value] of Object.entries(SAFETY_HEADERS)) response.headers.set(name, value);
  requestCounter.inc({ status: response.status });
  return response;
}

function callPath(services: Services, request: Request, url: URL): Promise<Response> {
  if (OIDC_PATHS.includes(url.pathname)) return signInThroughProvider(services, request, url);
  const plain = (target: URL): Promise<Response> => callRoute(services, request, target);
  return url.pathname.startsWith(`${REST_PATH}/`) ? callRest(services, request, plain) : plain(url);
}

async function callProcedure(services: Services, request: Request, { pathname }: URL): Promise<Response> {
  const { url, method, headers, signal } = request;
  const body = method === 'POST' ? await callBody(request, pathname.slice(PROCEDURES.length + 1)) : undefined;
  return fetchRequestHandler({
    endpoint: PROCEDURES,
    router: appRouter,
    req: new Request(url, { method, headers, signal, body }),
    allowMethodOverride: true,
    maxBatchSize: LARGEST_BATCH,
    createContext: ({ resHeaders }) => ({ ...services, headers, responseHeaders: resHeaders }),
  });
}

async function callRoute(services: Services, request: Request, { pathname, searchParams }: URL): Promise<Response> {
  if (pathname.startsWith(`${AGENT_PATH}/`)) return callAsAgent(services, request, pathname);
  const viewer = requireUser(await authenticate(services, request.headers));
  const call = { ...services, request, viewer, query: Object.fromEntries(searchParams) };
  const general = USER_ROUTES.get(`${request.method} ${pathname}`);
  if (general) return general(call);

  const [, job, rest = ''] = /^\/api\/jobs\/([^/]+)\/(.+)$/.exec(pathname) ?? [];
  const route = JOB_ROUTES.get(rest);
  if (!route || request.method !== 'GET') throw notFound(`There is no route ${request.method} ${pathname}.`);
  const id = validate(inputs.jobId, job);
  await requireOwnJobs(services.db, viewer, [id]);
  return route(call, id);
}

function errorResponse(thrown: unknown, isProcedure: boolean): Response {
  const error = publicError(thrown);
  const { code, message } = error;
  const status = getHTTPStatusCodeFromError(error);
  const body = isProcedure
    ? { error: { message, code: TRPC_ERROR_CODES_BY_KEY[code], data: { code, httpStatus: status } } }
    : { message, problems: problemsIn(error) };
  return Response.json(body, {
    status,
    headers: thrown instanceof WrongMethod ? { allow: thrown.allowed.join(', ') } : {},
  });
}
