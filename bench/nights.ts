// The night planner on given instances, beside recorded peers, and on made-up ones, beside a linear program's bound;
// positions beside astropy's; and our RTML against its schema. Needs xmllint.
import { execFileSync, spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { planNights } from '../server/broker/nights';
import { faultsOf, madeUpProblem, type Recipe } from '../server/broker/nights/testing';
import { type Position, separation } from '../server/sky';
import { gridbroker } from './command';
import { boundOf } from './nights-bound';
import type { Row } from './report';

const shared = (name: string): string => fileURLToPath(new URL(`../../shared/telescopes/${name}`, import.meta.url));

const SEED = Number(process.env.SEED ?? 1);
/** Only the instances that match, such as "t1-". */
const INSTANCES = new RegExp(process.env.INSTANCES ?? '');

const RECIPES: Omit<Recipe, 'seed'>[] = [
  { telescopes: 1, requests: 120, nights: 1, slotSeconds: 60, minutes: 12 },
  { telescopes: 2, requests: 400, nights: 1, slotSeconds: 120, minutes: 10 },
  { telescopes: 4, requests: 400, nights: 2, slotSeconds: 300, minutes: 30 },
  { telescopes: 6, requests: 2000, nights: 2, slotSeconds: 300, minutes: 15 },
];

interface Truth {
  bound: number;
  peers: Record<string, { score: number; cpuSeconds: number }>;
}

function givenRows(name: string): Row[] {
  const instance = shared(`instances/${name}.json`);
  const { bound, peers }: Truth = JSON.parse(readFileSync(shared(`instances/${name}.truth.json`), 'utf8'));
  const { stdout, cpuSeconds } = gridbroker(['observe', 'plan', instance, '--json']);
  const verdict = execFileSync(shared('check.mjs'), [instance, '-'], { input: stdout, encoding: 'utf8' });
  const [best] = Object.entries(peers).sort(([, a], [, b]) => b.score - a.score);
  if (!best) throw new Error(`${name} has no recorded peer`);
  const [peerName, peer] = [`${best[0]}, recorded`, best[1]];
  return [
    {
      measure: `Night plan's score, of the bound: ${name}`,
      ours: 100 * Number(verdict.trim().split('\n').at(-1)),
      peer: { name: peerName, value: (100 * peer.score) / bound },
      unit: '%',
      target: 'ratio at least 0.99',
    },
    {
      measure: `Whole observe plan command: ${name}`,
      ours: cpuSeconds,
      peer: { name: peerName, value: peer.cpuSeconds },
      unit: 'CPU s',
      target: Number(name.split('-r')[1]) > 400 ? 'at most 10' : 'at most 3',
    },
  ];
}

const nameOf = ({ telescopes, requests }: Omit<Recipe, 'seed'>): string => `made-up t${telescopes}-r${requests}`;

async function madeUpRow(recipe: Recipe): Promise<Row> {
  const problem = madeUpProblem(recipe);
  const { bookings, score } = planNights(problem);
  const faults = faultsOf(problem, bookings);
  if (faults.length > 0) throw new Error(`${nameOf(recipe)} breaks rules: ${faults.join(', ')}`);
  const bound = await boundOf(problem);
  return {
    measure: `Night plan's score, of the bound: ${nameOf(recipe)}`,
    ours: bound ? (100 * score) / bound : 100,
    unit: '%',
  };
}

function skyRows(): Row[] {
  const input = readFileSync(shared('sky.jsonl'), 'utf8');
  const positionsIn = (text: string): Position[] =>
    text
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
  const answers = positionsIn(gridbroker(['observe', 'sky', '--jsonl'], input).stdout);
  const pairs = positionsIn(input).map((expected, at) => [expected, answers[at] as Position] as const);
  const worst = (error: (a: Position, b: Position) => number[]): number =>
    Math.max(...pairs.flatMap(([a, b]) => error(a, b).map(Math.abs)));
  const angles = worst((a, b) => [
    separation({ ra: a.azimuth, dec: a.altitude }, { ra: b.azimuth, dec: b.altitude }),
    separation({ ra: a.raOfDate, dec: a.decOfDate }, { ra: b.raOfDate, dec: b.decOfDate }),
    ...(['sunAltitude', 'moonAltitude', 'moonSeparation'] as const).map((key) => a[key] - b[key]),
  ]);
  const what = `of ${pairs.length} cases from astropy`;
  return [
    { measure: `Worst error in an angle, ${what}`, ours: angles * 3600, unit: 'arcsec', target: 'at most 36' },
    {
      measure: `Worst error in the Moon's illumination, ${what}`,
      ours: 100 * worst((a, b) => [a.moonIllumination - b.moonIllumination]),
      unit: '%',
      target: 'at most 0.1',
    },
  ];
}

const OBSERVATIONS = [
  '{observe: {target: 0 -0.5, exposures: {time: 1s}}}',
  '{observe: {exposures: [{type: bias, count: 9}, {type: dark, time: 1m}, {type: flat, filter: V, time: 2s}]}}',
  `{name: "<a> & b", project: p, observe: {target: {name: "é\\"", ra: 359.9999999, dec: -90}, urgent: true,
    exposures: [{filter: g, time: 10ms, binning: 2}, {filter: H-alpha, time: 5m, count: 3}], repeat: {every: 61s, count: 2},
    windows: [{start: 2027-03-01, end: 2027-03-02}, {start: 2027-03-05, end: 2027-03-06}],
    maxAirmass: 1.5, minMoonSeparation: 0, maxMoonIllumination: 40%, minAperture: 16in}}`,
];

function rtmlRow(): Row {
  const requests = [
    'rtml/2.1-ia_observation_request.xml',
    'rtml/2.2-example_request.xml',
    'lco/requestgroups-response.json',
  ];
  const sources = [...OBSERVATIONS, ...requests.map((name) => readFileSync(shared(`public/${name}`), 'utf8'))];
  const schemas = shared('public/rtml/schemas');
  const valid = sources.filter((source) => {
    const { status, error, stderr } = spawnSync(
      'xmllint',
      ['--nonet', '--noout', '--schema', `${schemas}/RTML-3.1a.xsd`, '-'],
      {
        input: gridbroker(['translate', '-', '--to', 'rtml'], source).stdout,
        env: { ...process.env, XML_CATALOG_FILES: `${schemas}/catalog.xml` },
      },
    );
    if (error) throw error;
    if (status !== 0) console.error(String(stderr));
    return status === 0;
  });
  return {
    measure: 'RTML that we write and xmllint finds valid',
    ours: valid.length,
    unit: 'documents',
    target: `all ${sources.length}`,
  };
}

export async function run(): Promise<Row[]> {
  const given = readdirSync(shared('instances')).flatMap((file) => /^(.*)\.truth\.json$/.exec(file)?.[1] ?? []);
  const rows = given.filter((name) => INSTANCES.test(name)).flatMap(givenRows);
  for (const [at, recipe] of RECIPES.entries()) {
    if (INSTANCES.test(nameOf(recipe))) rows.push(await madeUpRow({ ...recipe, seed: SEED * RECIPES.length + at }));
  }
  return [...rows, ...skyRows(), rtmlRow()];
}
