import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { LogMatch } from '../model/logs';
import { searchLog } from './log-search';

async function findAll(log: string, text: string, block?: number): Promise<LogMatch[]> {
  const whole = Buffer.from(log);
  const read = async (offset: number, length: number) => ({
    bytes: whole.subarray(offset, offset + length),
    size: whole.length,
  });
  const found: LogMatch[] = [];
  for (let next: number | null = 0; next !== null; ) {
    const page = await searchLog(read, text, next, block);
    found.push(...page.matches);
    next = page.next;
  }
  return found;
}

test('finds each line that holds the text in either case, wherever the blocks end', async () => {
  const words = (maxLength: number, minLength = 0) =>
    fc.string({ unit: fc.constantFrom(...'aAéÉã.(\\'), minLength, maxLength });
  const cases = fc.tuple(
    fc.array(words(12), { maxLength: 300, size: 'max' }),
    words(2, 1),
    fc.integer({ min: 1, max: 200 }),
  );
  await fc.assert(
    fc.asyncProperty(cases, async ([lines, text, block]) => {
      const log = lines.join('\n');
      const found = await findAll(log, text, block);
      expect(found.map((match) => match.text)).toEqual(
        lines.filter((line) => line.toLowerCase().includes(text.toLowerCase())),
      );
      expect(found.every(({ offset, text }) => Buffer.from(log).toString('utf8', offset).startsWith(text))).toBe(true);
    }),
    { numRuns: 50 },
  );
});

test('of a very long line it gives the part around the match', async () => {
  const [match, ...others] = await findAll(`${'x'.repeat(10_000)}needle${'y'.repeat(10_000)}`, 'NEEDLE');
  expect(match).toEqual({ offset: 9840, text: `${'x'.repeat(160)}needle${'y'.repeat(160)}` });
  expect(others).toEqual([]);
});
