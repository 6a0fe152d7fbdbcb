import { expect, test } from 'vitest';
import { Allowance, answer, evaluate, makeAd, parseExpression, printValue } from '.';

const DEEP = 100_000;
const chain = (length: number, define: (previous: string) => string, first: string): string =>
  `[ a0 = ${first}; ${Array.from({ length }, (_, n) => `a${n + 1} = ${define(`a${n}`)}`).join('; ')} ]`;

test.each([
  ['parentheses', `${'('.repeat(DEEP)}1${')'.repeat(DEEP)}`],
  ['lists', `${'{'.repeat(DEEP)}${'}'.repeat(DEEP)}`],
  ['records', `${'[a='.repeat(DEEP)}1${']'.repeat(DEEP)}`],
  ['calls', `${'int('.repeat(DEEP)}1${')'.repeat(DEEP)}`],
  ['signs', `${'!'.repeat(DEEP)}true`],
  ['sums', `1${'+1'.repeat(DEEP)}`],
  ['selections', `a${'.a'.repeat(DEEP)}`],
  ['conditions', `${'a?1:'.repeat(DEEP)}1`],
  ['fallbacks', `${'a?:'.repeat(DEEP)}1`],
])('%s nested 100,000 deep are refused', (_, expr) => {
  expect(answer({ expr })).toEqual({ type: 'syntax-error', message: expect.stringContaining('levels of nesting') });
});

test('100,000 alternatives are not nesting', () => {
  expect(answer({ expr: `${'false||'.repeat(DEEP)}true` })).toEqual({ type: 'boolean', value: true });
});

test.each([
  ['a string that doubles', 'size(a60)', chain(60, (a) => `strcat(${a}, ${a})`, '"x"')],
  ['a list that doubles', 'a60', chain(60, (a) => `{ ${a}, ${a} }`, '1')],
  ['work that doubles', 'isError(a60)', chain(60, (a) => `${a} + ${a}`, '1')],
  ['a long chain of references', 'a20000', chain(20_000, (a) => a, '1')],
  ['text that evaluates itself', 'eval(a)', '[ a = "eval(a) + eval(a)" ]'],
  ['a list that contains itself', 'a', '[ a = { a, a } ]'],
  ['a pattern that multiplies', 'regexp("((a{999}){999}){999}", "a")', '[]'],
])('%s is an error', (_, expr, my) => {
  expect(answer({ expr, my })).toEqual({ type: 'error' });
});

test.each(['^(a+)+$', '^(a|aa)*b', '(.*a){20}$'])('the pattern %s does not backtrack', (pattern) => {
  expect(answer({ expr: `regexp("${pattern}", "${'a'.repeat(5000)}!")` })).toEqual({ type: 'boolean', value: false });
});

test('an allowance stops a series of costly evaluations, and still serves cheap ones', () => {
  const ad = makeAd({ Text: 'x'.repeat(300_000) });
  const options = { allowance: new Allowance() };
  const sizes = Array.from({ length: 20 }, () => printValue(evaluate(parseExpression('size(Text)'), ad, ad, options)));
  expect(sizes[0]).toBe('300000');
  expect(sizes.at(-1)).toBe('error');
  expect(evaluate(parseExpression('1 + 1'), ad, ad, options)).toBe(2);
});
