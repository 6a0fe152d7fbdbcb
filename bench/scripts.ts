// Reads a folder of other people's job scripts, and compares each request with the folder's expected.csv.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { formatArray } from '../server/model/array';
import { messageOf } from '../server/model/errors';
import { totalMemory } from '../server/model/job';
import { jobFile } from '../server/model/job-file';
import { MiB } from '../server/model/units';
import { readScript } from '../server/translators/read';
import type { Row } from './report';

const FOLDER = process.env.GRIDBROKER_SCRIPTS ?? join(import.meta.dirname, '../../shared/scripts');
const read = (file: string): string => readFileSync(join(FOLDER, file), 'utf8');

/** The file's row as expected.csv would have it, or why it was refused. */
function rowOf(file: string): string {
  try {
    const spec = jobFile.parse(readScript(read(file), { file }).job);
    const memory = spec.memoryPerCpuBytes ?? totalMemory(spec);
    const per = memory && (spec.memoryPerCpuBytes ? 'cpu' : 'job');
    const array = spec.array && formatArray(spec.array);
    return [file, spec.cpus, memory && memory / MiB, per, spec.timeSeconds, array].join(',');
  } catch (error) {
    return messageOf(error);
  }
}

export async function run(): Promise<Row[]> {
  const [, ...expected] = read('expected.csv').trim().split('\n');
  const agreeing = expected.filter((row) => {
    const ours = rowOf(row.split(',')[0] ?? '');
    if (ours !== row) console.error(`expected ${row}\n but read ${ours}`);
    return ours === row;
  });
  const dags = readdirSync(FOLDER).filter((file) => file.startsWith('dagman-'));
  const refused = dags.filter((file) => rowOf(file).includes('is a DAGMan file'));
  return [
    { measure: 'Job scripts read as expected', ours: agreeing.length, unit: 'files', target: `all ${expected.length}` },
    { measure: 'DAGMan files refused as such', ours: refused.length, unit: 'files', target: `all ${dags.length}` },
  ];
}
