import fc from 'fast-check';
import { expect, test } from 'vitest';
import { makeAd, parseAd, parseExpression } from '../../classad';
import { type Offer, Pool } from '.';
import { ads, naiveOffers } from './testing';

const ids = fc.nat(70).map(String);
const steps = fc.oneof(
  fc.record({ set: ids, ad: ads }),
  fc.record({ remove: ids }),
  fc.record({ job: fc.nat(3), limit: fc.option(fc.nat(4), { nil: undefined }), now: fc.nat(3000) }),
);
const ranksOf = (offers: Offer<string>[]) => offers.map(({ rank, machineRank }) => [rank, machineRank]);

test.each([
  ['with its memory', undefined],
  ['when it keeps forgetting', 20_000],
])('a changing pool answers as the naive matcher does, %s', (_, memoBytes) => {
  let offered = 0;
  const inputs = [
    fc.array(ads, { maxLength: 70, size: 'max' }),
    fc.array(ads, { minLength: 4, maxLength: 4 }),
    fc.array(steps, { minLength: 60, maxLength: 60 }),
  ] as const;
  fc.assert(
    fc.property(...inputs, (initial, jobs, steps) => {
      const pool = new Pool<string>(memoBytes);
      const machines = new Map(initial.map((ad, id) => [String(id), ad]));
      for (const [id, ad] of machines) pool.set(id, parseAd(ad));
      for (const step of steps) {
        if ('set' in step) {
          machines.set(step.set, step.ad);
          pool.set(step.set, parseAd(step.ad));
        } else if ('remove' in step) {
          machines.delete(step.remove);
          pool.delete(step.remove);
        } else {
          const expected = naiveOffers(jobs[step.job], machines, step.now);
          const offers = pool.matches(parseAd(jobs[step.job]), step.now, { limit: step.limit });
          expect(ranksOf(offers)).toEqual(ranksOf(expected.slice(0, step.limit)));
          expect(expected).toEqual(expect.arrayContaining(offers));
          expect(new Set(offers.map(({ id }) => id)).size).toBe(offers.length);
          offered += offers.length;
        }
      }
    }),
    { numRuns: 25 },
  );
  expect(offered).toBeGreaterThan(200);
});

function poolOf(...machines: string[]): Pool<number> {
  const pool = new Pool<number>();
  for (const [id, text] of machines.entries()) pool.set(id, parseAd(text));
  return pool;
}

test('an ad without Requirements matches nothing', () => {
  const pool = poolOf('[]', '[ Requirements = true ]');
  expect(pool.matches(parseAd('[ Requirements = true ]'), 0).map(({ id }) => id)).toEqual([1]);
  expect(pool.matches(parseAd('[]'), 0)).toEqual([]);
});

test('a search can be kept to some machines', () => {
  const pool = poolOf(...Array(40).fill('[ Requirements = true ]'));
  expect(pool.matches(parseAd('[ Requirements = true ]'), 0, { among: [35, 99] }).map(({ id }) => id)).toEqual([35]);
});

test('a machine that is kept for a user is put to no one else', () => {
  const pool = poolOf('[ Requirements = true ]');
  pool.set(1, parseAd('[ Requirements = true ]'), 'ada');
  const found = (search: object) => pool.matches(parseAd('[ Requirements = true ]'), 0, search).map(({ id }) => id);
  expect([found({ user: 'ada' }), found({ user: 'bela' }), found({})]).toEqual([[0, 1], [0], [0]]);
  expect([found({ user: 'ada', among: [1] }), found({ user: 'bela', among: [1] })]).toEqual([[1], []]);
  pool.set(1, parseAd('[ Requirements = true ]'), 'bela');
  expect([found({ user: 'ada' }), found({ user: 'bela' })]).toEqual([[0], [0, 1]]);
});

test('jobs are one group until a machine looks at how they differ', () => {
  const pool = poolOf('[ Requirements = TARGET.Cpus < 4 ]');
  const jobs = ['ada', 'bela'].map((Owner) => makeAd({ Owner, Cpus: 1 }, { Requirements: parseExpression('true') }));
  expect(pool.groupOf(jobs[0])).toBe(pool.groupOf(jobs[1]));
  const { version } = pool;
  pool.set(1, parseAd('[ START = TARGET.Owner == "ada"; Requirements = START ]'));
  expect(pool.version).not.toBe(version);
  expect(pool.groupOf(jobs[0])).not.toBe(pool.groupOf(jobs[1]));
});

test('a runaway job matches nothing, and leaves the answers of others alone', () => {
  const pool = poolOf(...Array.from({ length: 100 }, (_, n) => `[ Name = "m${n}"; Requirements = true ]`));
  const doubling = Array.from({ length: 40 }, (_, n) => `a${n + 1} = strcat(a${n}, a${n})`).join('; ');
  expect(pool.matches(parseAd(`[ a0 = Name; ${doubling}; Requirements = size(a40) > 0 ]`), 0)).toEqual([]);
  expect(pool.matches(parseAd('[ a40 = Name; Requirements = size(a40) > 0 ]'), 0)).toHaveLength(100);
});
