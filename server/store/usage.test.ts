import { expect, it, onTestFinished } from 'vitest';
import { sum } from '../model/lists';
import { sharesOver } from './accounting';
import { someAttempt, someJob, someUser } from './fixtures';
import { Journal } from './journal';
import { takeLease } from './lease';
import type { AttemptRecord } from './records';
import { write } from './rows';
import { testDatabase } from './testing';
import { addStretch, type UsageSum, usageSums } from './usage';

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

  const sums = await usageSums(db, period);
  const total = (key: keyof UsageSum) => sum(sums, (part) => Number(part[key]));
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

it('gives the same sums from stored stretches, also after an end that is told late', async () => {
  const { db, close } = await testDatabase();
  onTestFinished(close);
  const jobId = await someJob(db, (await someUser(db, 'ada')).id);
  const late = await someAttempt(db, jobId, { phase: 'running', startedAt: at(3000) });
  const [token] = late.split('.');
  const rows = Array.from({ length: 6500 }, (_, slot) => ({
    ...{ id: `${slot}`, token, slot, jobId, number: slot + 2, phase: 'ended', held: false },
    ...{ createdAt: at(0), startedAt: at(slot - (slot % 7)), endedAt: at(slot + 1) },
  }));
  await write(db, 'Attempt', rows);
  const totals = async (from: number, to: number) => {
    const sums = await usageSums(db, { from: Number(at(from)), to: Number(at(to)) });
    return [sum(sums, ({ attempts }) => attempts), sum(sums, ({ cpuSeconds }) => cpuSeconds)];
  };
  const answers = () => Promise.all([totals(-1, 7000), totals(1999, 6000), totals(2000, 6001), totals(5, 1998)]);

  const before = await answers();
  const epoch = await takeLease(db, { url: '', secret: '', server: '', host: '' });
  while (await addStretch(db, epoch, Date.now()));
  expect(await db.stretch.count()).toBe(3);
  expect(await answers()).toEqual(before);

  const journal = new Journal(db, epoch, () => {});
  const times = { createdAt: Number(at(0)), startedAt: Number(at(3000)), endedAt: Number(at(3002)) };
  const place = { id: late, launch: { token }, slot: 0, job: { id: jobId }, number: 1 };
  journal.attempt({ ...place, ...times, phase: 'ended', held: false } as AttemptRecord);
  await journal.flush();
  expect(await totals(-1, 7000)).toEqual([6501, (before[0]?.[1] ?? 0) - 3998 * 3600]);
});
