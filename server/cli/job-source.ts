// From a file and flags to the job that they describe. The schema and the readers of scripts take longer to load than
// a submission takes, so each is loaded when it is needed.
import { readFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { invalid, type Problem } from '../model/errors';
import { outlineOf } from '../model/formats';
import type { JobSpec } from '../model/job';
import type { JobFile } from '../model/job-file';
import { isMapping } from '../model/lists';
import { parseYaml } from '../model/yaml';
import type { ReadOptions } from '../translators/read';
import { flagFor, type JobFlags } from './job-flags';
import { tell } from './output';

export interface JobSource {
  /** As written: the server, or `specOf`, finds its faults. */
  job: JobFile;
  /** What the reader of a script could not carry over. */
  notes: string[];
  /** Adds the file and line, or the flag, that the problem's field came from. */
  locate(problem: Problem): Problem;
}

export async function readJob(file: string, text: string, { from, ...flags }: JobFlags): Promise<JobSource> {
  const written = await readWritten(file, text, { kind: from, hasFiles: Boolean(flags.inputs ?? flags.workdir) });
  for (const note of written.notes) tell(`${file}: ${note}`);

  const locate = (problem: Problem): Problem => {
    const [key = '', name] = problem.path.split('.');
    const isNamed = key === 'env' || (key === 'sweep' && name !== undefined);
    const isFlag = isNamed ? flags[key]?.[name ?? ''] !== undefined : Object.hasOwn(flags, key);
    const flag = flagFor(key);
    return isFlag ? { path: isNamed ? `${flag} ${name}` : flag, message: problem.message } : written.locate(problem);
  };
  return { job: withFlags(written.job, flags), notes: written.notes, locate };
}

export async function specOf(job: JobFile): Promise<JobSpec> {
  const [{ validate }, { jobFile }] = await Promise.all([import('../model/fields'), import('../model/job-file')]);
  return validate(jobFile, job);
}

export async function isDocument(file: string, text: string): Promise<boolean> {
  if (outlineOf(text, file).isDocument) return true;
  const { detectFormat } = await import('../translators/read');
  return detectFormat(text, file) === 'document';
}

async function readWritten(file: string, text: string, options: ReadOptions): Promise<JobSource> {
  if (!options.kind && (await isDocument(file, text))) {
    const { written, locate } = parseYaml(text, file);
    if (isMapping(written)) return { job: written, notes: [], locate };
    throw invalid('', 'expected a mapping of keys to values', { file });
  }
  const { readScript } = await import('../translators/read');
  const { job, notes } = readScript(text, { ...options, file, env: process.env, files: await filesBeside(file) });
  return { job, notes, locate: (problem) => ({ ...problem, file }) };
}

/** For an HTCondor submit file that queues from a file or a pattern. */
async function filesBeside(file: string): Promise<ReadOptions['files']> {
  const { globSync } = await import('glob');
  const cwd = dirname(file);
  return {
    read: (path) => readFileSync(resolve(cwd, path), 'utf8'),
    match: (pattern) => globSync(pattern, { cwd, mark: true, noext: true, nobrace: true }).sort(),
  };
}

function withFlags(job: JobFile, flags: Omit<JobFlags, 'from'>): JobFile {
  const memory = (flags.memory ?? flags.memoryPerCpu) === undefined ? job : flags;
  const env = flags.env && isMapping(job.env ?? {}) ? { ...job.env, ...flags.env } : job.env;
  return { ...job, ...flags, env, memory: memory.memory, memoryPerCpu: memory.memoryPerCpu };
}
