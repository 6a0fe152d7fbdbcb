import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { exactMoment, parseMoment } from './calendar';

const BERLIN = 'Europe/Berlin';

describe('a moment', () => {
  it.each([
    '2027-03-01 08:00',
    '2027-03-01T08:00:00',
    ' 2027/3/1  8:00 ',
    '1 Mar 2027 8am',
    '1. March 2027, 08:00',
    'MARCH 1, 2027 at 8:00 AM',
    '2027-03-01T07:00:00.000Z',
    '2027-03-01 07:00 UTC',
    '2027-03-01T12:30+05:30',
    '2027-03-01 02:00 america/new_york',
  ])('is read from %j', (text) => expect(exactMoment(parseMoment(text, BERLIN))).toBe('2027-03-01T07:00:00Z'));

  it('takes a date alone for the start or the end of that day, in summer time too', () => {
    expect(exactMoment(parseMoment('2027-03-28', BERLIN))).toBe('2027-03-27T23:00:00Z');
    expect(exactMoment(parseMoment('2027-03-28', BERLIN, 'end'))).toBe('2027-03-28T22:00:00Z');
  });

  it('is the first of two when the clocks go back', () =>
    expect(exactMoment(parseMoment('2027-10-31 02:30', BERLIN))).toBe('2027-10-31T00:30:00Z'));

  it.each([
    ['03/01/2027', 'day or the month first'],
    ['2027-02-29', 'not in the calendar'],
    ['1 Smarch 2027', 'not in the calendar'],
    ['2027-03-01 25:00', 'not a time of day'],
    ['2027-03-01 13pm', 'not a time of day'],
    ['2027-03-28 02:30', 'clocks go forward'],
    ['2027-03-01 08:00 BST', 'is not a date'],
    ['2027-03-01 08:00 Europe/Atlantis', 'not a time zone'],
    ['tomorrow', 'is not a date'],
  ])('is refused as %j', (text, cause) => expect(() => parseMoment(text, BERLIN)).toThrow(cause));

  it('reads back as it was written', () =>
    fc.assert(
      fc.property(fc.integer({ min: 0, max: Date.UTC(9999, 0) }), (at) => parseMoment(exactMoment(at), BERLIN) === at),
    ));
});
