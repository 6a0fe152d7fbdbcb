// The GA4GH Task Execution Service. Clients of version 1.0 call it under /v1.

import { version } from '../../../package.json';
import { invalid } from '../../model/errors';
import { BACKEND_PARAMETERS } from '../../translators/tes/job';
import { STORAGE } from '../../translators/tes/places';
import { jsonBody } from '../http/bodies';
import { answer } from '../http/handler';
import { matcher } from '../http/matching';
import { idempotencyKey } from '../rest/input';
import type { Services } from '../services';
import { tesRouter } from './procedures';
import { inVersion1, type TaskView } from './views';

const PREFIX = /^(\/ga4gh\/tes)?\/v1/;
const NAME = 'gridbroker';
const DESCRIPTION = 'Runs tasks with Apptainer, on whichever resource will finish them first.';

interface Call {
  tasks: ReturnType<typeof tesRouter.createCaller>;
  request: Request;
  id: string;
  /** Without the parameters that are empty. */
  query: Record<string, string>;
  /** As this version of the standard shows a task. */
  shown(task: TaskView): TaskView;
  origins: URL[];
}

export const TES_ROUTES: { method: string; path: string; reply(call: Call): Promise<object> | object }[] = [
  { method: 'GET', path: '/service-info', reply: serviceInfo },
  { method: 'GET', path: '/tasks/service-info', reply: () => ({ name: NAME, doc: DESCRIPTION, storage: STORAGE }) },
  {
    method: 'POST',
    path: '/tasks',
    reply: async ({ tasks, request }) =>
      tasks.create({ task: await jsonBody(request, 'tes'), idempotencyKey: idempotencyKey(request.headers) }),
  },
  {
    method: 'GET',
    path: '/tasks',
    async reply({ tasks, request, query, shown }) {
      const page = await tasks.list({ ...query, tags: tagsIn(new URL(request.url).searchParams) });
      return { ...page, tasks: page.tasks.map(shown) };
    },
  },
  {
    method: 'GET',
    path: '/tasks/{id}',
    reply: async ({ tasks, id, query, shown }) => shown(await tasks.get({ ...query, id })),
  },
  {
    method: 'POST',
    path: '/tasks/{id}:cancel',
    async reply({ tasks, id }) {
      await tasks.get({ id });
      await tasks.cancel({ ids: [id] });
      return {};
    },
  },
];

const match = matcher(TES_ROUTES, 'TES has /service-info and /tasks.');

export function handleTes(services: Services, request: Request): Promise<Response> {
  return answer(services, request, async () => {
    const { pathname, searchParams } = new URL(request.url);
    const { route, fields } = match(request.method, pathname.replace(PREFIX, ''));
    const context = { ...services, headers: withBearer(request.headers), responseHeaders: new Headers() };
    const reply = await route.reply({
      tasks: tesRouter.createCaller(context),
      request,
      id: fields.id ?? '',
      query: Object.fromEntries([...searchParams].filter(([, value]) => value)),
      shown: pathname.startsWith('/v1/') ? inVersion1 : (task) => task,
      origins: services.origins,
    });
    return Response.json(reply);
  });
}

/** Some clients can only give a name and a password. The password is then the token. */
function withBearer(headers: Headers): Headers {
  const [, encoded] = /^Basic\s+(.*)$/i.exec(headers.get('authorization') ?? '') ?? [];
  if (encoded === undefined) return headers;
  const [, token = ''] = /:([\w-]+)$/.exec(Buffer.from(encoded, 'base64').toString()) ?? [];
  return new Headers({ authorization: `Bearer ${token}` });
}

function tagsIn(query: URLSearchParams): [string, string][] {
  const [keys, values] = [query.getAll('tag_key'), query.getAll('tag_value')];
  if (values.length > keys.length) throw invalid('tag_value', 'has no tag_key');
  return keys.map((key, at) => [key, values[at] ?? '']);
}

function serviceInfo({ request, origins }: Call): object {
  const address = origins[0] ?? new URL(`http://${request.headers.get('host')}`);
  return {
    id: [...address.hostname.split('.').reverse(), NAME].join('.'),
    name: NAME,
    description: DESCRIPTION,
    type: { group: 'org.ga4gh', artifact: 'tes', version: '1.1.0' },
    organization: { name: address.hostname, url: address.origin },
    version,
    storage: STORAGE,
    tesResources_backend_parameters: BACKEND_PARAMETERS,
  };
}
