import { expect, onTestFinished, test } from 'vitest';
import { takeLease } from '../store/lease';
import { testDatabase } from '../store/testing';
import { EngineUnavailable, engineClient } from './client';
import { openEndpoint } from './endpoint';
import type { EngineService } from './service';

const endpointOf = (changes: EngineService['changes']) =>
  openEndpoint(Promise.resolve({ changes } as EngineService), '127.0.0.1', 0);

test('an engine answers only to its secret, and a call that it sits on goes to its successor', async () => {
  const { db, close } = await testDatabase();
  onTestFinished(close);
  let calls = 0;
  const silent = await endpointOf(() => new Promise(() => calls++));
  const engine = engineClient(db);

  await takeLease(db, { ...silent, secret: 'ab'.repeat(32) });
  await expect(engine.changes({ after: 1 })).rejects.toThrow(EngineUnavailable);
  expect(calls).toBe(0);

  await takeLease(db, silent);
  const answer = engine.changes({ after: 1 });
  await expect.poll(() => calls).toBe(1);
  await takeLease(db, await endpointOf(async ({ after }) => after + 1));
  expect(await answer).toBe(2);
});
