import fc from 'fast-check';
import { expect, test } from 'vitest';
import { OBJECTIVES } from '../../model/satisfaction';
import { loadSolver, solve } from './solve';

const solver = await loadSolver();

const snapshots = (mostJobs, unit) => {
  const seconds = fc.integer({ min: 1, max: 12 }).map((count) => count * unit);
  const machine = fc
    .record({
      free: fc.nat(3),
      running: fc.array(fc.record({ cpus: fc.integer({ min: 1, max: 3 }), seconds }), { maxLength: 2 }),
    })
    .map(({ free, running }) => ({
      name: 'm',
      running,
      cpus: running.reduce((all, job) => all + job.cpus, free) || 1,
    }));
  const job = fc.record({ width: fc.nat(99), seconds, due: fc.integer({ min: -2, max: 14 }), isFree: fc.boolean() });
  return fc
    .record({
      machines: fc.array(machine, { minLength: 1, maxLength: 2 }),
      jobs: fc.array(job, { minLength: 3, maxLength: mostJobs, size: 'max' }),
    })
    .map(({ machines, jobs }) => ({
      machines,
      jobs: jobs.map(({ width, seconds, due, isFree }, id) => {
        const home = id % machines.length;
        const cpus = 1 + (width % machines[home].cpus);
        const wide = [...machines.keys()].filter((at) => machines[at].cpus >= cpus);
        return { id: `${id}`, cpus, seconds, dueSeconds: due * unit, machines: isFree ? wide : [home] };
      }),
    }));
};

const takenAtFirst = ({ machines }) =>
  machines.flatMap(({ running }, machine) => running.map((job) => ({ job, machine, at: 0 })));
const usedAt = (starts, machine, time) =>
  starts
    .filter((start) => start.machine === machine && start.at <= time && time < start.at + start.job.seconds)
    .reduce((cpus, { job }) => cpus + job.cpus, 0);
const fits = (starts, { machines }) =>
  starts.every(({ machine, at }) => usedAt(starts, machine, at) <= machines[machine].cpus);
const price = ({ job, at }, objective) =>
  objective === 'late' ? Number(at > job.dueSeconds) : Math.max(0, at - job.dueSeconds);

/** Every order and choice of machines. It shares no code with the planner. */
function bruteForce(snapshot, objective, left = snapshot.jobs, starts = takenAtFirst(snapshot)) {
  const moments = [0, ...starts.map(({ job, at }) => at + job.seconds)].sort((a, b) => a - b);
  const costs = left.flatMap((job) =>
    job.machines.map((machine) => {
      const start = { job, machine, at: moments.find((at) => fits([...starts, { job, machine, at }], snapshot)) };
      const rest = left.filter((other) => other !== job);
      return price(start, objective) + bruteForce(snapshot, objective, rest, [...starts, start]);
    }),
  );
  return left.length ? Math.min(...costs) : 0;
}

function expectValid(plan, snapshot, objective) {
  expect(new Set(plan.starts.map(({ job }) => job))).toEqual(new Set(snapshot.jobs));
  expect(plan.starts.every(({ job, machine }) => job.machines.includes(machine))).toBe(true);
  expect(fits([...takenAtFirst(snapshot), ...plan.starts], snapshot)).toBe(true);
  expect(plan.cost).toBe(plan.starts.reduce((cost, start) => cost + price(start, objective), 0));
  expect(plan.cost).toBeLessThanOrEqual(plan.heuristicCost);
}

test.each(OBJECTIVES)(
  'the optimum for %s equals brute force, and a cut-off search brackets it',
  (objective) => {
    const property = fc.property(fc.oneof(snapshots(5, 1), snapshots(5, 7001)), (snapshot) => {
      const best = bruteForce(snapshot, objective);
      const plan = solve(solver, snapshot, objective, { jobs: Infinity });
      expectValid(plan, snapshot, objective);
      expect(plan).toMatchObject({ cost: best, bound: best, gap: 0 });

      const cut = solve(solver, snapshot, objective, { jobs: 3, nodes: 1 });
      expectValid(cut, snapshot, objective);
      expect(cut.bound).toBeLessThanOrEqual(best);
    });
    fc.assert(property, { numRuns: 20 });
  },
  60_000,
);

const tricky = {
  machines: [{ name: 'm', cpus: 4, running: [] }],
  jobs: [
    { id: 'a', cpus: 2, seconds: 1800, dueSeconds: 1200, machines: [0] },
    { id: 'b', cpus: 3, seconds: 2400, dueSeconds: 0, machines: [0] },
    { id: 'c', cpus: 4, seconds: 1800, dueSeconds: 0, machines: [0] },
    { id: 'd', cpus: 3, seconds: 1800, dueSeconds: 600, machines: [0] },
  ],
};

test("the solver finds a plan that the heuristic's rules miss", () => {
  const plan = solve(solver, tricky, 'tardiness', { jobs: 5 });
  expect(plan).toMatchObject({ source: 'solver', cost: 9000, heuristicCost: 10_200, gap: 0 });
});

test("the heuristic's plan stands when the solver has no time, or breaks down", () => {
  const broken = {
    withModel: () => {
      throw new Error('out of memory');
    },
  };
  const hurried = solve(solver, tricky, 'tardiness', { jobs: 5, seconds: 0 });
  const failed = solve(broken, tricky, 'tardiness', { jobs: 5 });
  for (const plan of [hurried, failed]) {
    expectValid(plan, tricky, 'tardiness');
    expect(plan).toMatchObject({ source: 'heuristic', cost: plan.heuristicCost });
    expect(plan.gap).toBeGreaterThan(0);
  }
  expect([hurried.failure, failed.failure]).toEqual([undefined, 'out of memory']);
});
