import { expect, test } from 'vitest';
import { ANY_KEY, CLOCK_KEY, conjuncts, keysRead, parseExpression, printExpression, references } from '.';

test.each([
  ['a && (b && (c || d))', ['a', 'b', 'c || d']],
  ['a || b && c', ['a || b && c']],
  ['countMatches(TARGET.a, l) > 0 && b', ['countMatches(TARGET.a, l) > 0 && b']],
])('the conjuncts of %s', (text, clauses) => {
  expect(conjuncts(parseExpression(text)).map(printExpression)).toEqual(clauses);
});

test('references names each attribute once, as first written', () => {
  const expression = parseExpression('TARGET.Memory > x && size(target.memory) < X + size(MY)');
  expect(references(expression)).toEqual(['TARGET.Memory', 'x']);
});

test.each([
  ['TARGET.Memory >= Need', ['memory', 'need', 'target']],
  ['TARGET[name]', [ANY_KEY, 'name', 'target']],
  ['eval("x")', [ANY_KEY]],
  ['time() > 5', [CLOCK_KEY]],
  ['CurrentTime', [CLOCK_KEY]],
])('%s reads %j', (text, keys) => {
  expect(keysRead(parseExpression(text))).toEqual(keys);
});
