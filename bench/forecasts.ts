// How well starts are forecast on the traces. Needs no testbed.
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { readTrace } from '../server/cli/traces';
import { scoreForecasts } from '../server/simulator/forecasting';
import type { Row } from './report';

const TRACES = process.env.GRIDBROKER_TRACES ?? join(import.meta.dirname, '../../shared/traces');

export async function run(): Promise<Row[]> {
  const rows: Row[] = [];
  for (const file of (await readdir(TRACES)).filter((name) => /\.swf(\.gz)?$/.test(name))) {
    const trace = await readTrace(join(TRACES, file));
    for (const policy of ['easy', 'balanced'] as const) {
      const scores = scoreForecasts(trace, policy);
      const of = `${file.replace(/\.swf.*/, '')}, ${policy}:`;
      const share = (measure: string, value: number, target?: string): Row => ({
        measure: `${of} ${measure}`,
        ours: 100 * value,
        unit: '%',
        target,
      });
      rows.push(
        share('jobs given a range', scores.ranged),
        share('ranges that held the start', scores.coverage, '75 to 85%'),
        share('ranges that held it, for jobs already waiting', scores.coverageWhileWaiting),
        share('jobs told "at once" that started at once', scores.keptAtOnce),
        {
          measure: `${of} interval score`,
          ours: scores.intervalScore,
          peer: { name: 'running percentiles', value: scores.percentilesIntervalScore },
          unit: 's',
          target: 'below 1',
        },
        {
          measure: `${of} mean error`,
          ours: scores.meanError,
          peer: { name: "users' estimates", value: scores.estimatesMeanError },
          unit: 's',
          target: 'at most 0.5',
        },
        {
          measure: `${of} mean error`,
          ours: scores.meanError,
          peer: { name: "users' estimates in the policy's order", value: scores.orderedEstimatesMeanError },
          unit: 's',
        },
      );
    }
  }
  return rows;
}
