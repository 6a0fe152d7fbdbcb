import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { awkwardText } from '../../e2e/support/awkward';
import { quote, quoteAll, quotePath } from './shell';

test.each(['sh', 'bash'])('%s reads quoted words back unchanged', (program) => {
  const words = fc.sample(awkwardText, 2000);
  const printed = execFileSync(program, { input: `printf '%s\\0' ${quoteAll(words)}`, encoding: 'utf8' });
  expect(printed.split('\0').slice(0, -1)).toEqual(words);
});

test('quoted text has no line that a scheduler takes for a directive, and no CRLF', () => {
  fc.assert(fc.property(awkwardText, (text) => !/\n#|\r\n/.test(quote(text))));
});

test('only a leading ~ in a path is the home directory', () => {
  const input = `printf '%s\\n' ${['~', '~/a b', '/a/~', '~root'].map(quotePath).join(' ')}`;
  expect(execFileSync('sh', { input, encoding: 'utf8', env: { ...process.env, HOME: '/h' } })).toBe(
    '/h\n/h/a b\n/a/~\n~root\n',
  );
});
