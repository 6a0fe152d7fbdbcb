// Many seeds of the simulation in e2e/faults.
import { simulate } from '../e2e/faults/simulation';
import { withStore } from '../e2e/faults/store';
import type { Row } from './report';

const FIRST_SEED = Number(process.env.BENCH_FIRST_SEED ?? 1);
const SEEDS = Number(process.env.BENCH_SEEDS ?? 10_000);

export function run(): Promise<Row[]> {
  return withStore(async (store) => {
    const total = { failed: 0, jobs: 0, crashes: 0 };
    const before = process.cpuUsage();
    for (let seed = FIRST_SEED; seed < FIRST_SEED + SEEDS; seed++) {
      const { violations, jobs, crashes } = await simulate(store, seed);
      total.jobs += jobs;
      total.crashes += crashes;
      if (!violations.length) continue;
      total.failed++;
      console.error(`npx tsx e2e/faults/replay.ts ${seed}: ${violations[0]}`);
    }
    const { user, system } = process.cpuUsage(before);
    const [seeds, jobs, crashes] = [SEEDS, total.jobs, total.crashes].map((count) => count.toLocaleString('en'));
    const measure = `Promises broken in ${seeds} simulations, with ${jobs} jobs and ${crashes} crashes`;
    return [
      { measure, ours: total.failed, unit: 'seeds', target: 'none' },
      { measure: 'CPU time of one simulation', ours: (user + system) / 1000 / SEEDS, unit: 'ms' },
    ];
  });
}
