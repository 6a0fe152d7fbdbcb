import { readFileSync } from 'node:fs';
import { setFlagsFromString } from 'node:v8';
import { type Analysis, analyse, type Match, Matchmaker } from '../../broker/matching';
import { type Ad, ClassAdSyntaxError, evaluate, fromBytes, parseAds } from '../../classad';
import { invalid } from '../../model/errors';
import { counted } from '../../model/units';
import { reasonOf } from '../files';
import { type JsonOption, print, table } from '../output';

interface Options extends JsonOption {
  jobs: string;
  machines: string;
  why?: string;
}

/** The attributes that identify an ad. Their values are joined with dots. */
interface Identity {
  keys: string[];
  type: 'string' | 'number';
  expected: string;
}

const MACHINE: Identity = { keys: ['name'], type: 'string', expected: 'one Name, which is a string' };
const JOB: Identity = {
  keys: ['clusterid', 'procid'],
  type: 'number',
  expected: 'one ClusterId and one ProcId, which are integers',
};

function readText(file: string): string {
  try {
    return readFileSync(file === '-' ? 0 : file, 'utf8').replace(/\r\n?/g, '\n');
  } catch (error) {
    throw invalid('', reasonOf(error), { file });
  }
}

function idOf(ad: Ad, { keys, type }: Identity): string | undefined {
  let id: string | undefined;
  for (const key of keys) {
    const expression = ad.get(key);
    const value = expression && evaluate(expression, ad);
    // Twice in one ad means that the blank line between two is missing.
    if (typeof value !== type || ad.layout.keys.indexOf(key) !== ad.layout.positions.get(key)) return undefined;
    id = id === undefined ? String(value) : `${id}.${String(value)}`;
  }
  return id && fromBytes(id);
}

function readAds(file: string, identity: Identity): Map<string, Ad> {
  const text = readText(file);
  const ads = new Map<string, Ad>();
  try {
    for (const { ad, offset } of parseAds(text)) {
      const id = idOf(ad, identity);
      if (!id) throw new ClassAdSyntaxError(`expected ${identity.expected}, in the ad that starts`, text, offset);
      if (ads.has(id)) throw new ClassAdSyntaxError(`found ${id} again, in the ad that starts`, text, offset);
      ads.set(id, ad);
    }
  } catch (error) {
    if (!(error instanceof ClassAdSyntaxError)) throw error;
    throw invalid('', `${error.reason} at column ${error.column}`, { file, line: error.line });
  }
  return ads;
}

function cpuSecondsOf(work: () => void): number {
  const before = process.cpuUsage();
  work();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1e6;
}

/** `cpuSeconds` covers what condor_negotiator does: taking in the machines, and the cycle. */
function negotiate(options: Options): { matches: Match[]; jobs: number; machines: number; cpuSeconds: number } {
  const matchmaker = new Matchmaker();
  const result = { matches: [] as Match[], jobs: 0, machines: 0, cpuSeconds: 0 };
  result.cpuSeconds += cpuSecondsOf(() => {
    const machines = readAds(options.machines, MACHINE);
    for (const [id, ad] of machines) matchmaker.setMachine(id, ad);
    result.machines = machines.size;
  });
  const jobs = readAds(options.jobs, JOB);
  for (const [id, ad] of jobs) matchmaker.setJob(id, ad);
  result.jobs = jobs.size;
  result.cpuSeconds += cpuSecondsOf(() => {
    result.matches = matchmaker.cycle(Date.now());
  });
  return result;
}

function describeCycle({ matches, jobs, machines }: ReturnType<typeof negotiate>): string {
  const hint = matches.length < jobs ? ' --why JOB explains one that is left.' : '';
  const summary = `Matched ${matches.length.toLocaleString('en')} of ${counted(jobs, 'job')} on ${counted(machines, 'machine')}.`;
  return [table(matches.map(({ job, machine }) => [job, machine])), summary + hint].filter(Boolean).join('\n');
}

function explain(id: string, options: Options): Analysis {
  const job = readAds(options.jobs, JOB).get(id);
  if (!job) throw invalid('--why', `${options.jobs} has no job ${id} (ClusterId.ProcId)`);
  return analyse(job, [...readAds(options.machines, MACHINE).values()], Date.now());
}

function describeAnalysis({ machines, matching, clauses, refusals, suggestions }: Analysis): string {
  return [
    `The job matches ${matching.toLocaleString('en')} of ${counted(machines, 'machine')}.`,
    table([['ALONE', 'LEFT', 'CLAUSE OF THE JOB'], ...clauses.map((row) => [row.alone, row.remaining, row.text])]),
    refusals.length && table([['REFUSE', 'CLAUSE OF THOSE LEFT'], ...refusals.map((row) => [row.machines, row.text])]),
    suggestions.map(({ text }) => text).join('\n'),
  ]
    .filter(Boolean)
    .join('\n\n');
}

export async function matchCommand(options: Options): Promise<void> {
  // In a process this short, V8 spends more CPU time on inlining than the faster code gives back.
  setFlagsFromString('--no-turbo-inlining');
  if (options.why === undefined) print(options, negotiate(options), describeCycle);
  else print(options, explain(options.why, options), describeAnalysis);
}
