import { afterEach, expect, test, vi } from 'vitest';
import { Attempts } from '../../server/engine/attempts';
import { Journal } from '../../server/store/journal';
import { translators } from '../../server/translators';
import { simulate } from './simulation';
import { withStore } from './store';

const SEEDS = 200;

afterEach(() => vi.restoreAllMocks());

test(`${SEEDS} seeds break no promise`, { timeout: 600_000 }, () =>
  withStore(async (store) => {
    for (let seed = 1; seed <= SEEDS; seed++) {
      expect((await simulate(store, seed)).violations, `npx tsx e2e/faults/replay.ts ${seed}`).toEqual([]);
    }
  }),
);

test('a seed replays step for step', () =>
  withStore(async (store) => {
    for (const seed of [1, 2, 3]) expect(await simulate(store, seed)).toEqual(await simulate(store, seed));
  }));

const { finish } = Attempts.prototype;
const { status, withdraw } = translators.slurm;

test.each([
  ['acts before it has recorded', /^(orphan|twice)/, () => vi.spyOn(Journal.prototype, 'flush').mockResolvedValue()],
  [
    'withdraws a job without taking its claim',
    /^twice/,
    () =>
      vi.spyOn(translators.slurm, 'withdraw').mockImplementation(function* (tasks) {
        yield* withdraw([], {});
        return tasks;
      }),
  ],
  [
    'believes exit 0 over the scheduler',
    /^wrong/,
    () =>
      vi.spyOn(Attempts.prototype, 'finish').mockImplementation(function (attempt, outcome, at) {
        finish.call(this, attempt, outcome.cause === 'memory' ? { ...outcome, cause: 'success' } : outcome, at);
      }),
  ],
  [
    'takes a failed query for the end of every job',
    /^(orphan|twice|wrong)/,
    () =>
      vi.spyOn(translators.slurm, 'status').mockImplementation(function* (tasks, settings) {
        try {
          return yield* status(tasks, settings);
        } catch {
          return new Map(tasks.map(({ id }) => [id, { state: 'ended', verdict: 'nodeFailure' }]));
        }
      }),
  ],
  [
    'drops a job that the site turned away',
    /^lost/,
    () =>
      vi.spyOn(Attempts.prototype, 'undo').mockImplementation(function (attempts) {
        for (const { id } of attempts) this.byId.delete(id);
      }),
  ],
  ['forgets its folders in a crash', /^litter/, () => vi.spyOn(Journal.prototype, 'spent').mockReturnValue()],
])('an engine that %s is found out', { timeout: 600_000 }, (_, expected, sabotage) =>
  withStore(async (store) => {
    sabotage();
    const found = [];
    for (let seed = 1; seed <= SEEDS && !found.some((line) => expected.test(line)); seed++) {
      found.push(...(await simulate(store, seed)).violations);
    }
    expect(found).toContainEqual(expect.stringMatching(expected));
  }),
);
