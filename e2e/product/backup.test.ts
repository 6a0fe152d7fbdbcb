import { once } from 'node:events';
import { readdirSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { GiB } from '../../server/model/units';
import { scratch, spawnCli, startServer } from '../support/server';

test('Ctrl-C in a backup leaves no part of it, and no hold on the file store', async () => {
  const [server, folder] = [await startServer(), scratch()];
  await server.stop();
  // It takes no room, and far longer to read than the test does to notice.
  const sparse = join(server.data, 'sparse');
  writeFileSync(sparse, '');
  truncateSync(sparse, 20 * GiB);

  const backup = spawnCli(['backup', join(folder, 'backup.tar'), '--data', server.data]);
  await expect.poll(() => readdirSync(folder), { interval: 5 }).toHaveLength(1);
  backup.kill('SIGINT');
  const [said, [status]] = await Promise.all([text(backup.stderr), once(backup, 'exit')]);
  expect([status, said]).toEqual([1, expect.stringContaining('Interrupted')]);
  expect([...readdirSync(folder), ...readdirSync(join(server.data, 'files/incoming'))]).toEqual([]);
});
