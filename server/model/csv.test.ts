import fc from 'fast-check';
import { expect, it } from 'vitest';
import { csvLine } from './csv';

it('keeps numbers as numbers, and formulas as text', () =>
  expect(csvLine([-1.5, null, '=1+1', ' @x', 'a,"b"'])).toBe(`-1.5,,"'=1+1","' @x","a,""b"""\r\n`));

it('gives any text back once a leading apostrophe is dropped, and starts no formula', () => {
  const text = fc.string({ unit: fc.constantFrom(...`a=+-@'", \t\r\n`) });
  fc.assert(
    fc.property(fc.array(text, { minLength: 1 }), (texts) => {
      const quoted = csvLine(texts).matchAll(/"((?:[^"]|"")*)"(?:,|\r\n$)/gy);
      const cells = Array.from(quoted, ([, cell]) => cell!.replaceAll('""', '"'));
      expect(cells.map((cell) => cell.replace(/^'/, ''))).toEqual(texts);
      for (const cell of cells) expect(cell).not.toMatch(/^\s*[=+@-]/);
    }),
  );
});
