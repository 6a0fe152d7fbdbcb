import { randomBytes } from 'node:crypto';
import { afterAll, expect, it } from 'vitest';
import { MiB } from '../../server/model/units';
import { startServer } from '../support/server';
import { jobFileOf } from './support';

const server = await startServer();
afterAll(() => server.stop());

it('gives each of many inputs its own content', async () => {
  const names = Array.from({ length: 70 }, (_, at) => `data/${at + 10}`);
  const files = { ...Object.fromEntries(names.map((name) => [name, `${name}\n`])), 'data/30a': '' };
  const job = { script: 'cat data/??*; wc -c <large', inputs: ['data', 'large'] };
  const { status, stderr } = await server.cli([
    'submit',
    jobFileOf(job, { ...files, large: randomBytes(5 * MiB) }),
    '--wait',
  ]);
  expect(status, stderr).toBe(0);
  expect((await server.cli(['logs', '1'])).stdout).toBe([...names, 5 * MiB, ''].join('\n'));
});

it('names an input that changes while it is sent', async () => {
  const changing = '/proc/sys/kernel/random/uuid';
  const { status, stderr } = await server.cli(['submit', jobFileOf({ script: 'true', inputs: [changing] })]);
  expect([status, stderr]).toEqual([1, `${changing} changed while it was being sent.\n`]);
});
