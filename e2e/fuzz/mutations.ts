// Valid text, spoilt in a few places.
import fc from 'fast-check';

const SIGNS = [...'{}[]()<>"\'`\\$%&*#=:;,.|/?!@~^+-_ \t\r\n\0', '\r\n', '\ufeff', '\ud800', 'é', 'İ', '😀', '\u2028'];
const WORDS = [
  '__proto__',
  'constructor',
  'toString',
  'null',
  'true',
  'undefined',
  '[]',
  '{}',
  '""',
  '*a',
  '&a ',
  '<<: ',
];
const NUMBERS = [
  '0',
  '-1',
  '0.5',
  '1e-320',
  '1e999',
  'NaN',
  '.inf',
  '0x10',
  '2147483648',
  '9007199254740993',
  '9'.repeat(400),
];

/** Enough to overflow the stack of a reader that recurses, and to stall one that is much worse than linear. */
const MANY = 10_000;

type Edit = (parts: string[], at: number) => void;

const word = fc.constantFrom(...WORDS, ...NUMBERS);
const piece = fc.oneof(fc.constantFrom(...SIGNS), word);
const span = fc.integer({ min: 1, max: 8 });

const edit: fc.Arbitrary<Edit> = fc.oneof(
  {
    weight: 8,
    arbitrary: word.map(
      (text): Edit =>
        (parts, at) =>
          parts.splice(wordFrom(parts, at), 1, text),
    ),
  },
  {
    weight: 6,
    arbitrary: piece.map(
      (text): Edit =>
        (parts, at) =>
          parts.splice(at, 0, text),
    ),
  },
  {
    weight: 6,
    arbitrary: span.map(
      (length): Edit =>
        (parts, at) =>
          parts.splice(at, length),
    ),
  },
  {
    weight: 4,
    arbitrary: fc.nat().map(
      (from): Edit =>
        (parts, at) =>
          parts.splice(at, 1, parts[from % parts.length] ?? ''),
    ),
  },
  { weight: 2, arbitrary: fc.constant<Edit>((parts, at) => parts.splice(at)) },
  { weight: 2, arbitrary: span.map((length): Edit => repeating(length, 1)) },
  { weight: 1, arbitrary: span.map((length): Edit => repeating(length, MANY)) },
);

const wordFrom = (parts: string[], at: number): number =>
  parts.findIndex((part, place) => place >= at && /^\w/.test(part));

function repeating(length: number, times: number): Edit {
  return (parts, at) =>
    parts.splice(
      at,
      0,
      parts
        .slice(at, at + length)
        .join('')
        .slice(0, 20)
        .repeat(times),
    );
}

export function mutationsOf(text: string): fc.Arbitrary<string> {
  const valid = text.match(/\w+|\W/g) ?? [];
  const place = fc.noBias(fc.nat(valid.length));
  return fc.array(fc.tuple(edit, place), { minLength: 1, maxLength: 3 }).map((edits) => {
    const parts = [...valid];
    for (const [change, at] of edits) change(parts, at);
    return parts.join('');
  });
}
