// No job waits longer than it must, whatever changes around it.
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { seededRandom } from '../classad/evaluate';
import { sum } from '../model/lists';
import { Clock, limit, MINUTE, machine, someLogin } from './testing';

const window = (more) => ({ name: 'w', resource: 'a', from: 0, to: 600 * MINUTE, users: [], projects: [], ...more });

test('after every cycle no queued job could start, and in the end all have run', () => {
  const policies = fc
    .tuple(fc.integer({ min: 2, max: 12 }), fc.integer({ min: 1, max: 6 }), fc.integer({ min: 1, max: 8 }), fc.nat(60))
    .map(([slots, jobs, cpus, from]) => ({
      queues: [{ name: 'q', ordering: 'tickets', slots }],
      limits: [
        limit({ jobs, per: ['user'] }),
        limit({ name: 'l', licences: { matlab: 2 } }),
        limit({ name: 'c', cpus: cpus + 2, only: { user: ['ada'], resource: ['a', 'b'] } }),
      ],
      reservations: [window({ cpus, from: from * MINUTE, to: (from + 30) * MINUTE, users: ['bob'] })],
    }));
  const submissions = fc.record({
    owner: fc.constantFrom('ada', 'bob'),
    count: fc.integer({ min: 1, max: 3 }),
    file: fc.record({
      cpus: fc.constantFrom(1, 1, 2, 4, 6, 8),
      memory: fc.constantFrom(undefined, '6G'),
      time: fc.constantFrom('20s', '5m', '20m', undefined),
      queue: fc.constantFrom('q', undefined),
      resource: fc.constantFrom(undefined, undefined, 'a'),
      priority: fc.constantFrom(0, 900),
      licences: fc.constantFrom({}, { matlab: 1 }),
    }),
  });
  const steps = fc.oneof(
    { weight: 6, arbitrary: submissions },
    { weight: 6, arbitrary: fc.record({ seconds: fc.constantFrom(1, 30, 600) }) },
    fc.record({ policy: policies }),
    fc.record({ cancel: fc.nat() }),
    fc.record({ top: fc.nat() }),
  );
  fc.assert(
    fc.property(policies, fc.array(steps, { minLength: 10, maxLength: 50 }), fc.nat(), (policy, steps, seed) => {
      const grid = new Clock({ a: machine(), b: machine(6) }, policy);
      grid.usedPart = seededRandom(seed);
      const queued = () => [...grid.jobs.values()].filter(({ place }) => !place);
      function settle() {
        // A reserved start that ends within one cycle frees its room for the next.
        while (grid.start().length);
        for (const job of queued()) expect(grid.why(job).summary, job.id).not.toContain('can start now');
      }
      for (const { file, count, owner, seconds, policy, cancel, top } of steps) {
        const chosen = queued()[(cancel ?? top) % queued().length];
        if (file) grid.submit(file, count, owner);
        else if (seconds) grid.pass(1000 * seconds);
        else if (policy) grid.configure(policy);
        else if (chosen && top === undefined) grid.end(chosen.id);
        else if (chosen) grid.set({ ...chosen, top: { at: grid.now, ofAll: true } });
        settle();
      }
      while (grid.ends.size || grid.now < 100 * MINUTE) {
        grid.pass(10 * MINUTE);
        settle();
      }
      for (const job of queued()) expect(grid.why(job).runnable, grid.why(job).summary).toBe(false);
    }),
    { numRuns: 15 },
  );
});

describe('a reserved start', () => {
  function withWideJob(policy = {}) {
    const grid = new Clock({ a: machine(4) }, policy);
    grid.submit({ time: '1h' });
    grid.start();
    const [wide] = grid.submit({ cpus: 4, time: '1h' });
    grid.start();
    return { grid, wide };
  }

  test.each([
    ['a change of the configuration', (grid) => grid.configure({ defaultTickets: 5 })],
    ['a move to the top', (grid, wide) => grid.set({ ...wide, top: { at: 0, ofAll: false } })],
  ])('outlasts %s', (_, change) => {
    const { grid, wide } = withWideJob();
    change(grid, wide);
    grid.submit({ time: '5h', priority: 1000 }, 1, 'root');
    expect(grid.start()).toEqual([]);
    expect(grid.why(wide).reservedStart).toBe(60 * MINUTE);
  });

  test('is not promised for a time at which the job would run into maintenance', () => {
    const { grid, wide } = withWideJob({ reservations: [window({ from: 90 * MINUTE })] });
    expect(grid.why(wide).reservedStart).toBeUndefined();
    grid.submit({ time: '80m' });
    expect(grid.start()).toHaveLength(1);
  });

  test('is given up at a machine that no longer accepts the job', () => {
    const { grid, wide } = withWideJob({ queues: [{ name: 'q', ordering: 'tickets', slots: 4 }], defaultQueue: 'q' });
    grid.pass();
    grid.survey('a', { ...machine(4), partitions: [{ requirements: 'TARGET.RequestCpus < 4' }] });
    const [small] = grid.submit({ time: '1h' });
    expect(grid.start()).toEqual([small.id]);
    expect(grid.why(wide).reservedStart).toBeUndefined();
  });

  test('lets a wide job through beside a reservation of a part of the machine', () => {
    const reservations = [window({ cpus: 2, users: ['root'], to: 1e6 * MINUTE })];
    const grid = new Clock({ a: machine(8) }, { reservations });
    grid.usedPart = seededRandom(1);
    grid.submit({ time: '10m' }, 200, 'bob');
    grid.start();
    const [wide] = grid.submit({ cpus: 6, time: '10m' });
    while (!grid.starts.has(wide.id)) {
      grid.pass();
      grid.start();
    }
    expect(grid.starts.get(wide.id)).toBeLessThanOrEqual(20 * MINUTE);
  });

  test('leaves a reservation to those whom it is for', () => {
    const grid = new Clock({ a: machine(8) }, { reservations: [window({ cpus: 2, users: ['root'] })] });
    grid.submit({ time: '10m' });
    grid.start();
    const [wide] = grid.submit({ cpus: 6, time: '10m' });
    grid.start();
    const own = grid.submit({ time: '1h' }, 3, 'root');
    expect(grid.start()).toEqual([own[0].id, own[1].id]);
    expect(grid.why(wide).reservedStart).toBe(10 * MINUTE);
  });
});

test('the room of a pre-empted job goes to no other while the rest take their checkpoints', () => {
  const grid = new Clock({ a: machine(2) });
  const [slow, quick] = [grid.submit()[0], grid.submit({ time: '1h' })[0]];
  for (const id of grid.start()) grid.set({ ...grid.jobs.get(id), preemptible: true });
  const [urgent] = grid.submit({ cpus: 2, priority: 1000 }, 1, 'root');
  for (const { job } of grid.cycle().preemptions) grid.put(job, { leaving: true });
  grid.start();
  grid.set(quick);
  expect(grid.start()).toEqual([]);
  grid.end(slow.id);
  expect(grid.start()).toEqual([urgent.id]);
});

test('a job that gives no time is sent with the most that its queue then allows', () => {
  const queue = (maxTimeSeconds) => ({ queues: [{ name: 'q', ordering: 'tickets', maxTimeSeconds }] });
  const grid = new Clock({ a: machine(2) }, queue(60));
  const [job] = grid.submit({ queue: 'q' });
  grid.configure(queue(120));
  expect(grid.cycle().dispatches).toMatchObject([{ spec: { timeSeconds: 120 } }]);

  grid.put(job.id, { startedAt: 0, timeSeconds: 120 });
  grid.configure(queue(30));
  const [wide] = grid.submit({ cpus: 2 });
  grid.start();
  expect(grid.why(wide).reservedStart).toBe(2 * MINUTE);
});

test('a pending job keeps its place while its queue is closed', () => {
  const hours = [{ days: [4], from: 0, to: 10, timeZone: 'UTC' }];
  const busy = { nodes: [{ freeCpus: 0 }] };
  const grid = new Clock({ a: busy, b: busy }, { queues: [{ name: 'q', ordering: 'tickets', hours }] });
  grid.submit({ queue: 'q' });
  grid.cycle();
  grid.now = 11 * MINUTE;
  grid.survey('b', machine());
  expect(grid.cycle().moves).toEqual([]);
  grid.configure({ queues: [{ name: 'q', ordering: 'tickets' }] });
  expect(grid.cycle().moves).toHaveLength(1);
});

test('no job is pre-empted on a machine that ends too soon for the urgent one', () => {
  const grid = new Clock({ a: { nodes: [{ cpus: 1 }], login: { hasQueue: false, endsAt: 30 * MINUTE } } });
  const [job] = grid.submit({ time: '10m' });
  grid.start();
  grid.set({ ...grid.jobs.get(job.id), preemptible: true });
  grid.submit({ time: '1h', priority: 9 }, 1, 'root');
  expect(grid.cycle().preemptions).toEqual([]);
});

test('an urgent job pre-empts also from behind one of its owner that can run nowhere', () => {
  const grid = new Clock({ a: machine(1) });
  const [job] = grid.submit();
  grid.start();
  grid.set({ ...grid.jobs.get(job.id), preemptible: true });
  grid.submit({ cpus: 64, priority: 10 }, 1, 'root');
  grid.submit({ priority: 9 }, 1, 'root');
  expect(grid.cycle().preemptions).toHaveLength(1);
});

test('a user who is listed twice in a department counts once', () => {
  const grid = new Clock(
    { a: machine() },
    { departments: [{ name: 'd', users: ['ada', 'ada'] }], limits: [limit({ jobs: 2, per: ['department'] })] },
  );
  grid.submit({}, 3);
  expect(grid.start()).toHaveLength(2);
  grid.pass();
  expect(grid.start()).toHaveLength(1);
});

describe('with pilots', () => {
  const cluster = { nodes: [{ cpus: 64 }], login: { pilotSeconds: 600 } };
  function addPilot(grid, id) {
    const login = someLogin(id, 'a', { nodes: [{ cpus: 4 }], login: { hasQueue: false, machine: `pilot ${id}` } });
    grid.broker.apply({ kind: 'login', login });
  }

  test.each([
    ['maintenance', { reservations: [window({})] }],
    ['a limit of the resource', { limits: [limit({ jobs: 1, per: ['resource'] })] }],
  ])('none is asked for by jobs that %s keeps out', (_, policy) => {
    const grid = new Clock({ a: cluster });
    grid.submit({ time: '1h' });
    grid.start();
    grid.submit({ time: '1m' }, 5);
    expect(grid.broker.pilotWork(0)).toHaveLength(1);
    grid.configure(policy);
    expect(grid.broker.pilotWork(0)).toEqual([]);
  });

  test('a reservation counts against the whole cluster, and not against each pilot', () => {
    const grid = new Clock({ a: cluster }, { reservations: [window({ cpus: 58, users: ['bob'] })] });
    for (const id of [1, 2]) addPilot(grid, id);
    grid.submit({ time: '1m' }, 20);
    grid.start();
    expect(sum(grid.running(), ({ spec }) => spec.cpus)).toBe(6);
  });
});
