import fc from 'fast-check';
import { expect, it } from 'vitest';
import { readHeader, thumbnailOf, withCards } from './fits';

const cards = ['SIMPLE  = T', 'BITPIX  = 16', 'NAXIS1  = 4 / columns', 'NAXIS2  = 2', "OBJECT  = 'Unknown '", 'END'];
const header = cards.map((card) => card.padEnd(80)).join('');
const pixels = Buffer.from(Int16Array.of(0, 0, 0, 0, 0, 0, 0, 900).buffer).swap16();
const image = Buffer.concat([Buffer.from(header.padEnd(2880)), pixels]);

it('keeps any text inside its card, and the pixels where they belong', () => {
  fc.assert(
    fc.property(
      fc.oneof(fc.string({ maxLength: 99, size: 'max' }), fc.string({ unit: 'binary' })),
      fc.nat(40),
      (name, more) => {
        const extra = Object.fromEntries(Array.from({ length: more }, (_, at) => [`KEY${at}`, at]));
        const changed = withCards(image, { OBJECT: name, ...extra });
        const { OBJECT, ...rest } = readHeader(changed);
        expect(rest).toEqual({ SIMPLE: 'T', BITPIX: 16, NAXIS1: 4, NAXIS2: 2, ...extra });
        if (/^[ -~]{0,34}$/.test(name)) expect(OBJECT).toBe(name.trimEnd());
        expect([changed.length % 2880, changed.subarray(-pixels.length)]).toEqual([pixels.length, pixels]);
      },
    ),
  );
});

it('shows the last row on top, and refuses a file that is cut short', () => {
  expect([...thumbnailOf(image, 4).data]).toEqual([0, 0, 0, 255, 0, 0, 0, 0]);
  expect(thumbnailOf(image, 2)).toMatchObject({ width: 2, height: 1 });
  expect(() => thumbnailOf(image.subarray(0, -1), 4)).toThrow('whole image');
});
