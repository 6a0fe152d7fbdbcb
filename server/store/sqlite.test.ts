import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { afterEach, beforeEach, expect, it } from 'vitest';
import { connect } from './database';
import { lockDataDirectory } from './lock';
import { migrate } from './migrate';
import { MIGRATIONS } from './testing';

let directory: string;

beforeEach(() => {
  directory = mkdtempSync(join(tmpdir(), 'gridbroker-sqlite-'));
});
afterEach(() => rmSync(directory, { recursive: true }));

const inAnotherProcess = (code: string) =>
  promisify(execFile)(process.execPath, ['--import', 'tsx', '--input-type=module', '-e', code], {
    cwd: import.meta.dirname,
    timeout: 100_000,
  });

it('loses no write and refuses none when two processes read and write at once', { timeout: 120_000 }, async () => {
  const url = `file:${directory}/shared.db`;
  await migrate(url, MIGRATIONS);
  const db = connect(url);
  await db.lease.create({ data: { id: 1, epoch: 0, url: '', secret: '' } });

  const writer = `
    import { connect } from './database.ts';
    const db = connect(${JSON.stringify(url)});
    await db.command.create({ data: { body: 'ready' } });
    while ((await db.command.count()) < 2);
    const countUp = () => db.$transaction(async (tx) => {
      const { epoch } = await tx.lease.findFirstOrThrow();
      await tx.lease.updateMany({ data: { epoch: epoch + 1 } });
    });
    for (let round = 0; round < 50; round++) {
      await Promise.all([countUp(), db.command.create({ data: { body: { round } } }), countUp()]);
    }`;
  await Promise.all([inAnotherProcess(writer), inAnotherProcess(writer)]);
  expect((await db.lease.findFirstOrThrow()).epoch).toBe(200);
  expect(await db.command.count()).toBe(102);
  await db.$disconnect();
});

it('reads while another connection writes', async () => {
  const url = `file:${directory}/shared.db`;
  const [writer, reader] = [connect(url), connect(url)];
  await reader.$connect();
  const rows = await writer.$transaction(() => reader.$queryRaw`WITH t(a) AS (VALUES ('read')) SELECT a FROM t`);
  expect(rows).toEqual([{ a: 'read' }]);
  await Promise.all([writer.$disconnect(), reader.$disconnect()]);
});

it('keeps a second process out of the data directory until it is released', { timeout: 120_000 }, async () => {
  const take = () => inAnotherProcess(`(await import('./lock.ts')).lockDataDirectory(${JSON.stringify(directory)})`);
  const lock = lockDataDirectory(directory);
  await expect(take()).rejects.toThrow('already using the data directory');
  lock.release();
  await expect(take()).resolves.toBeDefined();
});
