// Answers /api/v1 by calling the procedures and the plain routes, which authorise for themselves.
import { callTRPCProcedure } from '@trpc/server';
import { jsonBody } from '../http/bodies';
import { type Matcher, matcher } from '../http/matching';
import { appRouter } from '../router';
import type { Services } from '../services';
import { FILE_ROUTES, type FileRoute } from './files';
import { inputFor } from './input';
import { hasBody, type ProcedureRoute, procedureRoutes, REST_PATH } from './routes';

let match: Matcher<ProcedureRoute | FileRoute> | undefined;

export async function callRest(
  services: Services,
  request: Request,
  callPlainRoute: (url: URL) => Promise<Response>,
): Promise<Response> {
  match ??= matcher([...procedureRoutes(), ...FILE_ROUTES], `${REST_PATH}/openapi.json lists the routes.`);
  const url = new URL(request.url);
  const { route, fields } = match(request.method, url.pathname.slice(REST_PATH.length));
  if ('target' in route) return callPlainRoute(targetOf(route, fields, url));

  const body = hasBody(route) ? await jsonBody(request, route.name) : {};
  const input = inputFor(route, fields, request, body);
  const headers = new Headers();
  const result: unknown = await callTRPCProcedure({
    router: appRouter,
    path: route.name,
    type: route.type,
    getRawInput: async () => input,
    ctx: { ...services, headers: request.headers, responseHeaders: headers },
    signal: request.signal,
    batchIndex: 0,
  });
  if (result === undefined) return new Response(null, { status: 204, headers });
  return Response.json(result, { status: route.status, headers });
}

function targetOf({ target }: FileRoute, fields: Record<string, string>, url: URL): URL {
  const plain = new URL(url);
  let path = target;
  for (const [name, value] of Object.entries(fields)) {
    if (path.includes(`{${name}}`)) path = path.replace(`{${name}}`, encodeURIComponent(value));
    else plain.searchParams.set(name, value);
  }
  plain.pathname = path;
  return plain;
}
