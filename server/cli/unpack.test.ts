import { mkdtempSync, readdirSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { type Headers, pack } from 'tar-stream';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { unpack } from './unpack';

let root: string;
beforeEach(() => {
  root = mkdtempSync(join(tmpdir(), 'gridbroker-test-'));
});
afterEach(() => rmSync(root, { recursive: true }));

function tar(...headers: Headers[]): Promise<Buffer> {
  const archive = pack();
  for (const header of headers) archive.entry(header, header.type ? '' : 'x'.repeat(5000));
  archive.finalize();
  return buffer(archive);
}
const into = (bytes: Buffer) => unpack(Readable.from([bytes]), join(root, 'out'));
const written = () => readdirSync(root, { recursive: true }).sort();

test('files keep their names and whether they are executable', async () => {
  expect(await into(await tar({ name: '1/é\n$(x)', mode: 0o4755 }, { name: 'b' }))).toEqual(['1/é\n$(x)', 'b']);
  expect(['1/é\n$(x)', 'b'].map((path) => statSync(join(root, 'out', path)).mode & 0o4100)).toEqual([0o100, 0]);
});

test.each<Headers>([{ name: '../up' }, { name: 'a/../../up' }, { name: 'link', type: 'symlink', linkname: '..' }])(
  '$name is refused',
  async (header) => {
    await expect(into(await tar(header))).rejects.toThrow(header.name);
    expect(written()).toEqual(['out']);
  },
);

test('a transfer that breaks off leaves only whole files', async () => {
  await expect(into((await tar({ name: 'a' }, { name: 'b' })).subarray(0, 8000))).rejects.toThrow();
  expect(written()).toEqual(['out', 'out/a']);
});
