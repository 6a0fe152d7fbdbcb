import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { ended, logOf } from '../support/jobs';
import { scratch, startServer, type TestServer } from '../support/server';
import { statesOf, submitWorkflow } from '../support/workflows';
import { json } from './support';

let server: TestServer;
beforeAll(async () => {
  server = await startServer();
});

test('the flags of the submission still hold for a corrected file', async () => {
  const text = (last: string) => `tasks:\n  a: {script: echo $X}\n  b: {script: ${last}, after: a}\n`;
  const file = join(scratch({ 'w.yaml': text('exit 1') }), 'w.yaml');
  const { id } = await json(server, 'submit', file, '--env', 'X=kept', '--name', 'flagged', '--time', '1m');
  await ended(server, id);
  writeFileSync(file, text('echo $X'));
  const { stderr } = await server.cli(['retry', id, '--file', file, '--time', '2m']);
  expect(stderr).toBe('As at the submission, these override the file: --env, --name.\n');
  expect(await ended(server, id)).toMatchObject({ name: 'flagged' });
  expect(await statesOf(server, id)).toEqual({ a: 'succeeded 1', b: 'succeeded 2' });
  expect(await logOf(server, `${id}.b`)).toBe('kept\n');
  expect((await server.api.workflows.source.query({ id })).file.tasks.b).toMatchObject({ time: '2m' });
});

test("a correction takes the workflow's name and `after`, but cannot wait for itself", async () => {
  const failed = await submitWorkflow(server, { tasks: { a: { script: 'false' } } });
  const tasks = { a: { script: 'true' } };
  const id = await submitWorkflow(server, { after: [failed], tasks });
  expect(await ended(server, id)).toMatchObject({ state: 'cancelled' });
  const { correct } = server.api.workflows;
  await expect(correct.mutate({ id, workflow: { after: [`${id}.a`], tasks } })).rejects.toThrow(/submitted before/);
  await correct.mutate({ id, workflow: { name: 'free', tasks } });
  expect(await ended(server, id)).toMatchObject({ state: 'succeeded', name: 'free' });
});

test('the stored file is accepted back unchanged, with its inputs in any order', async () => {
  const filler = (name: string) => `${name}: {script: "mkdir r; cp x r/${name}", inputs: [x, y], outputs: r/}`;
  const text = `tasks:\n  ${filler('a')}\n  ${filler('b')}\n  c: {script: "cat r/*", after: [a, b]}\n`;
  const { id } = await json(server, 'submit', join(scratch({ 'w.yaml': text, x: 'x', y: 'y' }), 'w.yaml'), '--wait');
  const { file, inputs } = await server.api.workflows.source.query({ id });
  const source = { workflow: file, inputs: [{ tasks: ['a', 'b'], files: inputs.toReversed() }] };
  expect(await server.api.workflows.correct.mutate({ id, ...source })).toMatchObject({ count: 0 });
});
