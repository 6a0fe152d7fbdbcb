// Usage: npm run bench [-- NAME...]. Needs root and the started testbeds; see docs/performance.md.
import { markdownTable, type Row } from './report';

const BENCHMARKS: Record<string, () => Promise<{ run(): Promise<Row[]> }>> = {
  latency: () => import('./latency'),
  failover: () => import('./failover'),
  idle: () => import('./idle'),
  transfer: () => import('./transfer'),
  streaming: () => import('./streaming'),
  pages: () => import('./pages'),
  features: () => import('./features'),
  load: () => import('./load'),
  soak: () => import('./soak'),
  sweep: () => import('./sweep'),
  throughput: () => import('./throughput'),
  chain: () => import('./chain'),
  scheduling: () => import('./scheduling'),
  faults: () => import('./faults'),
  kills: () => import('./kills'),
  pilots: () => import('./pilots'),
  scripts: () => import('./scripts'),
  simulation: () => import('./simulation'),
  feedback: () => import('./feedback'),
  planning: () => import('./planning'),
  nights: () => import('./nights'),
  gantt: () => import('./gantt'),
  forecasts: () => import('./forecasts'),
  matchmaking: () => import('./matchmaking'),
};

// With this set, every Node.js process parses all certificates as it starts, which takes longer than a short command.
delete process.env.NODE_EXTRA_CA_CERTS;

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(BENCHMARKS);
const rows: Parameters<typeof markdownTable>[0] = [];
for (const name of names) {
  console.error(`Measuring ${name}`);
  try {
    const load = BENCHMARKS[name];
    if (!load) throw new Error(`choose from ${Object.keys(BENCHMARKS).join(', ')}`);
    for (const row of await (await load()).run()) rows.push({ benchmark: name, ...row });
  } catch (error) {
    console.error(`${name} was not measured:`, error);
    process.exitCode = 1;
  }
}
console.log(markdownTable(rows));
process.exit();
