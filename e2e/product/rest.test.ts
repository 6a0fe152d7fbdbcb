// The REST API as its document describes it, and the client as the package ships it.
import { execFile } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { resolve } from 'node:path';
import { promisify } from 'node:util';
import SwaggerParser from '@apidevtools/swagger-parser';
import { beforeAll, expect, test } from 'vitest';
import { z } from 'zod';
import { scratch, startServer, type TestServer } from '../support/server';

const exec = promisify(execFile);
let server: TestServer;
beforeAll(async () => {
  server = await startServer();
});

test('the document is open and valid, and replies are as it describes them', async () => {
  const text = await (await fetch(`${server.url}/api/v1/openapi.json`)).text();
  await SwaggerParser.validate(JSON.parse(text));
  const { paths, components } = JSON.parse(text.replaceAll('#/components/schemas/', '#/$defs/'));
  const send = (path: string, init: RequestInit = {}) =>
    fetch(`${server.url}/api/v1${path}`, { ...init, headers: { authorization: `Bearer ${server.token}` } });
  async function checked(method: string, template: string, id = '', body?: unknown) {
    const response = await send(template.replace(/\{\w+\}/, id), { method, body: JSON.stringify(body) });
    const { responses, requestBody } = paths[template][method];
    function schemaOf(part) {
      const { content } = part.$ref ? components.responses[response.status] : part;
      return z.fromJSONSchema({ ...content['application/json'].schema, $defs: components.schemas });
    }
    if (body && response.ok) schemaOf(requestBody).parse(body);
    const reply = await response.json();
    schemaOf(responses[response.status]).parse(reply);
    expect(schemaOf(responses[response.status]).safeParse({ rows: 1, id: 1 }).success).toBe(false);
    return reply;
  }

  const file = await (await send('/files', { method: 'POST', body: 'given' })).json();
  const job = { script: 'mkdir d; cp in "d/a b"; echo out; echo err >&2', outputs: ['d'] };
  const { id } = await checked('post', '/jobs', '', { job, inputs: [{ path: 'in', ...file }] });
  await expect.poll(async () => (await checked('get', '/jobs/{id}/wait', id)).state).toBe('succeeded');
  expect((await checked('get', '/jobs/{id}/outputs', id)).rows).toMatchObject([{ path: 'd/a b' }]);
  for (const path of ['/jobs', '/jobs/{id}', '/jobs/{id}/why', '/jobs/{id}/attempts', '/resources', '/events']) {
    expect(await checked('get', path, id)).not.toHaveProperty('message');
  }
  expect((await checked('get', '/resources/{name}', 'local')).name).toBe('local');
  expect((await checked('post', '/jobs', '', { job: {} })).problems).toMatchObject([{ path: 'command' }]);
  const texts = ['logs', 'logs/stderr', 'outputs/d/a%20b'].map(async (path) =>
    (await send(`/jobs/${id}/${path}`)).text(),
  );
  expect(await Promise.all(texts)).toEqual(['out\n', 'err\n', 'given']);
});

const PROGRAM = `
import { ApiError, createClient, type JobRow } from 'gridbroker';

export async function main(url: string, token: string) {
  const grid = createClient({ url, token });
  const inputs = [await grid.upload('in', 'given')];
  const { id } = await grid.jobs.submit({ job: { script: 'cat in | tee out', outputs: ['out'] }, inputs });
  const row: JobRow = await grid.ended(id);
  const names: string[] = (await grid.resources.list()).map(({ name }) => name);
  // @ts-expect-error
  const refusal = await grid.jobs.submit({ job: { scrip: 'true' } }).catch((error) => error instanceof ApiError && error.status);
  // @ts-expect-error
  row.state === 'done';
  return [row.state, await (await grid.log(id)).text(), await (await grid.output(id, 'out')).text(), names, refusal];
}`;

test('the client compiles and runs with nothing but its files from the package', async () => {
  const cwd = scratch({ 'use.mts': PROGRAM });
  const place = `${cwd}/node_modules/gridbroker`;
  mkdirSync(`${place}/dist`, { recursive: true });
  await exec('cp', ['package.json', place]);
  await exec('cp', ['-r', 'dist/client', `${place}/dist`]);
  await exec(resolve('node_modules/.bin/tsc'), ['--strict', '--module', 'nodenext', 'use.mts'], { cwd }).catch(
    ({ stdout }) => expect.fail(stdout),
  );
  const run =
    'import("./use.mjs").then(async (m) => console.log(JSON.stringify(await m.main(...process.argv.slice(1)))))';
  const { stdout } = await exec(process.execPath, ['-e', run, server.url, server.token], { cwd });
  expect(JSON.parse(stdout)).toEqual(['succeeded', 'given', 'given', ['local'], 400]);
});
