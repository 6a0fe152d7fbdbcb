import fc from 'fast-check';
import { expect, test } from 'vitest';
import { exactDuration, exactSize, formatDuration, formatSize, GiB, MiB, parseDuration, parseSize } from './units';

test.each([
  ['8G', 8 * GiB],
  ['8 GB', 8 * GiB],
  [' 8GiB ', 8 * GiB],
  ['8Gi', 8 * GiB],
  ['8\u00a0gb', 8 * GiB],
  ['512mb', 512 * MiB],
  ['1.5T', 1536 * GiB],
  ['.5k', 512],
  ['0.1K', 103],
  ['100 bytes', 100],
])('the size %s', (text, bytes) => {
  expect(parseSize(text)).toBe(bytes);
});

test.each(['', 'lots', '-1G', '1,5G', '1e3M', '8GG', '8 G B', 'G'])('"%s" is not a size', (text) => {
  expect(() => parseSize(text)).toThrow(/is not a size: write for example/);
});

test.each([
  ['45s', 45],
  ['90m', 5400],
  ['1h30m', 5400],
  ['1 hour, 30 minutes', 5400],
  ['1.1H', 3960],
  ['0.2s', 1],
  ['1w', 604_800],
  ['01:30:00', 5400],
  ['100:00:00', 360_000],
  ['2-00:00:00', 172_800],
  ['1-12', 129_600],
  ['1-12:30', 131_400],
])('the time %s', (text, seconds) => {
  expect(parseDuration(text)).toBe(seconds);
});

test.each(['', 'soon', '-1h', '1h30', '1,5h', '5 months', '500ms', '01:60:00', 'h'])('"%s" is not a time', (text) => {
  expect(() => parseDuration(text)).toThrow(/is not a time: write for example/);
});

test('a number without a unit is refused, not guessed', () => {
  expect(() => parseSize('8')).toThrow('8 has no unit');
  expect(() => parseDuration('90')).toThrow('90 has no unit');
  expect(() => parseDuration('1:30')).toThrow('may mean hours or minutes');
});

test('exact forms read back as the same number', () => {
  const size = fc.tuple(fc.integer({ min: 1, max: 2 ** 20 }), fc.nat(30)).map(([n, shift]) => n * 2 ** shift);
  fc.assert(fc.property(size, (bytes) => parseSize(exactSize(bytes)) === bytes));
  fc.assert(fc.property(fc.nat(366 * 86_400), (seconds) => parseDuration(exactDuration(seconds)) === seconds));
});

test('any text gives a whole number or a RangeError', () => {
  const text = fc.string({ unit: fc.constantFrom(...'0123456789.:- ,hmsdGKib') });
  fc.assert(
    fc.property(text, fc.constantFrom(parseSize, parseDuration), (typed, parse) => {
      try {
        return Number.isInteger(parse(typed));
      } catch (error) {
        return error instanceof RangeError;
      }
    }),
    { numRuns: 2000 },
  );
});

test('figures for people', () => {
  expect([0, 1023, 1536, 8 * GiB].map(formatSize)).toEqual(['0 B', '1023 B', '1.5 KiB', '8 GiB']);
  expect([0, 59.6, 5400, 90_061].map(formatDuration)).toEqual(['0s', '1m', '1h 30m', '1d 1h']);
});
