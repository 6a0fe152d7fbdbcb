// Random ads whose expressions lead into each other, and a matcher too simple to be wrong.
import fc from 'fast-check';
import { type Ad, evaluate, isTrue, parseAd, rankOf, requirementsOf } from '../../classad';
import { obtain } from './obtain';
import type { Offer } from './pool';

const CLAUSES = [
  'true',
  'TARGET.a >= MY.a',
  'other.a != self.b',
  'TARGET.b < 3',
  'TARGET.b > 0',
  'c =!= 1',
  'START =!= false',
  'TARGET.Derived =!= 2',
  '(a > 1 || TARGET.c =?= undefined)',
  'TARGET[Which] =!= 0',
  'eval(strcat("TARGET.", Which)) =!= 1',
  'member(2, TARGET.Items) =!= true',
  'time() % 2 == 0',
  'countMatches(TARGET.Derived, { [ a = 1 ] }) >= 0 && b != 1',
];
const NUMBERS = ['TARGET.a', 'b - TARGET.b', 'TARGET.Derived', 'TARGET.c =?= 1', '"high"', 'TARGET.b / 2.0', '0'];

const sometimes = (...texts: string[]) => fc.option(fc.constantFrom(...texts), { freq: 3 });
const small = fc.constantFrom('0', '1', '2', '3');
const requirements = fc
  .array(fc.constantFrom('START', ...CLAUSES), { minLength: 1, maxLength: 2 })
  .map((clauses) => clauses.join(' && '));

export const ads: fc.Arbitrary<string> = fc
  .tuple(
    fc.record({
      a: small,
      b: small,
      c: sometimes('0', '1', '1.0', '"1"'),
      Unread: small,
      Which: sometimes('"a"', '"c"', '"Unread"'),
      Derived: sometimes('2', 'a + 1', 'TARGET.b', 'TARGET.c'),
      Items: sometimes('{ 1, 2 }', '{ MY.a }'),
      START: fc.constantFrom('true', 'true', 'TARGET.a < 3', 'TARGET.a > 0 && TARGET.a < 3', 'CurrentTime % 2'),
      Rank: sometimes(...NUMBERS),
    }),
    fc.constantFrom('Requirements', 'Constraint'),
    requirements,
  )
  .map(([attributes, name, text]) => {
    const entries = [...Object.entries(attributes), [name, text]].filter(([, value]) => value !== null);
    return `[ ${entries.map((entry) => entry.join(' = ')).join('; ')} ]`;
  });

function rankBy(my: Ad, target: Ad, now: number): number | undefined {
  const [requirements, rank] = [requirementsOf(my), my.get('rank')];
  if (!requirements || !isTrue(evaluate(requirements, my, target, { now }))) return undefined;
  return rankOf(rank && evaluate(rank, my, target, { now }));
}

const parsed = new Map<string, Ad>();

/** Every machine that matches, best first. */
export function naiveOffers(job: string, machines: Map<string, string>, now: number): Offer<string>[] {
  return [...machines]
    .flatMap(([id, machine]) => {
      const [ours, theirs] = [obtain(parsed, job, parseAd), obtain(parsed, machine, parseAd)];
      const [rank, machineRank] = [rankBy(ours, theirs, now), rankBy(theirs, ours, now)];
      return rank === undefined || machineRank === undefined ? [] : [{ id, rank, machineRank }];
    })
    .sort((a, b) => b.rank - a.rank || b.machineRank - a.machineRank);
}
