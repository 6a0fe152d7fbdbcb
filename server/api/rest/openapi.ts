// The OpenAPI document. Limits and defaults come from the procedures' schemas, and the rest from their types.
import { version } from '../../../package.json';
import { FIELD_TEXTS, JOB_TEXTS, SUMMARIES } from './descriptions';
import { FILE_ROUTES, type FileRoute } from './files';
import { hasBody, type ProcedureRoute, pathFields, REST_PATH, type Route, type Schema, typesOf } from './routes';

/** As scripts/api/types.mjs reads them. */
export interface Types {
  procedures: Record<string, { description?: string; input?: Schema; output?: Schema }>;
  schemas: Record<string, Schema>;
}

const FAILURES = {
  400: 'Bad input. Nothing was stored.',
  401: 'No valid token or session.',
  403: 'Not allowed for this user or token.',
  404: 'No such thing.',
  409: 'Its present state forbids the change, or the idempotency key was used for other work.',
  413: 'The body is too large.',
  429: 'Too many calls.',
  502: 'The resource did not answer.',
  503: 'The engine is starting. Try again.',
};

const TEXT: Schema = { type: 'string' };
const FAILURE: Schema = {
  type: 'object',
  required: ['message'],
  properties: {
    message: TEXT,
    problems: {
      description: 'For bad input: what is wrong with each field.',
      type: 'array',
      items: { type: 'object', required: ['path', 'message'], properties: { path: TEXT, message: TEXT } },
    },
  },
};
const STORED: Schema = {
  type: 'object',
  required: ['hash', 'size'],
  properties: { hash: TEXT, size: { type: 'integer' } },
};
const BINARY: Schema = { type: 'string', format: 'binary' };

const json = (schema: Schema): object => ({ 'application/json': { schema } });

export function openApiDocument(routes: ProcedureRoute[], types: Types): object {
  const paths: Record<string, Record<string, object>> = {};
  for (const route of [...routes, ...FILE_ROUTES].sort((a, b) => a.path.localeCompare(b.path, 'en'))) {
    const operation = 'target' in route ? fileOperation(route) : procedureOperation(route, types);
    const method = route.method.toLowerCase();
    if (paths[route.path]?.[method]) throw new Error(`${route.name} takes another's ${route.method} ${route.path}`);
    paths[route.path] = { ...paths[route.path], [method]: { tags: [route.path.split('/')[1]], ...operation } };
  }
  const responses = Object.entries(FAILURES).map(([status, description]) => [
    status,
    { description, content: json({ $ref: '#/components/schemas/Failure' }) },
  ]);
  return {
    openapi: '3.1.0',
    info: { title: 'gridbroker', version, description: 'Times are epoch milliseconds, and sizes are bytes.' },
    servers: [{ url: REST_PATH }],
    security: [{ token: [] }],
    paths,
    components: {
      securitySchemes: { token: { type: 'http', scheme: 'bearer', description: 'From `gridbroker token create`.' } },
      responses: Object.fromEntries(responses),
      schemas: { ...types.schemas, Failure: FAILURE },
    },
  };
}

function procedureOperation(route: ProcedureRoute, types: Types): object {
  const { name, status, required, isForOne } = route;
  const { description, input, output } = types.procedures[name] ?? {};
  const fields = Object.entries(route.fields)
    .filter(([field]) => !pathFields(route).includes(field) && !(isForOne && field === 'ids'))
    .map(([field, checked]): [string, Schema] => [
      field,
      described(field, checked, input?.properties?.[field] as Schema),
    ]);
  const inBody = hasBody(route) ? fields : [];
  const needed = inBody.map(([field]) => field).filter((field) => required.includes(field));
  const body: Schema = { type: 'object', properties: Object.fromEntries(inBody), required: needed };
  return {
    operationId: isForOne ? `${name}One` : name,
    summary: SUMMARIES[name] ?? description ?? name,
    description: SUMMARIES[name] && description,
    parameters: [
      ...pathParameters(route),
      ...(hasBody(route) ? [] : fields.map((field) => parameter('query', ...field, required.includes(field[0])))),
      ...(route.fields.idempotencyKey
        ? [parameter('header', 'Idempotency-Key', described('idempotencyKey', TEXT))]
        : []),
    ],
    requestBody: inBody.length ? { required: needed.length > 0, content: json(body) } : undefined,
    responses: {
      ...(output
        ? { [status]: { description: status === 201 ? 'Stored.' : 'Done.', content: json(output) } }
        : { 204: { description: 'Done.' } }),
      ...failures(route),
    },
  };
}

function fileOperation(route: FileRoute): object {
  const { name, summary, query = {}, gives } = route;
  return {
    operationId: name,
    summary,
    parameters: [...pathParameters(route), ...Object.entries(query).map((field) => parameter('query', ...field))],
    requestBody: hasBody(route)
      ? { required: true, content: { 'application/octet-stream': { schema: BINARY } } }
      : undefined,
    responses: {
      200: { description: 'Done.', content: { [gives]: { schema: hasBody(route) ? STORED : BINARY } } },
      ...failures(route),
    },
  };
}

/** A document has no schema of its own, so its type stands in. */
function described(field: string, checked: Schema, typed: Schema = {}): Schema {
  const description = [FIELD_TEXTS[field], typed.description].filter(Boolean).join(' ') || undefined;
  if (typesOf(checked).length) return { ...checked, description };
  const keys = Object.entries(field === 'job' ? (typed.properties ?? {}) : {});
  const properties = Object.fromEntries(
    keys.map(([key, one]) => [key, { description: JOB_TEXTS[key], ...(one as Schema) }]),
  );
  return { ...typed, ...(keys.length > 0 && { properties }), description };
}

function parameter(place: string, name: string, { description, ...schema }: Schema, required = false): object {
  return { name, in: place, required, description, schema };
}

function pathParameters(route: Route): object[] {
  return pathFields(route).map((name) => parameter('path', name, described(name, TEXT), true));
}

function failures({ method }: Route): object {
  const statuses = Object.keys(FAILURES).filter((status) => method !== 'GET' || !['409', '413'].includes(status));
  return Object.fromEntries(statuses.map((status) => [status, { $ref: `#/components/responses/${status}` }]));
}
