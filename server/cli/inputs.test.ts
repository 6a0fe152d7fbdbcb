import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { findInputs } from './inputs';

const root = mkdtempSync(join(tmpdir(), 'gridbroker-test-'));
afterAll(() => rmSync(root, { recursive: true }));

const base = join(root, 'job (1) [x]');
for (const path of [
  'a.csv',
  '.b.csv',
  'c[1].csv',
  'd (2)/e.csv',
  'data/.f',
  'data/sub/g.csv',
  '../lib/a.csv',
  'loop/h',
]) {
  mkdirSync(dirname(join(base, path)), { recursive: true });
  writeFileSync(join(base, path), path);
}
symlinkSync('../lib', join(base, 'linked'));
symlinkSync('.', join(base, 'loop/again'));
symlinkSync('nowhere', join(base, 'broken'));
execFileSync('mkfifo', [join(base, 'pipe')]);

test.each([
  [['./data/'], ['data/.f', 'data/sub/g.csv']],
  [
    ['*.csv', 'a.csv'],
    ['a.csv', 'c[1].csv'],
  ],
  [['c[1].csv'], ['c[1].csv']],
  [['data/**/*.csv'], ['data/sub/g.csv']],
  [['dat*'], ['data/.f', 'data/sub/g.csv']],
  [['d (2)/*.csv'], ['d (2)/e.csv']],
  [['linked'], ['linked/a.csv']],
  [['link*'], ['linked/a.csv']],
  [['../lib'], ['lib/a.csv']],
  [['../lib/*.csv'], ['a.csv']],
  [[join(root, 'lib/*.csv')], ['a.csv']],
  [[join(base, 'data/sub')], ['sub/g.csv']],
])('the inputs in case %#', async (inputs, paths) => {
  expect((await findInputs(inputs, base)).map(({ path }) => path)).toEqual(paths);
});

test.each([
  [['a.csv', '../lib/a.csv'], /inputs.1: .* would both arrive as "a.csv"/],
  [['broken'], /broken: no such file/],
  [['loop'], /again is a link to a directory that holds/],
  [['pipe'], /neither a file nor a directory/],
  [['*.fits', ''], /inputs.0: no file .*\ninputs.1: is empty/],
])('%j is refused', async (inputs, message) => {
  await expect(findInputs(inputs, base)).rejects.toThrow(message);
});
