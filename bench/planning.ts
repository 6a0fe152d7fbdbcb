// The algorithms on recorded workflows, checked and set beside reference makespans; on generated ones; and at scale.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Plan } from '../server/broker/planning';
import { type Random, seeded } from '../server/broker/planning/random';
import { sum } from '../server/model/lists';
import { ALGORITHMS, type Algorithm } from '../server/model/workflow';
import { gridbroker } from './command';
import type { Row } from './report';

const shared = (name: string): string => fileURLToPath(new URL(`../../shared/workflows/${name}`, import.meta.url));
const platformFile = (name: string): string => shared(`platforms/${name}.json`);
const geometricMean = (values: number[]): number => Math.exp(sum(values, Math.log) / values.length);
const percent = (measure: string, ratio: number, target?: string): Row => ({
  measure,
  ours: ratio * 100,
  unit: '%',
  target,
});

const SEED = Number(process.env.SEED ?? 1);
/** Only the recorded pairs that match, such as "blast". */
const PAIRS = new RegExp(process.env.PAIRS ?? '');
const LARGE = Number(process.env.TASKS ?? 100_000);

/** Gives the parents of the task at an index. */
type Shape = (at: number, random: Random) => number[];

const layered =
  (width: number): Shape =>
  (at, random) =>
    at < width ? [] : [0, 1, 2].map(() => at - (at % width) - 1 - Math.floor(random() * width));
const pipelines =
  (width: number): Shape =>
  (at) => {
    const step = at % (3 * width + 1);
    if (step) return [step <= width ? at - step : at - width];
    return at ? Array.from({ length: width }, (_, back) => at - 1 - back) : [];
  };
const tangled: Shape = (at, random) => (at && random() < 0.9 ? [0, 1].map(() => Math.floor(random() * at)) : []);

function generate(file: string, count: number, shape: Shape): string {
  const random = seeded(Math.imul(SEED + count, 0x9e3779b1));
  const ids = Array.from({ length: count }, (_, at) => `task_${at}`);
  const tasks = ids.map((id, at) => {
    const parents = [...new Set(shape(at, random))].map((parent) => `task_${parent}`);
    return { id, parents, inputFiles: parents.map((parent) => `${parent}.out`), outputFiles: [`${id}.out`] };
  });
  const files = ids.map((id) => ({ id: `${id}.out`, sizeInBytes: Math.round(10 ** (4 + 4 * random())) }));
  const execution = { tasks: ids.map((id) => ({ id, runtimeInSeconds: 300 ** random() })) };
  writeFileSync(
    file,
    JSON.stringify({ schemaVersion: '1.5', workflow: { specification: { tasks, files }, execution } }),
  );
  return file;
}

type Measured = Pick<Plan, 'makespan' | 'lowerBound'> & { cpuSeconds: number; megabytes: number };

function checkedPlan(directory: string, workflow: string, platform: string, algorithm: Algorithm): Measured {
  const { stdout, ...cost } = gridbroker([
    'plan',
    workflow,
    '--platform',
    platform,
    '--algorithm',
    algorithm,
    '--json',
  ]);
  const file = join(directory, 'plan.json');
  writeFileSync(file, stdout);
  execFileSync(shared('check.mjs'), [workflow, platform, file]);
  const { makespan, lowerBound }: Plan = JSON.parse(stdout);
  return { makespan, lowerBound, ...cost };
}

function bestRows(what: string, pairs: { best: Measured; heft: number }[], target?: string): Row[] {
  const ratios = pairs.map(({ best, heft }) => best.makespan / heft);
  const slowest = Math.max(...pairs.map(({ best }) => best.cpuSeconds));
  return [
    percent(`Makespan of best, of HEFT's: geometric mean, ${what}`, geometricMean(ratios), target),
    percent(`Makespan of best, of HEFT's: worst, ${what}`, Math.max(...ratios), 'at most 100'),
    percent(
      `Lower bound, of HEFT's makespan: geometric mean, ${what}`,
      geometricMean(pairs.map(({ best, heft }) => best.lowerBound / heft)),
    ),
    { measure: `Whole plan command with best: slowest, ${what}`, ours: slowest, unit: 'CPU s', target: 'at most 3' },
  ];
}

function recordedRows(directory: string): Row[] {
  const lines = readFileSync(shared('reference.csv'), 'utf8').trim().split('\n').slice(1);
  const pairs = lines
    .filter((line) => PAIRS.test(line))
    .map((line) => {
      const [workflow, platform = '', , reference] = line.split(',');
      const plan = (algorithm: Algorithm): Measured =>
        checkedPlan(directory, shared(`${workflow}.json.gz`), platformFile(platform), algorithm);
      const heft = plan('heft').makespan;
      if (Math.abs(heft - Number(reference)) > 0.001) throw new Error(`HEFT gives ${heft} for ${line}`);
      return { plan, heft, best: plan('best') };
    });
  const what = `${pairs.length} recorded pairs`;
  const byLevel = ALGORITHMS.filter((algorithm) => algorithm !== 'best' && algorithm !== 'heft').map((algorithm) => {
    const ratios = pairs.map(({ plan, heft }) => plan(algorithm).makespan / heft);
    return percent(`Makespan of ${algorithm}, of HEFT's: geometric mean, ${what}`, geometricMean(ratios));
  });
  return [...bestRows(what, pairs, 'at most 96.5'), ...byLevel];
}

function generatedRows(directory: string): Row[] {
  const pairs = [layered(20), pipelines(25), tangled].flatMap((shape) => {
    const workflow = generate(join(directory, 'generated.json'), 153, shape);
    return ['homogeneous', 'heterogeneous', 'three-sites'].map(platformFile).map((platform) => ({
      heft: checkedPlan(directory, workflow, platform, 'heft').makespan,
      best: checkedPlan(directory, workflow, platform, 'best'),
    }));
  });
  return bestRows(`${pairs.length} generated pairs`, pairs);
}

function largeRows(directory: string): Row[] {
  const platform = join(directory, 'platform.json');
  const machines = Array.from({ length: 64 }, (_, at) => ({
    id: `m${at}`,
    site: `s${at % 4}`,
    speed: 1 + (at % 5) / 2,
  }));
  writeFileSync(
    platform,
    JSON.stringify({ ...JSON.parse(readFileSync(platformFile('three-sites'), 'utf8')), machines }),
  );
  const shapes = { 'in layers': layered(500), 'in pipelines': pipelines(1000), tangled, 'in a chain': layered(1) };
  return Object.entries(shapes).flatMap(([name, shape]): Row[] => {
    const workflow = generate(join(directory, 'large.json'), LARGE, shape);
    const { cpuSeconds, megabytes } = checkedPlan(directory, workflow, platform, 'heft');
    const what = `HEFT, ${LARGE.toLocaleString('en')} tasks ${name} on 64 machines`;
    return [
      { measure: `Whole plan command: ${what}`, ours: cpuSeconds, unit: 'CPU s', target: 'at most 5' },
      { measure: `Peak memory: ${what}`, ours: megabytes, unit: 'MB', target: 'at most 1,000' },
    ];
  });
}

export async function run(): Promise<Row[]> {
  const directory = mkdtempSync(join(tmpdir(), 'gridbroker-planning-'));
  try {
    return [...recordedRows(directory), ...generatedRows(directory), ...largeRows(directory)];
  } finally {
    rmSync(directory, { recursive: true });
  }
}
