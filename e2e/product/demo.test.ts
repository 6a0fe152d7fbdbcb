import { once } from 'node:events';
import { chmodSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { expect, onTestFinished, test } from 'vitest';
import { cli, scratch, spawnCli } from '../support/server';

test('the demo runs real work on its agents, and leaves nothing behind', async () => {
  const temporary = scratch();
  chmodSync(temporary, 0o711);
  // It must keep away from the database of an installation.
  const child = spawnCli(['demo', '--json'], { env: { TMPDIR: temporary, DATABASE_URL: 'file:/nonexistent/db' } });
  const exited = once(child, 'exit');
  onTestFinished(async () => {
    child.kill();
    await exited;
  });
  const { url, data } = JSON.parse((await once(createInterface(child.stdout), 'line'))[0]);
  const run = (...words: string[]) => cli([...words, '--data', data]);

  expect((await run('wait', '1')).status).toBe(0);
  expect((await run('logs', '1.area')).stdout).toMatch(/^The set has an area of about 1\.\d+\n$/);
  expect((await run('resource', 'list')).stdout.match(/ agent +ready /g)).toHaveLength(3);

  const { token } = JSON.parse(readFileSync(join(data, 'server.json'), 'utf8'));
  const headers = { authorization: `Bearer ${token}` };
  const plan = async () => (await fetch(`${url}/api/trpc/telescopes.nights`, { headers })).text();
  await expect.poll(plan).toMatch(/"visits":\[\{/);

  child.kill('SIGINT');
  expect(await exited).toEqual([0, null]);
  expect(readdirSync(temporary)).toEqual([]);
  await expect(fetch(`${url}/healthz`)).rejects.toThrow();
});
