import { expect, it, onTestFinished } from 'vitest';
import { sharesOver } from './accounting';
import { someAttempt, someJob, someUser } from './fixtures';
import { write } from './rows';
import { testDatabase } from './testing';
import { type UsageSum, usageSums } from './usage';

const HOUR = 3_600_000;
const at = (hour: number): Date => new Date(Date.UTC(2020, 0, 1) + hour * HOUR);
const period = { from: Number(at(10)), to: Number(at(100)) };

it('counts each attempt once and within the period, however many end together', async () => {
  const { db, close } = await testDatabase();
  onTestFinished(close);
  const { id: ownerId } = await someUser(db, 'ada');
  const jobId = await someJob(db, ownerId);
  const [token] = (await someAttempt(db, jobId, { phase: 'running', startedAt: at(40) })).split('.');
  await db.launch.update({ where: { token }, data: { cpus: 2, timeSeconds: 100 } });
  const outcome = JSON.stringify({ usage: { wallSeconds: 0.5, maxMemoryBytes: 1 } });
  const spans = [[1, 2], [8, 12], [99, 120], [101, 102], ...Array(5100).fill([20, 21])];
  const rows = spans.map(([start, end], slot) => ({
    ...{ id: `${slot}`, token, slot, jobId, number: slot + 2, phase: 'ended', held: false, outcome },
    ...{ createdAt: at(0), startedAt: at(start), endedAt: at(end) },
  }));
  await write(db, 'Attempt', rows);

  const sums: UsageSum[] = [];
  for await (const sum of usageSums(db, period)) sums.push(sum);
  const total = (key: keyof UsageSum) => sums.reduce((sum, part) => sum + Number(part[key]), 0);
  expect(total('attempts')).toBe(5103);
  expect(total('cpuSeconds')).toBe(2 * 3600 * (60 + 2 + 1 + 5100));
  expect([total('requestedSeconds'), total('usedSeconds'), total('usedMemoryBytes')]).toEqual([510_100, 2550.5, 0]);

  const shares = (used: number) => [{ project: 'sky', entitled: 1, used }];
  await db.shareSample.createMany({ data: [0, 50].map((hour) => ({ at: at(hour), shares: shares(hour) })) });
  expect(await sharesOver(db, period, 1)).toEqual([
    { at: period.from, shares: shares(0) },
    { at: period.to, shares: shares(50) },
  ]);
});
