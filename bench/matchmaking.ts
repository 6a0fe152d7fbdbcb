// One cycle beside condor_negotiator's, a large standing queue, and expressions that try to run for ever.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { gridbroker } from './command';
import { median, type Row } from './report';

const path = (relative: string): string => fileURLToPath(new URL(relative, import.meta.url));
const tool = (name: string): string => path(`../../shared/matchmaking/${name}`);
const output = (command: string, ...args: string[]): string =>
  execFileSync(command, args, { encoding: 'utf8', maxBuffer: 2 ** 28 });

const SEED = process.env.SEED ?? '1';
const REPEATS = 5;
const PEER = 'condor_negotiator';

interface Size {
  slots: number;
  shapes: number;
  cycleTarget: number;
  wholeTarget?: number;
  /** Rewrites the jobs so that a clause and the Rank have their own value for nearly every shape and slot. */
  isEntangled?: boolean;
}

const SIZES: Size[] = [
  { slots: 1000, shapes: 10, cycleTarget: 1 },
  { slots: 1000, shapes: 1000, cycleTarget: 0.5 },
  { slots: 10_000, shapes: 10, cycleTarget: 0.5 },
  { slots: 10_000, shapes: 1000, cycleTarget: 0.5, wholeTarget: 0.1 },
  { slots: 10_000, shapes: 1000, cycleTarget: 0.5, wholeTarget: 0.1, isEntangled: true },
];

function generate(directory: string, slots: number, jobs: number, shapes: number): void {
  output(tool('gen-ads.mjs'), SEED, String(slots), String(jobs), String(shapes), directory);
}

function entangle(file: string): void {
  const text = readFileSync(file, 'utf8')
    .replace(/^Requirements = /gm, '$&TARGET.Disk / TARGET.Mips > RequestDisk / 30000 && ')
    .replace(/^Rank = .*/gm, 'Rank = TARGET.Mips - (TARGET.Disk - RequestDisk) / 10000');
  writeFileSync(file, text);
}

function check(directory: string, answer: string): void {
  const file = join(directory, 'answer.json');
  writeFileSync(file, answer);
  const verdict = output(tool('check'), directory, file);
  if (!verdict.includes(' 0 jobs rank a free slot higher')) throw new Error(`Rank was not honoured: ${verdict}`);
}

function cycleRows(directory: string, { slots, shapes, cycleTarget, wholeTarget, isEntangled }: Size): Row[] {
  const [jobs, machines] = [join(directory, 'jobs.ads'), join(directory, 'machines.ads')];
  generate(directory, slots, 10_000, shapes);
  if (isEntangled) entangle(jobs);
  const peer = { name: PEER, value: JSON.parse(output('nice', tool('negotiator'), directory)).cpuSeconds };
  const match = () => gridbroker(['match', '--jobs', jobs, '--machines', machines, '--json']);
  check(directory, match().stdout);
  const runs = Array.from({ length: REPEATS }, match);
  const size = `${slots.toLocaleString('en')} slots, ${shapes.toLocaleString('en')} job shapes`;
  const row = (what: string, seconds: number[], target: number): Row => ({
    measure: `${what}: ${size}${isEntangled ? ', a clause and a Rank that no two shapes share' : ''}`,
    ours: median(seconds),
    peer,
    unit: 'CPU s',
    target: `ratio at most ${target}`,
  });
  const cycles = runs.map(({ stdout }) => JSON.parse(stdout).cpuSeconds);
  const wholes = runs.map(({ cpuSeconds }) => cpuSeconds);
  return [
    row('Matching cycle', cycles, cycleTarget),
    ...(wholeTarget ? [row('Whole match command', wholes, wholeTarget)] : []),
  ];
}

function queueRows(directory: string): Row[] {
  generate(directory, 10_000, 100_000, 1000);
  const result = JSON.parse(output(process.execPath, '--import', 'tsx', path('matchmaking-queue.ts'), directory));
  const size = '100,000 jobs queued for 10,000 slots';
  return [
    { measure: `Peak memory: ${size}`, ours: result.megabytes, unit: 'MB', target: 'under 1,000' },
    { measure: `Slowest placing of a new job: ${size}`, ours: result.newJobMs, unit: 'ms', target: 'under 100' },
    { measure: `Slowest filling of a freed slot: ${size}`, ours: result.freedSlotMs, unit: 'ms' },
  ];
}

function runawayRows(): Row[] {
  const doubling = Array.from({ length: 100 }, (_, n) => `a${n + 1} = strcat(a${n}, a${n})`).join('; ');
  return Object.entries({
    'nested 100,000 deep': `${'('.repeat(100_000)}1${')'.repeat(100_000)}`,
    'that doubles a string 100 times': `[ a0 = "x"; ${doubling} ].a100`,
    'with a backtracking pattern': `regexp("^(a+)+$", "${'a'.repeat(5000)}!")`,
  }).map(([what, expr]) => ({
    measure: `Whole classad eval command: an expression ${what}`,
    ours: gridbroker(['classad', 'eval', '--jsonl'], JSON.stringify({ expr })).cpuSeconds,
    unit: 'CPU s',
    target: 'under 1',
  }));
}

export async function run(): Promise<Row[]> {
  const directory = mkdtempSync(join(tmpdir(), 'gridbroker-matchmaking-'));
  try {
    return [...SIZES.flatMap((size) => cycleRows(directory, size)), ...queueRows(directory), ...runawayRows()];
  } finally {
    rmSync(directory, { recursive: true });
  }
}
