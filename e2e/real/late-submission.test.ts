// A leader that is paused while its submission is on the way to Slurm.
import { existsSync, readFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { CLAIM_TAKEN } from '../../server/model/native';
import { gate } from '../product/support';
import { openScratch } from '../support/agent';
import { enginePid, healthOf } from '../support/health';
import { causesOf, ended, logOf, submit } from '../support/jobs';
import { startPostgres } from '../support/postgres';
import { scratch, startServer } from '../support/server';
import { runAs, runAsResource, SETUP } from '../support/testbed';

test("a paused leader's late submission runs nothing, and is not recorded when it wakes", async () => {
  const postgres = await startPostgres();
  onTestFinished(() => postgres.stop());
  const installation = { data: scratch(), env: { DATABASE_URL: postgres.url } };
  const leader = await startServer(installation);
  await expect.poll(() => healthOf(leader)).toMatchObject({ role: 'leader' });
  const standby = await startServer(installation);

  const [shared, delay] = [openScratch(), gate()];
  const firstIsLate = `sbatch() {
    if mkdir ${shared}/late 2>/dev/null; then ${delay.wait}; command sbatch "$@" | tee ${shared}/id
    else command sbatch "$@"; fi
  }`;
  const file = { ...runAsResource('slurm'), setup: `${SETUP.slurm}; ${firstIsLate}`, interval: '1s' };
  await leader.api.resources.add.mutate({ file });
  const job = { resource: 'slurm', memory: '100M', script: `echo ran >>${shared}/tally; echo done` };
  const id = await submit(standby, job);
  await expect.poll(() => existsSync(`${shared}/late`)).toBe(true);

  const paused = enginePid(leader);
  process.kill(paused, 'SIGSTOP');
  try {
    await expect.poll(() => causesOf(standby, id)).toContain('slurm: withdrawn');
    delay.open();
    await expect
      .poll(() => runAs('griduser', `${SETUP.slurm}; [ -s ${shared}/id ] && scontrol show job "$(cat ${shared}/id)"`), {
        interval: 300,
      })
      .toContain(`ExitCode=${CLAIM_TAKEN}:0`);
  } finally {
    process.kill(paused, 'SIGCONT');
  }
  await expect.poll(leader.log).toContain('The engine ended with status 1');

  await ended(standby, id);
  expect(await standby.api.jobs.attempts.query({ id })).toMatchObject([
    { nativeId: null, outcome: { cause: 'withdrawn' } },
    { outcome: { cause: 'success' } },
  ]);
  expect([readFileSync(`${shared}/tally`, 'utf8'), await logOf(standby, id)]).toEqual(['ran\n', 'done\n']);
  await Promise.all([leader.stop(), standby.stop()]);
});
