import { afterAll, beforeAll, expect, test } from 'vitest';
import { setJob } from '../store/fixtures';
import { handleTes } from './tes/handler';
import { type TestApi, testApi } from './testing';

let server: TestApi;
const tokens: Record<string, string> = {};
beforeAll(async () => {
  server = await testApi();
  const [ada, bob] = [await server.addUser('Ada'), await server.addUser('Bob')];
  tokens.ada = (await ada.api.tokens.create.mutate({ name: 'tes', scope: 'submit' })).token;
  tokens.reader = (await ada.api.tokens.create.mutate({ name: 'tes', scope: 'read' })).token;
  tokens.bob = (await bob.api.tokens.create.mutate({ name: 'tes' })).token;
});
afterAll(() => server.close());

async function call(path: string, body?: object, authorization = `Bearer ${tokens.ada}`, prefix = '/ga4gh/tes/v1') {
  const init = { method: body ? 'POST' : 'GET', headers: { host: 'localhost', authorization } };
  const request = new Request(`http://localhost${prefix}${path}`, { ...init, body: JSON.stringify(body) });
  const response = await handleTes(server, request);
  return { status: response.status, body: await response.json() };
}

const executors = [{ image: 'debian:12', command: ['true'] }];
const create = async (task: object): Promise<string> => (await call('/tasks', { executors, ...task })).body.id;

test('a task becomes a job, and each view shows its part of it', async () => {
  const script = { url: '/shared/script', path: '/work/script', type: 'FILE', content: null, streamable: false };
  const id = await create({
    state: 'UNKNOWN',
    description: null,
    inputs: [script, script, { content: 'héllo', url: 's3://ignored', path: '/in' }, { content: '', path: '/empty' }],
    resources: { cpu_cores: 2, ram_gb: 1.5, disk_gb: 2, backend_parameters: { TIME: '5m', VmSize: 'large' } },
  });
  expect((await server.admin.api.jobs.get.query({ id })).definition?.spec).toMatchObject({
    cpus: 2,
    memoryBytes: 1.5 * 2 ** 30,
    diskBytes: 2 * 2 ** 30,
    timeSeconds: 300,
    scriptNeeds: [
      { kind: 'image', name: 'docker://debian:12' },
      { kind: 'path', name: '/shared/script' },
    ],
  });
  expect((await call(`/tasks/${id}`)).body).toEqual({ id, state: 'QUEUED' });
  const basic = JSON.stringify((await call(`/tasks/${id}?view=BASIC`)).body);
  expect(basic).toContain('"backend_parameters":{"time":"5m"}');
  expect(basic).not.toMatch(/content|system_logs/);
  expect((await call(`/tasks/${id}?view=FULL`)).body).toMatchObject({
    inputs: [{ path: '/work/script' }, { content: 'héllo' }, { content: '' }],
    logs: [{ system_logs: ['The backend parameter "VmSize" is not supported.'] }],
  });
  const older = await call(`/tasks/${id}?view=FULL`, undefined, undefined, '/v1');
  expect(JSON.stringify(older.body)).toMatch(/^(?!.*(streamable|backend_parameters)).*cpu_cores/);
});

test('the list is filtered and paged', async () => {
  const ids = [];
  for (const tags of [{ run: 'a' }, { run: 'b', step: '' }, { run: 'a', step: '1' }]) {
    ids.unshift(await create({ name: `list-${ids.length}`, tags }));
  }
  await setJob(server.db, ids[1], { state: 'succeeded' });
  const listed = async (query: string) => (await call(`/tasks?name_prefix=list-&${query}`)).body;
  const idsOf = async (query: string) => (await listed(query)).tasks.map(({ id }) => id);
  expect(await idsOf('page_token=')).toEqual(ids);
  expect(await idsOf('tag_key=run&tag_value=a')).toEqual([ids[0], ids[2]]);
  expect(await idsOf('tag_key=run&tag_value=a&tag_key=step')).toEqual([ids[0]]);
  expect(await idsOf('tag_key=toString')).toEqual([]);
  expect(await idsOf('state=COMPLETE')).toEqual([ids[1]]);
  const { next_page_token } = await listed('page_size=2');
  expect(await listed(`page_size=1&page_token=${next_page_token}`)).toEqual({
    tasks: [{ id: ids[2], state: 'QUEUED' }],
  });
  expect((await call('/tasks?page_size=2048')).status).toBe(400);
});

test("a task is its owner's alone", async () => {
  const id = await create({});
  const statuses = async (authorization: string) => [
    (await call('/service-info', undefined, authorization)).status,
    (await call('/tasks', { executors }, authorization)).status,
    (await call(`/tasks/${id}`, undefined, authorization)).status,
    (await call(`/tasks/${id}:cancel`, {}, authorization)).status,
  ];
  expect((await call('/tasks', undefined, `Bearer ${tokens.bob}`)).body).toEqual({ tasks: [] });
  expect(await statuses('')).toEqual([200, 401, 401, 401]);
  expect(await statuses(`Basic ${btoa('None:None')}`)).toEqual([200, 401, 401, 401]);
  expect(await statuses(`Bearer ${tokens.bob}`)).toEqual([200, 200, 403, 403]);
  expect(await statuses(`Bearer ${tokens.reader}`)).toEqual([200, 403, 200, 403]);
  expect(await statuses(`Basic ${btoa(`ada:${tokens.ada}`)}`)).toEqual([200, 200, 200, 200]);
  const job = await server.admin.api.jobs.submit.mutate({ job: { script: 'true' } });
  for (const other of [job.id, 'task-1']) expect((await call(`/tasks/${other}:cancel`, {})).status).toBe(404);
});

test.for([
  ['executors', { executors: [] }],
  ['executors.0.image', { executors: [{ command: ['true'] }] }],
  ['executors.0.image', { executors: [{ image: '--fakeroot', command: ['true'] }] }],
  ['executors.0.stdout', { executors: [{ ...executors[0], stdout: 'relative' }] }],
  ['inputs.0', { inputs: [{ path: '/in' }] }],
  ['inputs.0.path', { inputs: [{ content: 'x', path: '/a/../../in' }] }],
  ['inputs.0.url', { inputs: [{ url: 's3://bucket/key', path: '/in' }] }],
  ['inputs.0.url', { inputs: [{ url: 'file://elsewhere/in', path: '/in' }] }],
  ['inputs.1.path', { inputs: ['a', 'b'].map((content) => ({ content, path: '/in' })) }],
  ['outputs.0.path', { outputs: [{ url: '/out', path: '/out' }] }],
  ['outputs.0.path_prefix', { outputs: [{ url: '/out', path: '/out/*.txt' }] }],
  ['resources.cpuCores', { resources: { cpuCores: 1 } }],
  ['resources.backend_parameters.time', { resources: { backend_parameters: { time: '5' } } }],
  ['resources.backend_parameters.x', { resources: { backend_parameters: { x: '' }, backend_parameters_strict: true } }],
])('a fault in %s is named', async ([path, task]) => {
  expect(await call('/tasks', { executors, ...task })).toMatchObject({ status: 400, body: { problems: [{ path }] } });
});
