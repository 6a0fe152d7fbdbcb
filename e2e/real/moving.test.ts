import { chmodSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import { expect, onTestFinished, test } from 'vitest';
import { Rig } from '../../server/engine/testing';
import { openSite } from '../../server/sites/open';
import { scratch } from '../support/server';
import { sshResource } from '../support/testbed';

const RACES = 200;

test(`a move raced against the start, ${RACES} times, runs the job once each time`, async () => {
  const rig = await Rig.open([{ ...sshResource('slurm'), interval: '1s' }], openSite);
  onTestFinished(() => rig.close());
  const { queue, attempts } = rig.engine.context;
  const folder = scratch();
  chmodSync(folder, 0o777);

  // The delay hunts for the moment of the start: longer after a withdrawal that won, shorter after one that lost.
  let delay = 100;
  const race = async (name: number): Promise<void> => {
    const id = await rig.submit({ script: `echo >>${folder}/${name}` });
    const job = queue.jobs.get(id);
    while (!job.attempt?.nativeId) await sleep(2);
    const first = job.attempt;
    await sleep(Math.random() * 2 * delay);
    // As the broker would, on a view in which the job is still pending.
    if (attempts.isAtResource(first)) attempts.stop(first, { cause: 'withdrawn', message: 'Moved.' }, true);
    while (!first.outcome && job.progress.stop) await sleep(10);
    delay *= first.outcome?.cause === 'withdrawn' ? 1.1 : 0.9;
  };
  await pLimit(4).map(Array(RACES).keys(), race);

  const { db } = rig.store;
  await expect.poll(() => db.job.count({ where: { state: 'succeeded' } })).toBe(RACES);
  expect(readdirSync(folder).map((name) => readFileSync(join(folder, name), 'utf8'))).toEqual(Array(RACES).fill('\n'));
  const moved = await db.job.count({ where: { attemptCount: 2 } });
  expect(Math.min(moved, RACES - moved), 'both sides of the race must be seen').toBeGreaterThan(RACES / 10);
});
