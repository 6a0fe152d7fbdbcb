import { expect, test } from 'vitest';
import { countIndices, listIndices } from './index-lists';

test("a stranger's vast array is counted, but not written out", () => {
  expect([countIndices('2,5-9:2'), listIndices('2,5-9:2')]).toEqual([4, [2, 5, 7, 9]]);
  expect([countIndices('1-2000000000:1'), listIndices('1-2000000000:1')]).toEqual([2e9, []]);
  for (const list of ['', '1-5:0', '5-1', '1,,2']) expect(() => countIndices(list)).toThrow('cannot read');
});
