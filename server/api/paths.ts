// What the server answers without Next, whose routing would cost more than most calls do.
import { handleRequest } from './http/handler';
import { health } from './http/health';
import type { Services } from './services';
import { handleTes } from './tes/handler';

export type Handler = (services: Services, request: Request) => Promise<Response>;

/** Next has the OpenAPI document, and redirects a path with a slash too many. */
export const HANDLERS: [path: RegExp, handler: Handler][] = [
  [/^\/api(?!\/v1\/openapi\.json$)(\/[^/]+)+\/?$/, handleRequest],
  [/^\/metrics$/, handleRequest],
  [/^(\/ga4gh\/tes)?\/v1(\/[^/]+)+\/?$/, handleTes],
  [/^\/healthz$/, (services) => health(services, ['database', 'disk', 'engine'])],
  [/^\/readyz$/, (services) => health(services, ['database', 'disk'])],
];

/** Undefined for what is Next's. */
export function handlerFor(target: string): Handler | undefined {
  const [path = ''] = target.split('?');
  return HANDLERS.find(([pattern]) => pattern.test(path))?.[1];
}
