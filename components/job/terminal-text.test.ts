import { expect, test } from 'vitest';
import { asShown } from './terminal-text';

test('colours go, and a progress bar shows its last state', () => {
  expect(asShown('\x1b[1;31mred\x1b[0m a[0m\r\n10%\r100%\r\x1b[K\n')).toBe('red a[0m\n100%\n');
});
