import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { sum } from '../model/lists';
import { GiB } from '../model/units';
import { Playground, someLogin } from './testing';

const FULL = { nodes: [{ freeCpus: 0 }] };
const MACHINE = { resource: { kind: 'local' }, login: { hasQueue: false } };

function destination(clusters, file = {}, owner = 'ada') {
  const grid = new Playground(clusters);
  grid.submit(file, 1, owner);
  const [dispatch] = grid.cycle().dispatches;
  return dispatch && `${dispatch.login.resource.name}/${dispatch.partition}`;
}

function explanation(clusters, file = {}) {
  const grid = new Playground(clusters);
  return grid.broker.explain(grid.submit(file)[0], 0);
}

describe('choosing', () => {
  test.each([
    ['full', FULL],
    ['short of memory', { nodes: [{ freeMemoryBytes: GiB }] }],
    ['backlogged', { partitions: [{ pendingCpus: 50, pendingJobs: 50 }] }],
    ['free only in pieces', { nodes: [{ freeCpus: 3 }, { freeCpus: 3 }, { freeCpus: 3 }, { freeCpus: 3 }] }],
    ['drained', { login: { drained: true } }],
    ['silent', { login: { state: 'stale' } }],
    ['down', { nodes: [{ up: false }] }],
    ['metered', { login: { config: { metered: true } } }],
    ["someone else's", { login: { sharing: 'private' } }],
  ])('an idle cluster wins over one that is %s', (_, first) => {
    expect(destination({ first, idle: {} }, { cpus: 4, memory: '2G' })).toBe('idle/main');
  });

  test('among busy clusters, the shorter backlog wins', () => {
    const behind = (pendingCpus) => ({ ...FULL, partitions: [{ pendingCpus }] });
    expect(destination({ a: behind(80), b: behind(8) })).toBe('b/main');
  });

  test('a long job waits for a much faster cluster, and a short one does not', () => {
    const clusters = { slow: {}, fast: { ...FULL, resource: { speed: 4 } } };
    expect(destination(clusters, { time: '10h' })).toBe('fast/main');
    expect(destination(clusters, { time: '1m' })).toBe('slow/main');
  });

  test("both sides' Requirements must hold, and Rank orders the rest", () => {
    const mips = (Mips, more = {}) => ({ resource: { attributes: { Mips }, ...more } });
    const clusters = { a: mips(1), b: mips(2), c: mips(3), d: mips(4, { requirements: 'Owner != "ada"' }) };
    expect(destination(clusters, { rank: 'Mips' })).toBe('c/main');
    expect(destination(clusters, { rank: 'Mips' }, 'bob')).toBe('d/main');
    expect(destination(clusters, { rank: '-Mips', requirements: 'Mips > 1' })).toBe('b/main');
  });

  test('idle GPU and debugging partitions are left to the jobs that they are for', () => {
    const nodes = [{ freeCpus: 0 }, { gpus: 2 }, {}];
    const partitions = [
      { nodes: ['n0'], maxTimeSeconds: 86_400 },
      { name: 'gpu', nodes: ['n1'] },
      { name: 'debug', nodes: ['n2'], maxTimeSeconds: 600 },
    ];
    const site = { a: { nodes, partitions } };
    expect(destination(site)).toBe('a/main');
    expect(destination(site, { time: '5m' })).toBe('a/debug');
    expect(destination(site, { gpus: 1 })).toBe('a/gpu');
  });

  test('a metered login serves a job that names its resource or its account', () => {
    const clusters = { a: { login: { config: { metered: true, account: 'p1' } } } };
    expect(destination(clusters)).toBeUndefined();
    expect([destination(clusters, { resource: 'a' }), destination(clusters, { account: 'p1' })]).toEqual([
      'a/main',
      'a/main',
    ]);
  });

  test("an account that can read the server's data serves only admins, however it is shared", () => {
    const survey = { ...someLogin(0, 'a').survey, readsServerData: true };
    expect(destination({ a: { login: { survey } } })).toBeUndefined();
    expect(destination({ a: { login: { survey } } }, {}, 'root')).toBe('a/main');
  });

  test("a script's partition binds it only on its own kind of system", () => {
    const file = { partition: 'elsewhere', origin: { kind: 'slurm' } };
    expect(destination({ a: {}, b: { resource: { kind: 'sge' } } }, file)).toBe('b/main');
  });

  test('a job goes only where what it needs has been found', () => {
    const grid = new Playground({ a: {}, b: {} });
    grid.submit({ needs: '/data' });
    const { dispatches, probes } = grid.cycle();
    expect([dispatches.length, probes.length]).toEqual([0, 2]);
    for (const probe of probes) grid.broker.apply({ kind: 'probed', ...probe, found: [probe.login === 1], at: 0 });
    grid.cycle();
    expect(grid.at('b')).toHaveLength(1);
  });

  test('old figures are renewed first, but a survey that hangs delays nothing for long', () => {
    const grid = new Playground({ a: {}, b: {} });
    grid.now = 60_000;
    grid.submit();
    expect(grid.cycle()).toMatchObject({ dispatches: [], surveys: [0, 1] });
    grid.survey('a', FULL);
    grid.now += 300;
    grid.cycle();
    expect(grid.at('b')).toHaveLength(1);
  });
});

describe('explaining', () => {
  test.each([
    [{ memory: '64G' }, 'memory per node: needs 64 GiB; has 16 GiB'],
    [{ time: '2h' }, 'time: needs 2h; has 1h'],
    [{ cpus: 16 }, 'cpus per node: needs 16; has 8'],
    [{ gpus: 'a100:1' }, 'GPUs per node: needs 1; has 0'],
    [{ hardware: 'fpga' }, 'fpga: needs 1; has none'],
    [{ disk: '1T' }, 'disk: needs 1 TiB; has 100 GiB'],
    [{ requirements: 'Cpus > 1 && Arch == "ARM"' }, 'needs Arch == "ARM"; has Arch = undefined'],
    [{ resource: 'b' }, 'No resource is named b'],
  ])('%j can never run', (file, words) => {
    const { runnable, summary } = explanation({ a: { partitions: [{ maxTimeSeconds: 3600 }] } }, file);
    expect([runnable, summary]).toEqual([false, expect.stringContaining(words)]);
  });

  test('what a system cannot express is named', () => {
    expect(explanation({ a: { login: { features: [] } } }, { qos: 'high' }).summary).toContain('a QOS');
  });

  test('a job that waits for a login is still runnable', () => {
    expect(explanation({ a: { login: { state: 'needsLogin' } } })).toMatchObject({
      runnable: true,
      rows: [{ verdict: 'unavailable', reason: 'Needs login' }],
    });
  });
});

describe('binding late', () => {
  test('each cluster gets what it can start, and its allowance', () => {
    const grid = new Playground({ a: {}, b: { ...FULL, resource: { allowance: 3 } } });
    grid.submit({}, 100);
    expect(grid.cycle().dispatches.map(({ jobs }) => jobs.length)).toEqual([18, 3]);
    expect(grid.cycle().dispatches).toEqual([]);
  });

  test("work that fits one resource is sent up to the site's limits, in chunks", () => {
    const grid = new Playground({ a: { resource: { maxJobs: 1000, maxArraySize: 400 } } });
    grid.submit({}, 5000);
    expect(grid.cycle().dispatches.map(({ jobs }) => jobs.length)).toEqual([400, 400, 200]);
    for (const { id } of grid.at('a').slice(0, 249)) grid.end(id, 'success');
    expect(grid.cycle().dispatches).toEqual([]);
    grid.end(grid.at('a')[0].id, 'success');
    expect(grid.cycle().dispatches.map(({ jobs }) => jobs.length)).toEqual([250]);
  });

  test('"too many jobs" halves the next try, and is doubted later', () => {
    const grid = new Playground({ a: {} });
    grid.submit({}, 100);
    grid.broker.apply({ kind: 'busy', login: 0, refused: 40, at: 0 });
    grid.cycle();
    expect(grid.at('a')).toHaveLength(20);
    grid.now += 120_000;
    grid.cycle();
    expect(grid.at('a').length).toBeGreaterThan(40);
  });

  test("a second user's job takes the next free cpu", () => {
    const grid = new Playground({ a: MACHINE });
    const [first] = grid.submit({}, 1000);
    grid.cycle();
    const [other] = grid.submit({}, 1, 'bob');
    grid.end(first.id);
    expect(grid.cycle().dispatches.flatMap(({ jobs }) => jobs)).toEqual([other.id]);
  });

  test('small jobs do not overtake a wide one for ever', () => {
    const grid = new Playground({ a: MACHINE });
    grid.submit();
    const [wide] = grid.submit({ cpus: 8 });
    grid.submit({}, 1000);
    for (let minute = 0; minute < 15 && !grid.jobs.get(wide.id).place; minute++) {
      grid.cycle();
      grid.now += 60_000;
      if (!grid.jobs.get(wide.id).place) grid.end(grid.at('a')[0].id);
    }
    expect(grid.jobs.get(wide.id).place).toBeDefined();
  });

  test("a resource that fails an array's jobs at once is paused for that array alone", () => {
    const grid = new Playground({ bad: {}, good: {} });
    grid.submit({}, 100);
    grid.cycle();
    for (const { id } of grid.at('bad').slice(0, 3)) grid.end(id, 'quickFailure');
    grid.end(grid.at('good')[0].id, 'success');
    const before = grid.at('bad').length;
    expect(grid.cycle().moves).toHaveLength(before);
    expect(grid.at('bad')).toHaveLength(before);
    expect(grid.broker.explain(grid.submit({ resource: 'bad' })[0], grid.now).rows[0].verdict).toBe('later');
  });
});

describe('moving', () => {
  function pendingFor(milliseconds, count = 1) {
    const grid = new Playground({ a: FULL, b: { ...FULL, partitions: [{ pendingCpus: 100 }] } });
    grid.submit({ cpus: 4 }, count);
    grid.cycle();
    grid.now += milliseconds;
    grid.survey('a', FULL);
    grid.survey('b');
    return grid;
  }

  test('as many pending jobs move as can start elsewhere', () => {
    const grid = pendingFor(20_000, 5);
    const { moves } = grid.cycle();
    expect(moves).toHaveLength(2);
    for (const { job } of moves) grid.put(job, { leaving: true });
    expect(grid.cycle().moves).toEqual([]);
  });

  test('a scheduler first gets time to start the job', () => {
    expect(pendingFor(3000).cycle().moves).toEqual([]);
  });

  test('a place held for an hour is kept until the other cluster has stayed idle', () => {
    const grid = pendingFor(3_600_000);
    expect(grid.cycle().moves).toEqual([]);
    grid.now += 600_000;
    grid.survey('b');
    expect(grid.cycle().moves).toHaveLength(1);
  });
});

test('no job is sent twice, or past a limit, a node or an allowance, and none that fits is left for ever', () => {
  const node = fc.record({ cpus: fc.integer({ min: 1, max: 8 }), memoryBytes: fc.constantFrom(GiB, 8 * GiB) });
  const cluster = fc.record({
    nodes: fc.array(node, { minLength: 1, maxLength: 3 }),
    partitions: fc.tuple(fc.record({ maxTimeSeconds: fc.constantFrom(600, undefined) })),
    resource: fc.record({
      maxJobs: fc.integer({ min: 1, max: 12 }),
      allowance: fc.nat(3),
      hardware: fc.constant({ fpga: 2 }),
    }),
  });
  const file = fc.record({
    cpus: fc.integer({ min: 1, max: 8 }),
    memory: fc.constantFrom('512M', '4G', '9G'),
    time: fc.constantFrom('5m', '1h'),
    hardware: fc.constantFrom([], ['fpga']),
    array: fc.constantFrom('1-9', '1-9%2'),
  });
  fc.assert(
    fc.property(cluster, cluster, node, fc.array(file, { maxLength: 6 }), (a, b, machine, files) => {
      const clusters = { a, b, c: { ...a, nodes: [machine], login: { hasQueue: false } } };
      const grid = new Playground(clusters);
      for (const file of files) grid.submit(file, 9);
      const sent = new Set();
      for (let isBusy = true; isBusy; ) {
        for (const id of grid.cycle().dispatches.flatMap(({ jobs }) => jobs)) {
          expect(sent.has(id)).toBe(false);
          sent.add(id);
        }
        for (const [name, { nodes, partitions, resource }] of Object.entries(clusters)) {
          const specs = grid.at(name).map(({ spec }) => spec);
          expect(specs.length).toBeLessThanOrEqual(resource.maxJobs);
          expect(sum(specs, ({ hardware }) => hardware.fpga)).toBeLessThanOrEqual(2);
          for (const { cpus, memoryBytes, timeSeconds } of specs) {
            expect(nodes.some((node) => node.cpus >= cpus && node.memoryBytes >= memoryBytes)).toBe(true);
            expect(timeSeconds).toBeLessThanOrEqual(partitions[0].maxTimeSeconds ?? Infinity);
          }
        }
        expect(sum(grid.at('c'), ({ spec }) => spec.cpus)).toBeLessThanOrEqual(machine.cpus);
        expect(sum(grid.at('c'), ({ spec }) => spec.memoryBytes)).toBeLessThanOrEqual(machine.memoryBytes);
        const placed = [...grid.jobs.values()].filter(({ place }) => place);
        for (const { spec, submission } of placed) {
          expect(placed.filter((job) => job.submission === submission).length).toBeLessThanOrEqual(
            spec.array.limit ?? 9,
          );
        }
        isBusy = placed.length > 0;
        if (isBusy) grid.end(placed[0].id, 'success');
      }
      for (const job of grid.jobs.values()) expect(grid.broker.explain(job, grid.now).runnable).toBe(false);
    }),
    { numRuns: 40 },
  );
});
