import { createHash, randomBytes } from 'node:crypto';
import { mkdtempSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { afterAll, expect, it } from 'vitest';
import { FileStore } from './file-store';

const directory = mkdtempSync(join(tmpdir(), 'gridbroker-files-'));
const files = new FileStore(directory);
afterAll(() => rmSync(directory, { recursive: true }));

it('gives back what it was given, whole or in part', async () => {
  const content = randomBytes(3_000_000);
  const { hash, size } = await files.save(Readable.from(content));
  expect([hash, size]).toEqual([createHash('sha256').update(content).digest('hex'), content.length]);
  expect((await buffer(files.open(hash))).equals(content)).toBe(true);
  expect(await buffer(files.open(hash, { offset: 5, length: 3 }))).toEqual(content.subarray(5, 8));
  expect(await buffer(files.open(hash, { offset: 5, length: 0 }))).toHaveLength(0);
});

it('measures the disk that it is linked to', async () => {
  const data = mkdtempSync(join(directory, 'linked-'));
  expect(await new FileStore(data).freeBytes()).toBeGreaterThan(0);
  symlinkSync('/proc', join(data, 'files'));
  expect(await new FileStore(data).freeBytes()).toBe(0);
});

it('leaves nothing of a stream that fails', async () => {
  async function* broken() {
    yield randomBytes(2_000_000);
    throw new Error('cut off');
  }
  await expect(files.save(Readable.from(broken()))).rejects.toThrow('cut off');
  expect(readdirSync(join(directory, 'files/incoming'))).toEqual([]);
});

it('opens nothing but hashes', () => {
  expect(() => files.open('../secrets.json')).toThrow('not a SHA-256 hash');
});
