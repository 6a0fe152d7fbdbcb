// Usage: npx tsx e2e/faults/replay.ts SEED. Prints what happened in that simulation, and what it broke.
import { simulate } from './simulation';
import { withStore } from './store';

const seed = Number(process.argv[2]);
if (!Number.isInteger(seed)) throw new Error('Name the seed, a whole number.');
const { trace, violations } = await withStore((store) => simulate(store, seed));
console.log([...trace, '', ...(violations.length ? violations : ['Every promise was kept.'])].join('\n'));
process.exitCode = violations.length ? 1 : 0;
