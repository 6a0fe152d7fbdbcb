// The simulator on three production traces, beside the figures of the pyss simulator. Every schedule is validated.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { readTrace } from '../server/cli/traces';
import { sum } from '../server/model/lists';
import { swfHeader, swfLine } from '../server/simulator/swf';
import { gridbroker } from './command';
import type { Row } from './report';

const SHARED = fileURLToPath(new URL('../../shared/traces/', import.meta.url));
const TRACES = ['KTH-SP2', 'CTC-SP2', 'HPC2N'];
const METRICS = ['mean_wait', 'mean_bounded_slowdown', 'max_wait', 'wide_mean_wait'] as const;
type Figures = Record<(typeof METRICS)[number] | 'cpu_seconds', number>;

const fileOf = (trace: string): string => `${SHARED}${trace}.swf.gz`;

function reference(policy: string): Figures[] {
  const [names = [], ...rows] = readFileSync(`${SHARED}reference.csv`, 'utf8')
    .trim()
    .split('\n')
    .map((line) => line.split(','));
  const of = (trace: string): string[] => rows.find((row) => row[0] === trace && row[1] === policy) ?? [];
  return TRACES.map((trace) => Object.fromEntries(of(trace).map((cell, at) => [names[at], Number(cell)])) as Figures);
}

function replayed(policy: string, directory: string): Figures[] {
  return TRACES.map((trace) => {
    const schedule = join(directory, 'schedule.csv');
    const { cpuSeconds } = gridbroker(['simulate', fileOf(trace), '--policy', policy, '--schedule', schedule]);
    const checked = execFileSync(process.execPath, [`${SHARED}check.mjs`, fileOf(trace), schedule], {
      encoding: 'utf8',
    });
    return { ...JSON.parse(checked), cpu_seconds: cpuSeconds };
  });
}

const ratios = (ours: Figures[], theirs: Figures[], metric: keyof Figures): number[] =>
  ours.map((figures, at) => figures[metric] / (theirs[at]?.[metric] ?? NaN));
const geometricMean = (values: number[]): number => Math.exp(sum(values, Math.log) / values.length);

function policies(directory: string): Row[] {
  const [fcfs = [], easy = [], balanced = []] = ['fcfs', 'easy', 'balanced'].map((policy) =>
    replayed(policy, directory),
  );
  const pyss = reference('easy');
  const errors = METRICS.flatMap((metric) => [
    ...ratios(fcfs, reference('fcfs'), metric),
    ...ratios(easy, pyss, metric),
  ]);
  const cpu = (all: Figures[]): number => sum(all, (figures) => figures.cpu_seconds);
  const speed = (name: string, ours: Figures[], target: string): Row => ({
    measure: `Replaying the three traces under \`${name}\`, reading and writing included`,
    ours: cpu(ours),
    peer: { name: 'pyss, EASY, as recorded', value: cpu(pyss) },
    unit: 'CPU s',
    target,
  });
  const against = (measure: string, ours: number, most: number): Row => ({
    measure: `\`balanced\` over EASY: ${measure}`,
    ours,
    unit: 'times',
    target: `at most ${most}`,
  });
  return [
    {
      measure: '`fcfs` and `easy`: greatest difference from pyss',
      ours: 100 * Math.max(...errors.map((ratio) => Math.abs(ratio - 1))),
      unit: '%',
      target: 'at most 0.1',
    },
    against(
      'mean bounded slowdown, geometric mean',
      geometricMean(ratios(balanced, pyss, 'mean_bounded_slowdown')),
      0.5,
    ),
    against('mean wait, geometric mean', geometricMean(ratios(balanced, pyss, 'mean_wait')), 0.7),
    against('longest wait, worst trace', Math.max(...ratios(balanced, pyss, 'max_wait')), 1.35),
    against("wide jobs' mean wait, worst trace", Math.max(...ratios(balanced, pyss, 'wide_mean_wait')), 1.1),
    speed('easy', easy, 'ratio at most 0.05'),
    speed('balanced', balanced, 'ratio at most 0.1'),
  ];
}

function brokering(): Row[] {
  const [late, early] = [[], ['--bind-early', '--policy', 'easy']].map((options) =>
    JSON.parse(gridbroker(['simulate', ...TRACES.map(fileOf), '--days', '300', '--json', ...options]).stdout),
  );
  const row = (what: string, key: string, target: string): Row => ({
    measure: `Brokering 300 days of the traces over three sites: ${what}`,
    ours: late[key],
    peer: { name: 'most free processors, EASY', value: early[key] },
    unit: 's',
    target,
  });
  return [row('mean wait', 'meanWait', 'ratio at most 0.15'), row('longest wait', 'maxWait', 'ratio at most 1')];
}

/** One trace laid end to end. */
async function growth(directory: string): Promise<Row[]> {
  const trace = await readTrace(fileOf('HPC2N'));
  const span = trace.jobs.at(-1)?.submit ?? 0;
  const [small, large] = [1, 5].map((copies) => {
    const jobs = Array.from({ length: copies }, (_, copy) =>
      trace.jobs.map((job) => ({ ...job, submit: job.submit + copy * span })),
    ).flat();
    const file = join(directory, 'long.swf');
    writeFileSync(file, swfHeader(trace, jobs.length) + jobs.map((job, id) => swfLine({ ...job, id })).join(''));
    return gridbroker(['simulate', file]);
  });
  return [
    {
      measure: 'Simulating 1,014,355 jobs',
      ours: large?.cpuSeconds ?? NaN,
      peer: { name: 'a fifth of them', value: small?.cpuSeconds ?? NaN },
      unit: 'CPU s',
      target: 'ratio about 5',
    },
    {
      measure: 'Simulating 1,014,355 jobs: peak memory',
      ours: large?.megabytes ?? NaN,
      unit: 'MB',
      target: 'under 1,000',
    },
  ];
}

export async function run(): Promise<Row[]> {
  const directory = mkdtempSync(join(tmpdir(), 'gridbroker-bench-'));
  try {
    return [...policies(directory), ...brokering(), ...(await growth(directory))];
  } finally {
    rmSync(directory, { recursive: true });
  }
}
