// The data directories in e2e/releases never change: a later release needs a migration, not a new sample.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { globSync } from 'glob';
import { expect, test } from 'vitest';
import { contentsOf, HELD_JOB, writeSample } from '../releases/sample';
import { ended, logOf } from '../support/jobs';
import { cli, scratch, startServer } from '../support/server';

async function check(folder: string): Promise<void> {
  const data = scratch();
  execFileSync('tar', ['-xzf', join(folder, 'data.tar.gz'), '--no-same-owner', '-C', data]);
  const server = await startServer({ data });
  expect(await contentsOf(server)).toEqual(JSON.parse(readFileSync(join(folder, 'contents.json'), 'utf8')));
  // A backup reads every row, and checks every file.
  expect(await cli(['backup', join(scratch(), 'all.tar'), '--data', data])).toMatchObject({ status: 0 });

  await server.cli(['release', HELD_JOB.id]);
  expect([(await ended(server, HELD_JOB.id)).state, await logOf(server, HELD_JOB.id)]).toEqual([
    'succeeded',
    HELD_JOB.log,
  ]);
  await server.stop();
}

test.for(globSync('e2e/releases/*/'))('the data directory in %s opens, and its work goes on', (folder) =>
  check(folder),
);

test('so does one that is made now', async () => {
  const folder = scratch();
  await writeSample(folder);
  await check(folder);
});
