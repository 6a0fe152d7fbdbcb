import { expect, test } from 'vitest';
import { describeStart } from '../model/explanation';
import { heuristicPlan } from './milp/heuristic';
import { turnsOf } from './milp/rolling';
import { Clock, limit, MINUTE, machine, Playground } from './testing';

const HOUR = 3600;
const full = { nodes: [{ freeCpus: 0 }] };

test('the expected start counts what runs and what is ahead, also within an array, and not while a rule holds the job', () => {
  const grid = new Clock({ box: machine(4) });
  const [first] = grid.submit({ cpus: 4, time: '1h' });
  expect(describeStart(grid.why(first))).toBe('Expected to start on box (main) at once.');
  grid.start();
  const array = grid.submit({ cpus: 4, time: '1h' }, 300);
  grid.start();
  expect(describeStart(grid.why(array[0]))).toBe(
    'Expected to start on box (main) in about 1h (80% range: 21m to 2h 45m).',
  );
  expect(grid.why(array[2])).toMatchObject({ ahead: 2, start: { wait: { seconds: 3 * HOUR } } });
  expect(grid.why(array[299])).toMatchObject({ ahead: 299, start: { wait: { seconds: 300 * HOUR } } });

  grid.configure({ limits: [limit({ jobs: 1 })] });
  expect(grid.why(array[0]).start).toBeUndefined();
});

test('a cluster that kept jobs waiting loses them to its twin, also after a restart', () => {
  const grid = new Playground({ orion: full, lyra: full });
  const choice = (playground) => {
    const [job] = playground.submit({ time: '1h' });
    const { start } = playground.broker.explain(job, playground.now);
    const [{ login }] = playground.cycle().dispatches;
    playground.end(job.id);
    expect(start.resource).toBe(login.resource.name);
    return start.resource;
  };
  expect(choice(grid)).toBe('orion');
  for (let round = 0; round < 10; round++) {
    grid.now += MINUTE;
    const [job] = grid.submit({ time: '1h', resource: 'orion' });
    grid.cycle();
    grid.now += 300 * MINUTE;
    grid.put(job.id, { startedAt: grid.now });
    grid.now += 60 * MINUTE;
    grid.end(job.id);
    for (const name of ['orion', 'lyra']) grid.survey(name, full);
  }
  expect(choice(grid)).toBe('lyra');

  const restarted = new Playground({ orion: full, lyra: full });
  for (const [resource, lessons] of grid.broker.takeLessons())
    restarted.broker.apply({ kind: 'lessons', resource, lessons });
  expect(choice(restarted)).toBe('lyra');
});

test('a plan puts an impatient job before a shorter one, unless priority or a limit says otherwise', () => {
  const startedAfterPlan = (policy = {}, priority = undefined) => {
    const grid = new Clock({ box: machine(4) });
    grid.submit({ cpus: 4, time: '1h' });
    grid.start();
    const [short] = grid.submit({ cpus: 4, time: '10m', acceptableWait: '1d', priority });
    const [impatient] = grid.submit({ cpus: 4, time: '2h', acceptableWait: '1h' }, 1, 'bob');
    const jobs = turnsOf({ starts: heuristicPlan(grid.broker.snapshot(grid.now), 'tardiness') });
    expect(jobs).toEqual([impatient.id, short.id]);
    grid.broker.apply({ kind: 'plan', jobs, gap: 0 });
    grid.configure(policy);
    grid.pass();
    return grid.start().map((id) => (id === short.id ? 'short' : 'impatient'));
  };
  expect(startedAfterPlan()).toEqual(['impatient']);
  expect(startedAfterPlan({}, 100)).toEqual(['short']);
  expect(startedAfterPlan({ limits: [limit({ jobs: 0, only: { user: ['bob'] } })] })).toEqual(['short']);
});
