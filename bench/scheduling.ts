// The live broker's cycle on long queues. Each case is a process of its own, so that its peak memory can be read.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import type { Row } from './report';

/** Bundled as the server is. tsx wraps every closure to keep its name, which nearly doubles a cycle. */
function measure(...args: (string | number)[]): Record<string, number> {
  const entryPoints = [join(import.meta.dirname, 'scheduling-case.ts')];
  const [bundle] = buildSync({ entryPoints, bundle: true, platform: 'node', format: 'esm', write: false }).outputFiles;
  const command = ['--input-type=module', '-', ...args.map(String)];
  return JSON.parse(execFileSync(process.execPath, command, { input: bundle?.text, encoding: 'utf8' }));
}

export async function run(): Promise<Row[]> {
  const { newJobMs = NaN, freedSlotMs = NaN, megabytes = NaN } = measure('pool', 100_000);
  const { cycleMs: small = NaN } = measure('policy', 10_000);
  const { cycleMs: large = NaN, worstMs = NaN } = measure('policy', 100_000);
  const pool = 'Broker with 100,000 queued jobs and 10,000 machines';
  const policy = 'Ordering and backfilling 100,000 jobs of 1,000 users under 100 limits';
  return [
    { measure: `${pool}: placing a new job, worst of 30`, ours: newJobMs, unit: 'ms', target: 'at most 100' },
    { measure: `${pool}: filling a freed machine, worst of 30`, ours: freedSlotMs, unit: 'ms' },
    { measure: `${pool}: peak memory`, ours: megabytes, unit: 'MB', target: 'under 1,000' },
    {
      measure: `${policy}, median cycle`,
      ours: large,
      peer: { name: '10,000 jobs', value: small },
      unit: 'ms',
      target: 'under 250; ratio at most 12.5',
    },
    { measure: `${policy}, worst of 30 cycles`, ours: worstMs, unit: 'ms', target: 'under 250' },
  ];
}
