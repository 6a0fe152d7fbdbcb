import { expect, it } from 'vitest';
import { MiB } from './units';
import { batchesOf } from './uploads';

const batched = (sizes: number[]) =>
  batchesOf(sizes.map((size) => ({ size }))).map((batch) => batch.map(({ size }) => size));

it('puts up to 32 small files in a batch', () => {
  expect(batched(Array(70).fill(10)).map(({ length }) => length)).toEqual([32, 32, 6]);
  expect(batched([])).toEqual([]);
});

it('sends a large file by itself', () => {
  expect(batched([1, 9 * MiB, 0, 3 * MiB, 2 * MiB, 2])).toEqual([[1], [9 * MiB], [0, 3 * MiB], [2 * MiB, 2]]);
});
