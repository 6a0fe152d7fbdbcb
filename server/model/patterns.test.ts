import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { matcherOf } from './patterns';

test.each([
  ['results/*.csv', 'results/a.csv', true],
  ['results/*.csv', 'results/deep/a.csv', false],
  ['*.csv', 'line\nbreak.csv', true],
  ['*', '.hidden', false],
  ['results', 'results/.hidden/a', true],
  ['results', 'results2/a', false],
  ['.', '.hidden', true],
  ['**/*.csv', 'a.csv', true],
  ['**/*.csv', 'a/b/c.csv', true],
  ['**/*.csv', '.git/c.csv', false],
  ['a/**/z', 'a/b/c/z/file', true],
  ['a/**', 'a/b', true],
  ['?.txt', '😀.txt', true],
  ['out[1].txt', 'out[1].txt', true],
  ['out[[:digit:]].txt', 'out1.txt', true],
  ['[z-a]', 'b', false],
  ['$(x) (1)+{a}*', '$(x) (1)+{a}.txt', true],
  [`${'*a'.repeat(60)}b`, 'a'.repeat(255), false],
  [`${'**/'.repeat(1000)}b`, `${'a/'.repeat(20)}c`, false],
])('case %#', (pattern, path, expected) => {
  expect(matcherOf(pattern)(path)).toBe(expected);
});

test('a pattern matches the names that the shell finds', () => {
  const directory = mkdtempSync(`${tmpdir()}/patterns-`);
  onTestFinished(() => rmSync(directory, { recursive: true }));
  const names = ['a', 'b', 'ab', 'ba', 'abc', 'a.b', '.a', 'a b', 'a]', 'a+', '-'];
  for (const name of names) writeFileSync(`${directory}/${name}`, '');
  const token = fc.constantFrom('a', 'b', '.', ' ', '+', '*', '?', '[ab]', '[!a]', '[a-c]', '[]a]', '[a-]');
  fc.assert(
    fc.property(fc.string({ unit: token, minLength: 1, maxLength: 3 }), (pattern) => {
      fc.pre(pattern !== '.');
      const script = 'IFS=; for name in $0; do echo "$name"; done';
      const found = execFileSync('sh', ['-c', script, pattern], { cwd: directory, encoding: 'utf8' }).split('\n');
      expect(names.filter(matcherOf(pattern))).toEqual(names.filter((name) => found.includes(name)));
    }),
  );
});
