import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { answer } from './cases';

// Generated expressions, each with the value that the library of HTCondor 25.14.1 gives.
const cases = readFileSync(new URL('htcondor-cases.jsonl', import.meta.url), 'utf8')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));
const families = [...new Set(cases.map(({ id }) => id.split('-')[0]))];

function comparable({ type, value }: { type: string; value?: unknown }): unknown {
  if (Array.isArray(value)) return value.map(comparable);
  if (typeof value === 'number') return [type, value.toPrecision(13)];
  if (type !== 'record') return [type, value];
  return Object.fromEntries(Object.entries(value!).map(([name, entry]) => [name.toLowerCase(), comparable(entry)]));
}

test.each(families)('agrees with HTCondor: %s', (family) => {
  for (const known of cases.filter(({ id }) => id.startsWith(`${family}-`))) {
    expect(comparable(answer(known, { now: Date.UTC(2026, 0) })), `${known.id}: ${known.expr}`).toEqual(
      comparable(known.expect),
    );
  }
});
