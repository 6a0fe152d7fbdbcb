import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseAd } from '../../classad';
import { analyse } from '.';
import { ads, naiveOffers } from './testing';

const copies = (count: number, attributes: string) =>
  Array(count).fill(parseAd(`[ ${attributes}; Requirements = START && TARGET.RequestMemory <= Memory ]`));
const MACHINES = [
  ...copies(12, 'OpSys = "LINUX"; Memory = 49152; Cpus = 8; START = true'),
  ...copies(5, 'OpSys = "LINUX"; Memory = 16384; Cpus = 32; START = TARGET.Hours <= 12'),
  ...copies(3, 'OpSys = "WINDOWS"; Memory = 131072; Cpus = 4; START = TARGET.Owner == "ada"'),
];
const analysed = (attributes: string) =>
  analyse(parseAd(`[ Owner = "bela"; Hours = 1; RequestMemory = 1024; ${attributes} ]`), MACHINES, 0);

test('counts what each clause leaves, and finds the nearest request that fits', () => {
  expect(analysed('RequestMemory = 65536; Requirements = OpSys == "LINUX" && Memory >= RequestMemory')).toEqual({
    machines: 20,
    matching: 0,
    clauses: [
      { text: 'OpSys == "LINUX"', alone: 17, remaining: 17 },
      { text: 'Memory >= RequestMemory', alone: 3, remaining: 0 },
    ],
    refusals: [],
    suggestions: [
      {
        changes: ['RequestMemory 48 GiB instead of 64 GiB'],
        machines: 12,
        text: 'RequestMemory 48 GiB instead of 64 GiB would fit 12 machines',
      },
    ],
  });
});

test.each([
  ['Requirements = TARGET.Cpus > 2 * 20', 'Cpus 31 instead of 40 would fit 5 machines'],
  ['Requirements = 64 <= Cpus', 'Cpus 32 instead of 64 would fit 5 machines'],
  ['Requirements = OpSys == "LINUS"', 'OpSys "LINUX" instead of "LINUS" would fit 17 machines'],
  ['Requirements = HasDocker && Cpus == 8', 'dropping HasDocker would fit 12 machines'],
  ['Hours = 13; Requirements = Cpus > 8', 'Hours 12 instead of 13 would fit 5 machines'],
  ['Requirements = Cpus >= 64 && HasDocker', 'Cpus 32 instead of 64 and dropping HasDocker would fit 5 machines'],
])('%s', (attributes, text) => {
  expect(analysed(attributes).suggestions[0].text).toBe(text);
});

test("names the owners' refusals, and does not suggest being someone else", () => {
  const { refusals, suggestions } = analysed('Requirements = OpSys == "WINDOWS"');
  expect(refusals).toEqual([{ text: 'TARGET.Owner == "ada"', machines: 3 }]);
  expect(suggestions.map(({ changes }) => changes)).toEqual([['OpSys "LINUX" instead of "WINDOWS"']]);
});

test('counts the same matches as the naive matcher, and suggests only when there are none', () => {
  fc.assert(
    fc.property(ads, fc.array(ads), (job, machines) => {
      const { matching, suggestions } = analyse(parseAd(job), machines.map(parseAd), 0);
      expect(matching).toBe(naiveOffers(job, new Map(machines.map((ad, id) => [String(id), ad])), 0).length);
      if (matching) expect(suggestions).toEqual([]);
    }),
  );
});
