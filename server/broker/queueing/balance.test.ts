import { expect, test } from 'vitest';
import { Clock, MINUTE, machine } from '../testing';

test('a huge job that can never run does not let short jobs starve a long one', () => {
  const grid = new Clock({ a: machine(1) });
  grid.submit({ cpus: 100_000, time: '300d' }, 1, 'root');
  const submitShort = () => grid.submit({ time: '20m' });
  submitShort();
  grid.start();
  const [long] = grid.submit({ time: '10h' });
  while (!grid.starts.has(long.id) && grid.now < 48 * 60 * MINUTE) {
    submitShort();
    grid.pass();
    grid.start();
  }
  expect(grid.starts.get(long.id)).toBeGreaterThan(20 * MINUTE);
  expect(grid.starts.get(long.id)).toBeLessThan(24 * 60 * MINUTE);
});
