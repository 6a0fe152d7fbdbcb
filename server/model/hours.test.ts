import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { isWithin, parseHours, parseLocalHours } from './hours';

const NAMES = ['Sun', 'Mon', 'Tue', 'Wed', 'Thu', 'Fri', 'Sat'];
const ZONE = 'Europe/Berlin';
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
      expect(isWithin(parseLocalHours(text), Math.floor(now / 1440), now % 1440)).toBe(expected);
    }),
    { numRuns: 2000 },
  );
});

describe('opening hours', () => {
  test.each([
    ['Mon-Fri 18:00-08:00', '12345', 18, 8],
    ['monday to friday, 6pm – 8am', '12345', 18, 8],
    ['weekdays: 9-17', '12345', 9, 17],
    ['Fri-Mon', '0156', 0, 24],
    ['Sat, Sun', '06', 0, 24],
    ['Tuesdays and Thursdays 12:30-24:00', '24', 12.5, 24],
    ['22:00-00:00', '0123456', 22, 24],
    ['every day 22-6', '0123456', 22, 6],
  ])('are read from %j', (text, days, from, to) =>
    expect(parseHours(text, ZONE)).toEqual({
      days: [...days].map(Number),
      from: from * 60,
      to: to * 60,
      timeZone: ZONE,
    }),
  );

  test.each(['weekends Asia/Tokyo', 'Sat-Sun 00:00-24:00 Asia/Tokyo'])('take the zone of %j', (text) =>
    expect(parseHours(text, ZONE)).toEqual({ days: [0, 6], from: 0, to: 1440, timeZone: 'Asia/Tokyo' }),
  );

  test.each([
    ['9-5', 'morning or evening'],
    ['Mon 08:00-08:00', 'ends when it starts'],
    ['Mon-Fry 8-17', 'not a day'],
    ['Mon 08:00', 'not a span'],
    ['', 'not a span'],
  ])('are refused as %j', (text, cause) => expect(() => parseHours(text, ZONE)).toThrow(cause));
});

test.for(['mon-fri 19-7', ' MONDAY – Friday  19:00 - 07:00 ', 'Mo, Tu, Wed-Fri 19:00-7:00', 'weekdays 7pm-7am'])(
  'an owner may write "%s"',
  (text) => {
    expect(parseLocalHours(text)).toEqual({ days: [1, 2, 3, 4, 5], from: 1140, to: 420 });
  },
);

test.for(['S', 'Mon-Tue-Wed', '25:00-26:00', '9:60-10', '9-5', 'Sat UTC'])('an owner may not write "%s"', (text) => {
  expect(() => parseLocalHours(text)).toThrow(RangeError);
});
