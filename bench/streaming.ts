// A large file from the command line through the server to a job and back, and the server's memory meanwhile.
import { statSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { scratch, type TestServer } from '../e2e/support/server';
import { onEachDatabase } from './databases';
import { processesOf, residentBytes } from './processes';
import type { Row } from './report';

const BYTES = Number(process.env.BENCH_BYTES ?? 2e9);
const SAMPLE_MILLISECONDS = 20;

/** The job adds a line, so that its output is not in the store already. */
async function roundTrip(server: TestServer, bytes: number): Promise<void> {
  const cwd = scratch({ in: '', 'job.yaml': 'script: (cat in; echo) >out\ninputs: [in]\noutputs: [out]\n' });
  const command = async (...words: string[]): Promise<string> => {
    const { status, stdout, stderr } = await server.cli(words, { cwd });
    if (status !== 0) throw new Error(`gridbroker ${words.join(' ')} failed: ${stdout}${stderr}`);
    return stdout;
  };
  truncateSync(join(cwd, 'in'), bytes);
  const { id } = JSON.parse(await command('submit', 'job.yaml', '--json'));
  await command('wait', id);
  await command('fetch', id, 'results');
  const { size } = statSync(join(cwd, 'results/out'));
  if (size !== bytes + 1) throw new Error(`The output has ${size} bytes.`);
}

export const run = (): Promise<Row[]> => onEachDatabase(measure);

async function measure(server: TestServer): Promise<Row[]> {
  // Loads the code on this path, which is no growth.
  await roundTrip(server, 1);
  const watched = processesOf(server).map(([name, pid]) => ({ name, pid, before: residentBytes(pid), most: 0 }));
  const sampling = setInterval(() => {
    for (const process of watched) process.most = Math.max(process.most, residentBytes(process.pid));
  }, SAMPLE_MILLISECONDS);
  await roundTrip(server, BYTES).finally(() => clearInterval(sampling));
  return watched.map(({ name, before, most }) => ({
    measure: `an input and an output of ${BYTES / 1e9} GB: peak growth of the ${name}`,
    ours: (most - before) / 1e6,
    unit: 'MB',
    target: 'under 100',
  }));
}
