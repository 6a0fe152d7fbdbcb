import { expect, it, vi } from 'vitest';
import { batched } from './batching';

function reader() {
  const load = vi.fn(async (source: Map<string, number>, _keys: string[]) => new Map(source));
  return { load, read: batched(load) };
}

it('asks each source once for the keys of one turn, and gives each caller its own value', async () => {
  const { load, read } = reader();
  const [one, other] = [new Map([['a', 1]]), new Map([['a', 2]])];
  const answers = await Promise.all([read(one, 'missing'), read(one, 'a'), read(other, 'a'), read(one, 'a')]);
  expect(answers).toEqual([undefined, 1, 2, 1]);
  expect(load.mock.calls.map(([, keys]) => keys)).toEqual([['missing', 'a'], ['a']]);
});

it('keeps neither an answer nor a failure for later callers', async () => {
  const { load, read } = reader();
  const source = new Map([['a', 1]]);
  load.mockRejectedValueOnce(new Error('away'));
  await expect(read(source, 'a')).rejects.toThrow('away');
  expect(await read(source, 'a')).toBe(1);
  source.delete('a');
  expect(await read(source, 'a')).toBeUndefined();
});
