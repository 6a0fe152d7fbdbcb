// Holds the ads of a directory as a long queue. It is a process of its own, so that its peak memory can be read.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Matchmaker } from '../server/broker/matching';
import { type Ad, makeAd, parseAds, parseExpression } from '../server/classad';

const TRIALS = 50;

const read = (name: string): Ad[] =>
  parseAds(readFileSync(join(process.argv[2] ?? '', name), 'utf8')).map(({ ad }) => ad);

const matchmaker = new Matchmaker();
const machines = read('machines.ads');
for (const [id, ad] of machines.entries()) matchmaker.setMachine(String(id), ad);
for (const [id, ad] of read('jobs.ads').entries()) matchmaker.setJob(String(id), ad);
const taken = matchmaker.cycle(Date.now());

function timed(change: () => void): { ms: number; placed: string[] } {
  const start = performance.now();
  change();
  const placed = matchmaker.cycle(Date.now()).map(({ job }) => job);
  return { ms: performance.now() - start, placed };
}

// No generated job runs on Windows, so those slots are still free.
const newJobs = Array.from({ length: TRIALS }, (_, trial) => {
  const { ms, placed } = timed(() => {
    const job = makeAd(
      { Owner: 'ines', RequestCpus: 1, RequestMemory: 500 + trial, MaxRuntime: 60 },
      {
        Requirements: parseExpression('TARGET.OpSys == "WINDOWS" && TARGET.Memory >= RequestMemory'),
        Rank: parseExpression('TARGET.Mips'),
      },
    );
    matchmaker.setJob('new', job);
  });
  if (!placed.includes('new')) throw new Error('the new job was not placed');
  return ms;
});
const freedSlots = taken
  .slice(0, TRIALS)
  .map(({ machine }) => timed(() => matchmaker.setMachine(machine, machines[Number(machine)] as Ad)).ms);

const megabytes = (process.resourceUsage().maxRSS * 1024) / 1e6;
console.log(JSON.stringify({ megabytes, newJobMs: Math.max(...newJobs), freedSlotMs: Math.max(...freedSlots) }));
