import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isWithin, parseHours } from './hours';

const NAMES = ['Sun', 'Mon', 'Tue', 'Wed', 'Thu', 'Fri', 'Sat'];
const WEEK = 7 * 1440;
const clock = (minute: number) => `${Math.floor(minute / 60)}:${`${minute % 60}`.padStart(2, '0')}`;

test('hours hold exactly the minutes from their start on each of their days', () => {
  const [day, minute] = [fc.nat(6), fc.nat(1439)];
  const length = fc.integer({ min: 1, max: 1439 });
  fc.assert(
    fc.property(day, day, minute, length, fc.nat(WEEK - 1), (first, more, from, minutes, now) => {
      const text = `${NAMES[first]}-${NAMES[(first + more) % 7]} ${clock(from)}-${clock((from + minutes) % 1440)}`;
      const starts = Array.from({ length: more + 1 }, (_, at) => ((first + at) % 7) * 1440 + from);
      const expected = starts.some((start) => (now - start + WEEK) % WEEK < minutes);
      expect(isWithin(parseHours(text), Math.floor(now / 1440), now % 1440)).toBe(expected);
    }),
    { numRuns: 2000 },
  );
});

test.for(['mon-fri 19-7', ' MONDAY – Friday  19:00 - 07:00 ', 'Mo, Tu, Wed-Fri 19:00-7:00'])('reads "%s"', (text) => {
  expect(parseHours(text)).toEqual({ days: [1, 2, 3, 4, 5], from: 1140, to: 1860 });
});

test.for(['', 'S', 'Mon-Tue-Wed', 'Mon 9', '25:00-26:00', '9:60-10', '9-9', '7pm-7am'])('refuses "%s"', (text) => {
  expect(() => parseHours(text)).toThrow(RangeError);
});
