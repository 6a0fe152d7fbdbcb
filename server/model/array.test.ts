import fc from 'fast-check';
import { expect, test } from 'vitest';
import { arrayIndices, arraySize, formatArray, parseArray } from './array';

test.each([
  ['1-3', [1, 2, 3]],
  [' 1 - 3 ', [1, 2, 3]],
  ['1..3', [1, 2, 3]],
  ['1–3', [1, 2, 3]],
  ['0-25:10', [0, 10, 20]],
  ['10, 1,7-9', [1, 7, 8, 9, 10]],
  ['5-5', [5]],
  ['1-3%2', [1, 2, 3]],
])('the array %s', (text, indices) => {
  expect(arrayIndices(parseArray(text))).toEqual(indices);
});

test.each([
  ['10', 'may be a count or an index'],
  ['', 'is not a range'],
  ['1,', 'is not a range'],
  ['-1-3', 'is not a range'],
  ['1-3%', 'is not a range'],
  ['3-1', 'ends before it starts'],
  ['1-3:0', 'the step must be at least 1'],
  ['1-3%0', 'must be at least 1'],
  ['1-5,3', 'index 3 is listed twice'],
  ['1-2000000000', 'more than the limit'],
  ['1-99999999999', 'an index may be at most'],
  [`1-5:${'9'.repeat(400)}`, 'the step may be at most'],
  [`1-5%${'9'.repeat(400)}`, 'the limit after % may be at most'],
])('the array in case %# is refused', (text, message) => {
  expect(() => parseArray(text)).toThrow(message);
});

test('an array keeps its indices and limit through its text', () => {
  const range = fc.record({
    gap: fc.integer({ min: 1, max: 50 }),
    span: fc.nat(50),
    step: fc.integer({ min: 1, max: 9 }),
  });
  const limit = fc.option(fc.integer({ min: 1, max: 99 }), { nil: undefined });
  fc.assert(
    fc.property(fc.array(range, { minLength: 1 }), limit, (shapes, limit) => {
      let last = -1;
      const expected: number[] = [];
      const ranges = shapes.map(({ gap, span, step }) => {
        const first = last + gap;
        last = first + span;
        for (let index = first; index <= last; index += step) expected.push(index);
        return { first, last, step };
      });
      const array = parseArray(formatArray({ ranges: ranges.reverse(), limit }));
      expect([arrayIndices(array), arraySize(array), array.limit]).toEqual([expected, expected.length, limit]);
    }),
  );
});
