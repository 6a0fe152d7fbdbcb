import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { startAgent, stopAgents } from '../support/agent';
import { ended, logOf, outputsOf } from '../support/jobs';
import { scratch, startServer, type TestServer } from '../support/server';
import { decisionsOf, statesOf, submitWorkflow } from '../support/workflows';
import { gate, json, reaches } from './support';

let server: TestServer;
beforeAll(async () => {
  server = await startServer();
});

const run = async (workflow: Parameters<typeof submitWorkflow>[1]) =>
  ended(server, await submitWorkflow(server, workflow));

describe('from the command line', () => {
  test('a workflow passes files along, and every command works on the whole and on a task', async () => {
    const cwd = scratch({
      'seed.txt': 'seed\n',
      'mosaic.yaml': `name: mosaic
defaults: {env: {MARK: m}}
tasks:
  add: {script: "cat part-* */own.txt | tee sum.txt", after: [split], outputs: [sum.txt]}
  project: {script: "tr a-z A-Z <seed.txt >a.txt", inputs: [seed.txt], outputs: [a.txt]}
  split:
    array: 1-2
    after: project
    script: echo "$(cat a.txt) $GRIDBROKER_INDEX" >part-$GRIDBROKER_INDEX; echo $MARK$EXTRA >own.txt
    outputs: ["part-*", own.txt]
`,
    });
    const whole = await json(server, 'submit', join(cwd, 'mosaic.yaml'), '--wait', '--env', 'EXTRA=x');
    const { id } = whole;
    expect(whole).toMatchObject({ state: 'succeeded', exitCode: 0, resource: 'local', name: 'mosaic', jobCount: 4 });
    const sum = 'SEED 1\nSEED 2\nmx\nmx\n';
    expect((await server.cli(['logs', `${id}.add`])).stdout).toBe(sum);
    const split = await json(server, 'status', `${id}.split`);
    expect(split).toMatchObject({ state: 'succeeded', jobCount: 2 });
    expect(new Date(split.startedAt).getTime()).toBeGreaterThan(new Date(whole.submittedAt).getTime());
    expect(await json(server, 'list', `${id}.split`)).toMatchObject([{ id: `${id}.split.1` }, { id: `${id}.split.2` }]);
    await json(server, 'fetch', id, join(cwd, 'all'));
    expect(readFileSync(join(cwd, 'all/add/sum.txt'), 'utf8')).toBe(sum);
    expect(readdirSync(join(cwd, 'all/split/2')).sort()).toEqual(['own.txt', 'part-2']);
    expect(await outputsOf(server, `${id}.add`)).toEqual({ 'sum.txt': sum });
  });

  test('a cycle is refused with its tasks and its line', async () => {
    const cwd = scratch({ 'w.yaml': 'tasks:\n  a: {script: x, after: b}\n  b: {script: x, after: a}\n' });
    const { status, stderr } = await server.cli(['submit', 'w.yaml'], { cwd });
    expect([status, stderr]).toEqual([2, expect.stringMatching(/w.yaml:2: .*cycle: a after b after a/)]);
  });

  test('a retry with a corrected file reruns what failed, what changed and what follows', async () => {
    const text = (word: string, middle: string) => `tasks:
  first: {script: "echo ${word} >a", outputs: [a]}
  aside: {script: "true"}
  middle: {script: "${middle}", after: first, outputs: [b]}
  last: {script: "cat b", after: [middle, aside]}
`;
    const file = join(scratch({ 'w.yaml': text('one', 'exit 3') }), 'w.yaml');
    const failed = await server.cli(['submit', file, '--wait', '--json']);
    const { id, ...row } = JSON.parse(failed.stdout);
    expect([failed.status, row.state, row.exitCode]).toEqual([1, 'failed', 3]);

    const retry = async (content: string) => {
      writeFileSync(file, content);
      await json(server, 'retry', id, '--file', file);
      await ended(server, id);
      return statesOf(server, id);
    };
    expect(await retry(text('one', 'cp a b'))).toEqual({
      ...{ first: 'succeeded 1', aside: 'succeeded 1', middle: 'succeeded 2', last: 'succeeded 1' },
    });
    expect(await logOf(server, `${id}.last`)).toBe('one\n');
    expect(await retry(text('two', 'cp a b'))).toMatchObject({ first: 'succeeded 2', aside: 'succeeded 1' });
    expect(await logOf(server, `${id}.last`)).toBe('two\n');
  });
});

describe('after a failure', () => {
  test('other branches go on, and retrying the task brings back its followers', async () => {
    const { isOpen, open } = gate();
    const { id } = await run({
      tasks: {
        bad: { script: isOpen, retries: 1 },
        next: { script: 'true', after: 'bad' },
        last: { script: 'true', after: 'next' },
        other: { script: 'true' },
      },
    });
    const others = { next: 'cancelled 0', last: 'cancelled 0', other: 'succeeded 1' };
    expect(await statesOf(server, id)).toEqual({ bad: 'failed 2', ...others });
    open();
    await server.api.jobs.retry.mutate({ ids: [`${id}.bad`] });
    await ended(server, id);
    expect(await statesOf(server, id)).toMatchObject({ bad: 'succeeded 3', last: 'succeeded 1', other: 'succeeded 1' });
  });

  test('onFailure: stop starts nothing more', async () => {
    const { id } = await run({
      onFailure: 'stop',
      maxRunning: 1,
      algorithm: 'longest-first',
      tasks: { other: { script: 'true', estimate: '1s' }, bad: { script: 'false', estimate: '1h' } },
    });
    expect(await statesOf(server, id)).toEqual({ bad: 'failed 1', other: 'cancelled 0' });
  });

  test('two predecessors that wrote one path fail their successor', async () => {
    const writer = { script: 'echo >same.txt', outputs: ['*.txt'] };
    const { id, reason } = await run({ tasks: { a: writer, b: writer, c: { script: 'true', after: ['a', 'b'] } } });
    expect(reason).toBe(`Task c: Both job ${id}.a and job ${id}.b supply "same.txt".`);
  });
});

test('a workflow waits for another job, says why, and can be cancelled in part', async () => {
  const { wait, open } = gate();
  const before = await submitWorkflow(server, { tasks: { only: { script: wait } } });
  const id = await submitWorkflow(server, {
    after: [`${before}.only`],
    tasks: { a: { script: 'true' }, b: { script: 'true', after: 'a' }, c: { script: 'true', after: 'b' } },
  });
  expect((await server.api.jobs.why.query({ id })).summary).toContain(`It waits for ${before}.only`);
  expect((await server.api.jobs.why.query({ id: `${id}.b` })).summary).toBe('It waits for a to succeed.');
  await server.api.jobs.cancel.mutate({ ids: [`${id}.b`] });
  open();
  await ended(server, id);
  expect(await statesOf(server, id)).toEqual({ a: 'succeeded 1', b: 'cancelled 0', c: 'cancelled 0' });
});

test('run times come from earlier runs, and a workflow known to be short is not monitored', async () => {
  const workflow = { tasks: { only: { script: 'true learned' } } };
  expect(await decisionsOf(server, (await run(workflow)).id)).toMatch(/in about 1m\.$/);
  expect(await decisionsOf(server, (await run(workflow)).id)).toMatch(/not monitored/);
});

test('a large workflow is planned in a thread of its own, and a deep one is cancelled whole', async () => {
  const tasks = Array.from({ length: 2000 }, (_, at) => [
    `t${at}`,
    { script: 'false', after: at ? [`t${at - 1}`] : [] },
  ]);
  const { id, counts } = await run({ tasks: Object.fromEntries(tasks) });
  expect(counts).toEqual({ failed: 1, cancelled: 1999 });
  expect(await decisionsOf(server, id)).toContain('Planned by best: 2,000 tasks');
});

test('outputs reach a successor after the server was killed', async () => {
  const { wait, open } = gate();
  const id = await submitWorkflow(server, {
    tasks: {
      a: { script: 'echo kept >a', outputs: ['a'] },
      b: { script: wait, after: 'a' },
      c: { script: 'cat a', after: ['a', 'b'] },
    },
  });
  await reaches(server, `${id}.b`, 'running');
  await server.kill();
  server = await startServer({ data: server.data });
  open();
  await ended(server, id);
  expect(await statesOf(server, id)).toEqual({ a: 'succeeded 1', b: 'succeeded 1', c: 'succeeded 1' });
  expect(await logOf(server, `${id}.c`)).toBe('kept\n');
});

test('a machine that joins changes the plan only with reason, and its loss is planned around', async () => {
  const { wait, open } = gate();
  const id = await submitWorkflow(server, {
    tasks: {
      first: { script: wait, resource: 'local' },
      second: { script: 'true', after: 'first', rank: 'Resource == "desk"' },
    },
  });
  await reaches(server, `${id}.first`, 'running');
  const decisions = () => decisionsOf(server, id);
  const spare = await startAgent({ by: server, url: server.url, args: ['--name', 'spare'] });
  onTestFinished(stopAgents);
  await expect.poll(decisions).toMatch(/spare joined\. A new plan gains .*, so the plan is kept\./);
  const desk = await startAgent({ by: server, url: server.url, args: ['--name', 'desk'] });
  await expect.poll(decisions).toMatch(/desk joined\. .*Planned by best/);
  await Promise.all([desk.stop(), spare.stop()]);
  await expect.poll(decisions).toMatch(/desk was lost\. Keeping 0 finished tasks/);
  open();
  expect(await ended(server, id)).toMatchObject({ state: 'succeeded', resource: 'local' });
});
