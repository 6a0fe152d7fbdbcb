import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { Login, PilotWork } from '../../broker/types';
import { validate } from '../../model/fields';
import { type JobFile, jobFile } from '../../model/job-file';
import { pilotSettings, suitsPilot } from '../../model/pilots';
import { resourceFile } from '../../model/resource';
import type { Partition } from '../../model/survey';
import { GiB, MiB } from '../../model/units';
import { demandOf, newPilots } from './sizing';

const partition = { name: 'main', nodes: ['a'], maxTimeSeconds: 1800 } as Partition;
const login = {
  hasQueue: true,
  settings: {},
  features: ['cpus', 'memory'],
  survey: { partitions: [partition], nodes: [{ name: 'a', up: true, cpus: 16, memoryBytes: 32 * GiB }] },
} as Login;
const settings = validate(pilotSettings, { server: 'https://grid.example.org', most: 3 });
const specOf = (job: JobFile) => validate(jobFile, { script: 'true', time: '1m', ...job });

function work(count: number, job: JobFile = {}, ownerId = 'ada'): PilotWork {
  return {
    login,
    partition: 'main',
    spec: specOf(job),
    ownerId,
    jobs: Array.from({ length: count }, (_, at) => `1.${at}`),
  };
}
const cpusFor = (...waiting: PilotWork[]) => newPilots(login, settings, waiting, []).map(({ cpus }) => cpus);

test('pilots are as large as the work, up to the limits', () => {
  expect(cpusFor(work(1))).toEqual([1]);
  expect(cpusFor(work(6), work(5))).toEqual([8, 3]);
  expect(cpusFor(work(2000))).toEqual([8, 8, 8]);
  expect(cpusFor(work(2, { cpus: 12 }))).toEqual([12, 12]);
  expect(newPilots(login, settings, [work(3, { memory: '10G' })], [])).toMatchObject([
    { cpus: 3, memoryBytes: 30 * GiB + 128 * MiB, timeSeconds: 1800 },
  ]);
});

test("neither one user's work nor one shape's keeps out another's", () => {
  expect(cpusFor(work(2000), work(1, { cpus: 3 }), work(1, {}, 'bob'))).toEqual([8, 3, 1, 8]);
});

test('every pilot fits a node and a job, and none is added while they are coming', () => {
  const some = fc.tuple(fc.integer({ min: 1, max: 50 }), fc.integer({ min: 1, max: 16 }), fc.nat(32));
  fc.assert(
    fc.property(fc.array(some, { minLength: 1, maxLength: 5 }), (shapes) => {
      const waiting = shapes.map(([count, cpus, gibibytes]) =>
        work(count, { cpus, memory: gibibytes ? `${gibibytes}G` : undefined }),
      );
      const sizes = newPilots(login, settings, waiting, []);
      expect(sizes.length).toBeGreaterThan(0);
      expect(sizes.length).toBeLessThanOrEqual(settings.most);
      for (const { demand, cpus, memoryBytes = 0 } of sizes) {
        const { spec } = waiting.find((each) => demandOf(each) === demand)!;
        expect(cpus >= spec.cpus && cpus <= 16).toBe(true);
        expect(memoryBytes >= (spec.memoryBytes ?? 0) * (cpus / spec.cpus) && memoryBytes <= 32 * GiB).toBe(true);
      }
      const coming = sizes.map((size) => ({ ...size, isComing: true }));
      expect(newPilots(login, settings, waiting, coming)).toEqual([]);
    }),
  );
});

test.each<[JobFile, boolean]>([
  [{ cpus: 4, memory: '1G' }, true],
  [{ time: undefined }, false],
  [{ time: '28m' }, true],
  [{ time: '29m' }, false],
  [{ gpus: 1 }, false],
  [{ account: 'other' }, false],
  [{ requirements: 'Nodes > 3' }, false],
])('%o suits a pilot: %s', (job, suits) => expect(suitsPilot(specOf(job), 3600, partition)).toBe(suits));

test.each([
  [{ kind: 'local', pilots: { server: 'https://grid.example.org' } }, 'only for a batch system'],
  [{ pilots: { server: 'grid.example.org' } }, 'an address such as'],
  [{ pilots: { server: 'https://grid.example.org', time: '10m' } }, 'more than longestJob'],
])('%o is refused', (file, message) =>
  expect(() => validate(resourceFile, { name: 'orion', kind: 'slurm', ...file })).toThrow(message),
);
