import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { seededRandom } from '../classad/evaluate';
import { sum } from '../model/lists';
import { DEFAULT_POLICY } from '../model/policy';
import { Clock, limit, MINUTE, machine } from './testing';

const project = (name, tickets = 100, more = {}) => ({ name, tickets, functional: 0, override: 0, ...more });

describe('ordering', () => {
  function served(policy, submit) {
    const grid = new Clock({ a: machine(1) }, policy);
    const jobs = submit(grid).flat();
    for (grid.start(); grid.ends.size; grid.start()) grid.pass();
    return [...grid.starts.keys()].map((id) => jobs.findIndex((job) => job.id === id));
  }
  const three = (grid) => [grid.submit({ priority: -5 }), grid.submit(), grid.submit({ priority: 9 }, 1, 'bob')];
  const queue = (ordering) => ({ queues: [{ name: 'q', ordering }], defaultQueue: 'q' });

  test('FIFO ignores priority, and POSIX priority follows it', () => {
    expect(served(queue('fifo'), three)).toEqual([0, 1, 2]);
    expect(served(queue('priority'), three)).toEqual([2, 1, 0]);
  });

  test('a deadline, override tickets and the top of the queue each come first', () => {
    expect(served({}, (grid) => [grid.submit(), grid.submit({ deadline: MINUTE }, 1, 'bob')])).toEqual([1, 0]);
    const projects = [project('p', 100, { override: 500 })];
    expect(served({ projects }, (grid) => [grid.submit(), grid.submit({ project: 'p' })])).toEqual([1, 0]);
    const moved = (ofAll) => (grid) => {
      const jobs = [grid.submit({}, 1, 'bob'), grid.submit(), grid.submit()];
      grid.broker.apply({ kind: 'job', job: { ...jobs[2][0], top: { at: 0, ofAll } } });
      return jobs;
    };
    expect([served(queue('fifo'), moved(false)), served(queue('fifo'), moved(true))]).toEqual([
      [0, 2, 1],
      [2, 0, 1],
    ]);
  });

  test('past usage counts against a user, and fades', () => {
    const used = (days) => (grid) => {
      grid.broker.apply({ kind: 'usage', ownerId: 'ada', cpuSeconds: 1e5, at: -days * 1440 * MINUTE });
      grid.broker.apply({ kind: 'usage', ownerId: 'bob', cpuSeconds: 2e4, at: 0 });
      return [grid.submit(), grid.submit({}, 1, 'bob')];
    };
    expect([served({}, used(0)), served({}, used(28))]).toEqual([
      [1, 0],
      [0, 1],
    ]);
  });

  test("one user's 10,000 jobs do not keep another's first past the next free slot", () => {
    const grid = new Clock({ a: machine(4) });
    grid.usedPart = seededRandom(1);
    grid.submit({ time: '1h' }, 10_000);
    grid.start();
    const [first] = grid.submit({}, 1, 'bob');
    grid.pass();
    expect(grid.start()).toEqual([first.id]);
  });
});

describe('shares', () => {
  function sharesOf(projects, busy, seed = 1) {
    const random = seededRandom(seed);
    const grid = new Clock({ a: machine(32) }, { projects });
    grid.usedPart = () => 0.3 + 0.7 * random();
    const used = Object.fromEntries(busy.map((name) => [name, 0]));
    for (let step = 0; step < 1200; step++) {
      for (const [at, name] of busy.entries()) {
        const queued = [...grid.jobs.values()].filter(({ spec, place }) => spec.project === name && !place);
        // Each project has its own mix, so that none gains from the shape of its jobs.
        for (let more = queued.length; more < 12; more++) {
          const job = {
            project: name,
            cpus: 2 ** Math.floor(random() * (5 - at)),
            time: `${Math.ceil(random() * 60 * (at + 1))}m`,
          };
          grid.submit(job, 1, at || random() < 0.5 ? 'ada' : 'bob');
        }
      }
      grid.start();
      const [before, running] = [grid.now, grid.running()];
      grid.pass();
      for (const { spec } of running) used[spec.project] += spec.cpus * (grid.now - before);
    }
    return busy.map((name) => (100 * used[name]) / sum(busy, (each) => used[each]));
  }
  const within2 = (...expected) =>
    expected.map((share) => expect.toSatisfy((value) => Math.abs(value - share) <= 2, `${share}`));
  const PROJECTS = [project('a', 50), project('b', 30), project('c', 20)];

  test.each([1, 2])('tickets 50:30:20 give those shares within 2 points (seed %i)', (seed) => {
    expect(sharesOf(PROJECTS, ['a', 'b', 'c'], seed)).toEqual(within2(50, 30, 20));
  });

  test("an idle project's share goes to the others", () => {
    expect(sharesOf(PROJECTS, ['b', 'c'])).toEqual(within2(60, 40));
  });

  test('a share is divided down the tree', () => {
    const projects = [
      project('top', 60),
      project('a', 1, { parent: 'top' }),
      project('b', 2, { parent: 'top' }),
      project('c', 40),
    ];
    expect(sharesOf(projects, ['a', 'b', 'c'])).toEqual(within2(20, 40, 40));
  });

  test.each(['balanced', 'tickets'])('under %s, shares hold when an empty grid is filled at once', (ordering) => {
    const projects = [project('top', 80), project('a', 1, { parent: 'top' }), project('b', 20)];
    const grid = new Clock({ a: machine(100) }, { projects, queues: [{ name: 'q', ordering }], defaultQueue: 'q' });
    for (const name of ['a', 'b']) grid.submit({ project: name }, 100);
    grid.start();
    expect([grid.running().filter(({ spec }) => spec.project === 'a').length]).toEqual(within2(80));
  });

  test.each([
    ['a user', 'tickets', 'top', 'top'],
    ['a subproject', 'tickets', 'busy', 'light'],
    ['a subproject', 'balanced', 'busy', 'light'],
  ])('what %s with one job leaves stays with its siblings, under %s', (_, ordering, busy, light) => {
    const below = ['busy', 'light'].map((name) => project(name, 1, { parent: 'top' }));
    const projects = [project('top'), ...below, project('other')];
    const grid = new Clock({ a: machine(100) }, { projects, queues: [{ name: 'q', ordering }], defaultQueue: 'q' });
    grid.usedPart = seededRandom(1);
    const [lone] = grid.submit({ project: light }, 1, 'bob');
    grid.start();
    grid.ends.set(lone.id, Infinity);
    for (const name of [busy, 'other']) grid.submit({ project: name, time: '1h' }, 1000);
    let [ours, all] = [0, 0];
    for (let step = 0; step < 1000; step++) {
      grid.start();
      const [before, running] = [grid.now, grid.running()];
      grid.pass();
      ours += running.filter(({ spec }) => spec.project !== 'other').length * (grid.now - before);
      all += running.length * (grid.now - before);
    }
    expect([(100 * ours) / all]).toEqual(within2(50));
  });

  test('functional tickets share what runs now', () => {
    const projects = [project('a', 1, { functional: 3 }), project('b', 1, { functional: 1 })];
    const grid = new Clock({ a: machine(16) }, { projects, weights: { ...DEFAULT_POLICY.weights, share: 0 } });
    for (const { name } of projects) grid.submit({ project: name }, 100);
    grid.start();
    expect(grid.running().filter(({ spec }) => spec.project === 'a').length).toBeOneOf([11, 12, 13]);
  });
});

describe('reasons', () => {
  const window = { name: 'w', resource: 'a', from: 30 * MINUTE, to: 90 * MINUTE, users: [], projects: [] };
  const NIGHTS = [{ days: [0, 1, 2, 3, 4, 5, 6], from: 22 * 60, to: 6 * 60, timeZone: 'Asia/Tokyo' }];
  test.each([
    [{ queues: [{ name: 'q', ordering: 'tickets', slots: 1 }] }, { queue: 'q' }, true, 'the 1 slot of the queue q'],
    [{ queues: [{ name: 'q', ordering: 'tickets', hours: NIGHTS }] }, { queue: 'q' }, true, 'the queue q to open'],
    [{ limits: [limit({ jobs: 1, per: ['user'] })] }, {}, true, 'the limit "cap" of 1 job for each user'],
    [{ limits: [limit({ cpus: 1, per: ['resource'] })] }, {}, true, 'the limit "cap" of 1 cpu for each resource'],
    [{ limits: [limit({ licences: { matlab: 1 } })] }, { licences: { matlab: 1 } }, true, '1 matlab licence'],
    [{ reservations: [window] }, { time: '1h' }, true, 'the maintenance window "w"'],
    [{ reservations: [{ ...window, cpus: 7, users: ['bob'] }] }, { time: '1h' }, true, 'the reservation "w"'],
    [{}, { queue: 'q' }, false, 'no queue named q'],
    [{}, { licences: { matlab: 1 } }, false, 'no licence named matlab'],
    [
      { queues: [{ name: 'q', ordering: 'tickets', slots: 1 }] },
      { queue: 'q', cpus: 2 },
      false,
      'alone needs more than',
    ],
    [
      { queues: [{ name: 'q', ordering: 'tickets', users: ['bob'] }] },
      { queue: 'q' },
      false,
      'may not use the queue q',
    ],
    [
      { queues: [{ name: 'q', ordering: 'tickets', maxTimeSeconds: 60 }] },
      { queue: 'q', time: '2m' },
      false,
      'at most 1m',
    ],
    [{ queues: [{ name: 'q', ordering: 'tickets', slots: 0 }] }, { queue: 'q' }, false, 'q is closed'],
    [{ departments: [{ name: 'd', users: ['ada'], queues: ['q'] }] }, {}, false, 'only some queues'],
    [{ departments: [{ name: 'd', users: ['ada'], resources: [] }] }, {}, false, 'department may not use it'],
  ])('%j holds %j', (policy, file, runnable, words) => {
    const grid = new Clock({ a: machine() }, policy);
    const [, second] = grid.submit(file, 2);
    expect(grid.start()).not.toContain(second.id);
    expect(grid.why(second)).toMatchObject({ runnable, summary: expect.stringContaining(words) });
  });

  test('a queue opens by the clock of its own zone', () => {
    const grid = new Clock({ a: machine() }, { queues: [{ name: 'q', ordering: 'tickets', hours: NIGHTS }] });
    grid.submit({ queue: 'q' });
    grid.now = (13 * 60 - 1) * MINUTE;
    expect(grid.start()).toEqual([]);
    grid.now += MINUTE;
    expect(grid.start()).toHaveLength(1);
  });

  test('a job pending at a cluster is withdrawn once it would run into a maintenance window', () => {
    const grid = new Clock({ a: { nodes: [{ freeCpus: 0 }] } }, { reservations: [window] });
    grid.submit({ time: '20m' });
    expect(grid.cycle()).toMatchObject({ dispatches: { length: 1 }, moves: [] });
    grid.now = 11 * MINUTE;
    expect(grid.cycle().moves).toHaveLength(1);
  });

  test('a job that matches nothing is told the smallest change', () => {
    const grid = new Clock({ a: machine(), b: machine() });
    expect(grid.why(grid.submit({ memory: '64G' })[0]).analysis.suggestions[0]).toMatch(
      /16 GiB instead of 64 GiB would fit 2 machines/,
    );
  });
});

test('a job of higher priority pre-empts only as many willing jobs as it needs, and gets their room', () => {
  const grid = new Clock({ a: machine(4) });
  const jobs = grid.submit({}, 10);
  grid.start();
  for (const { id } of jobs.slice(1, 4))
    grid.broker.apply({ kind: 'job', job: { ...grid.jobs.get(id), preemptible: true } });
  grid.submit({ cpus: 4, priority: 5 }, 1, 'root');
  expect(grid.cycle().preemptions).toEqual([]);
  const [urgent] = grid.submit({ cpus: 2, priority: 9 }, 1, 'root');
  const { preemptions } = grid.cycle();
  expect(preemptions).toHaveLength(2);
  for (const { job } of preemptions) {
    expect(grid.start()).toEqual([]);
    grid.end(job);
  }
  expect(grid.start()).toEqual([urgent.id]);
});

describe('over random workloads', () => {
  const files = fc.array(
    fc.record({
      after: fc.nat(20),
      owner: fc.constantFrom('ada', 'bob'),
      count: fc.integer({ min: 1, max: 3 }),
      file: fc.record({
        cpus: fc.integer({ min: 1, max: 8 }),
        memory: fc.constantFrom('1G', '6G'),
        time: fc.constantFrom('5m', '20m', '2h'),
        queue: fc.constantFrom('q', undefined),
        priority: fc.constantFrom(0, -3, 900),
        licences: fc.constantFrom({}, { matlab: 1 }),
      }),
    }),
    { minLength: 5, maxLength: 30 },
  );
  const sizes = fc.tuple(
    fc.integer({ min: 2, max: 12 }),
    fc.integer({ min: 1, max: 6 }),
    fc.integer({ min: 1, max: 8 }),
    fc.nat(),
  );

  function play(grid, arrivals, check) {
    const due = arrivals.map((arrival, at) => ({
      ...arrival,
      at: sum(arrivals.slice(0, at + 1), ({ after }) => after * MINUTE),
    }));
    while (due.length || grid.ends.size || grid.now < 300 * MINUTE) {
      while (due[0]?.at <= grid.now) {
        const { file, count, owner } = due.shift();
        grid.submit(file, count, owner);
      }
      grid.start();
      check();
      grid.pass(due.length ? due[0].at - grid.now : 30 * MINUTE);
      if (!due.length) grid.start();
    }
    for (const job of grid.jobs.values()) expect(grid.why(job).runnable, grid.why(job).summary).toBe(false);
  }

  test('no slot count, limit or reservation is exceeded, and every job that can run does', () => {
    fc.assert(
      fc.property(files, sizes, (arrivals, [slots, jobs, kept, seed]) => {
        const booking = {
          name: 'r',
          resource: 'a',
          cpus: kept,
          from: 60 * MINUTE,
          to: 120 * MINUTE,
          users: ['bob'],
          projects: [],
        };
        const maintenance = { name: 'm', resource: 'b', from: 90 * MINUTE, to: 150 * MINUTE, users: [], projects: [] };
        const grid = new Clock(
          { a: machine(), b: machine(6) },
          {
            queues: [{ name: 'q', ordering: 'tickets', slots }],
            limits: [
              limit({ jobs, per: ['user'] }),
              limit({ name: 'l', licences: { matlab: 2 } }),
              limit({ name: 'c', cpus: 5, only: { user: ['ada'], resource: ['b'] } }),
            ],
            reservations: [booking, maintenance],
          },
        );
        grid.usedPart = seededRandom(seed);
        play(grid, arrivals, () => {
          const cpus = (jobs) => sum(jobs, ({ spec }) => spec.cpus);
          const ofAda = ({ ownerId }) => ownerId === 'ada';
          const during = ({ from, to }, jobs) =>
            grid.now < to ? jobs.filter(({ id }) => grid.ends.get(id) > from) : [];
          const running = grid.running();
          expect(cpus(running.filter(({ spec }) => spec.queue))).toBeLessThanOrEqual(slots);
          expect(running.filter(ofAda).length).toBeLessThanOrEqual(jobs);
          expect(sum(running, ({ spec }) => spec.licences?.matlab)).toBeLessThanOrEqual(2);
          expect(cpus(grid.at('b').filter(ofAda))).toBeLessThanOrEqual(5);
          expect(cpus(grid.at('a'))).toBeLessThanOrEqual(8);
          expect(cpus(during(booking, grid.at('a').filter(ofAda)))).toBeLessThanOrEqual(8 - kept);
          expect(during(maintenance, grid.at('b'))).toEqual([]);
        });
      }),
      { numRuns: 40 },
    );
  });

  test('backfilling never delays a reserved start', () => {
    let [promises, backfilled] = [0, 0];
    fc.assert(
      fc.property(files, sizes, (arrivals, [slots, jobs, cpus, seed]) => {
        const reservations = [
          { name: 'r', resource: 'a', cpus, from: 60 * MINUTE, to: 200 * MINUTE, users: ['bob'], projects: [] },
        ];
        const limits = [limit({ jobs, per: ['user'] }), limit({ name: 'l', licences: { matlab: 2 } })];
        const grid = new Clock(
          { a: machine(), b: machine(6) },
          { queues: [{ name: 'q', ordering: 'tickets', slots }], limits, reservations },
        );
        grid.usedPart = seededRandom(seed);
        const promised = new Map();
        play(grid, arrivals, () => {
          for (const job of [...grid.jobs.values()].filter(({ id, place }) => !place && !promised.has(id))) {
            const at = grid.broker.reservedStarts().get(job.id);
            if (at !== undefined) promised.set(job.id, { at, since: grid.now });
          }
        });
        for (const [id, { at, since }] of promised) {
          expect(grid.starts.get(id)).toBeLessThanOrEqual(at);
          backfilled += [...grid.starts.values()].filter(
            (start) => start > since && start < grid.starts.get(id),
          ).length;
        }
        promises += promised.size;
      }),
      { numRuns: 60 },
    );
    expect(Math.min(promises, backfilled)).toBeGreaterThan(50);
  });

  test('under an endless stream of small jobs, a full-width job starts by its first reservation', () => {
    fc.assert(
      fc.property(fc.nat(), fc.boolean(), (seed, isQueue) => {
        const random = seededRandom(seed);
        const grid = isQueue
          ? new Clock(
              { a: machine(64, { memoryBytes: 2 ** 40 }) },
              { queues: [{ name: 'q', ordering: 'tickets', slots: 8 }], defaultQueue: 'q' },
            )
          : new Clock({ a: machine() });
        grid.usedPart = () => 0.2 + 0.8 * random();
        const small = () => grid.submit({ time: `${Math.ceil(random() * 60)}m` }, 1, 'bob');
        for (let count = 0; count < 20; count++) small();
        grid.start();
        const [wide] = grid.submit({ cpus: 8, time: '1h' });
        let promised: number;
        for (let step = 0; step < 200 && !grid.starts.has(wide.id); step++) {
          grid.pass();
          grid.start().forEach(small);
          promised ??= grid.why(wide).reservedStart;
        }
        expect(grid.starts.get(wide.id)).toBeLessThanOrEqual(promised);
      }),
      { numRuns: 30 },
    );
  });
});

describe('with no configuration', () => {
  test('a user with short jobs takes no more than half from one with long ones', () => {
    const grid = new Clock({ a: machine(4) });
    grid.submit({ time: '5m' }, 2000);
    grid.submit({ time: '1h' }, 200, 'bob');
    for (grid.start(); grid.now < 1200 * MINUTE; grid.start()) grid.pass();
    const bobs = [...grid.starts.keys()].filter((id) => id.startsWith('2.')).length;
    expect(bobs / 80).toBeCloseTo(0.5, 1);
  });

  test("a newcomer's job goes before a backlog that is overdue", () => {
    const grid = new Clock({ a: machine(1) });
    const backlog = grid.submit({ time: '1h' }, 100);
    for (grid.start(); grid.starts.size < 90; grid.start()) grid.pass();
    expect(grid.why(backlog[99]).priority.waiting).toBeGreaterThan(0);
    const [first] = grid.submit({ time: '1d' }, 1, 'bob');
    grid.pass();
    expect(grid.start()).toEqual([first.id]);
  });
});
