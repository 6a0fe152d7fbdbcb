import { expect, test } from 'vitest';
import { entriesOf } from './folders';

test('a folder lists its folders first, and numbers in their order', () => {
  const files = ['a.txt', '10/x', '2/deep/y', '2/z'].map((path) => ({ path, size: 3 }));
  expect(entriesOf(files, '')).toEqual([
    { name: '2/', path: '2/', size: 6, fileCount: 2 },
    { name: '10/', path: '10/', size: 3, fileCount: 1 },
    { name: 'a.txt', path: 'a.txt', size: 3, file: files[0] },
  ]);
  expect(entriesOf(files, '2/').map(({ path }) => path)).toEqual(['2/deep/', '2/z']);
});
