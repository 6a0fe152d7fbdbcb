import fc from 'fast-check';
import { expect, test } from 'vitest';
import { formatDec, formatRa, parseCoordinates, parseDec, parseRa } from '.';

test.each([
  '05 34 30',
  '05:34:30.0',
  '053430.0',
  '5h34m30s',
  '5H 34M 30S',
  '5ʰ34ᵐ30ˢ.0',
  '5h34.5m',
  '5.575h',
  '83.625',
  '83.625°',
  '83d37m30s',
  '8.3625e1',
])('the right ascension %s', (text) => expect(parseRa(text)).toBeCloseTo(83.625, 9));

test.each([
  '-00 30 00',
  '-0:30',
  '-003000',
  '−00:30:00',
  '–0° 30′ 00″',
  `-00d30'00"`,
  '- 00 30 00',
  '-0d30m',
  '-.5',
  ' -0.5 deg ',
])('the declination %s stays negative', (text) => expect(parseDec(text)).toBe(-0.5));

test.each([
  [parseDec, '91', 'from -90 to +90'],
  [parseDec, '+90 00 01', 'from -90 to +90'],
  [parseDec, '5h', 'is in hours'],
  [parseDec, '10 -30 00', 'is not a declination'],
  [parseDec, '', 'is not a declination'],
  [parseRa, '25:00:00', 'from 0 to 24 hours'],
  [parseRa, '361', 'from 0 to 360 degrees'],
  [parseRa, '-1', 'from 0 to 360 degrees'],
  [parseRa, '5 60 00', '60 minutes'],
  [parseRa, '5 30 60', '60 seconds'],
  [parseRa, '5.5 30', 'only in its last part'],
  [parseCoordinates, 'M31', '"M31" is not a position'],
])('%o refuses "%s"', (parse, text, message) => expect(() => parse(text)).toThrow(message));

test('a designation is read as a position', () =>
  expect(parseCoordinates('J000130.0-003000')).toEqual({ ra: 0.375, dec: -0.5 }));

test('what is formatted is read back, alone or as a pair', () => {
  const angle = (min: number, max: number) => fc.double({ min, max, noNaN: true });
  fc.assert(
    fc.property(
      angle(0, 360),
      angle(-90, 90),
      fc.constantFrom(':', ' '),
      fc.constantFrom(' ', ', ', ''),
      (ra, dec, mark, gap) => {
        const read = parseCoordinates(formatRa(ra, mark) + gap + formatDec(dec, mark));
        expect(Math.abs(((read.ra - ra + 540) % 360) - 180)).toBeLessThan(3e-6);
        expect(read.dec).toBeCloseTo(dec, 5);
      },
    ),
  );
});

test('any text gives an angle in range, or a message', () => {
  fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom(...'0159 .:-+hdms°e') }), (text) => {
      let dec: number;
      try {
        dec = parseDec(text);
      } catch (error) {
        return /declination|minutes|seconds|fraction/.test((error as Error).message);
      }
      return Math.abs(dec) <= 90;
    }),
    { numRuns: 1000 },
  );
});
