// From a file and flags to the job that they describe.

import { readFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { exactMoment } from '../model/calendar';
import { readDocument } from '../model/document';
import { InputError, type Problem } from '../model/errors';
import { problemsOf } from '../model/fields';
import type { JobSpec } from '../model/job';
import { type JobFile, jobFile } from '../model/job-file';
import type { BatchKind } from '../model/kinds';
import type { ReadOptions } from '../translators/read';
import { readUserFile } from './files';
import { flagFor, type JobFlags } from './job-flags';
import { tell } from './output';

export interface JobSource {
  job: JobFile;
  spec: JobSpec;
  /** What the reader of a script could not carry over. */
  notes: string[];
  /** Adds the file and line, or the flag, that the problem's field came from. */
  locate(problem: Problem): Problem;
}

type Written = Omit<JobSource, 'spec'>;

export async function readJob(file: string, { from, ...flags }: JobFlags, text?: string): Promise<JobSource> {
  const written = await readWritten(file, text ?? (await readUserFile(file)), from);
  for (const note of written.notes) tell(`${file}: ${note}`);

  const job = withFlags(written.job, flags);
  const locate = (problem: Problem): Problem => {
    const [key = '', name] = problem.path.split('.');
    const isFlag = key === 'env' ? flags.env?.[name ?? ''] !== undefined : Object.hasOwn(flags, key);
    const flag = flagFor(key);
    return isFlag
      ? { path: key === 'env' ? `${flag} ${name}` : flag, message: problem.message }
      : written.locate(problem);
  };
  const result = jobFile.safeParse(job);
  if (!result.success) throw new InputError(problemsOf(result.error).map(locate));
  // The server may be in another time zone.
  if (result.data.deadline) job.deadline = exactMoment(result.data.deadline);
  return { job, spec: result.data, notes: written.notes, locate };
}

async function readWritten(file: string, text: string, kind?: BatchKind): Promise<Written> {
  const { detectFormat, readScript } = await import('../translators/read');
  if (!kind && detectFormat(text, file) === 'document') {
    const { written, locate } = readDocument(jobFile, text, file);
    return { job: written, notes: [], locate };
  }
  const { job, notes } = readScript(text, { file, kind, env: process.env, files: await filesBeside(file) });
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
  const env = flags.env ? { ...job.env, ...flags.env } : job.env;
  return { ...job, ...flags, env, memory: memory.memory, memoryPerCpu: memory.memoryPerCpu };
}
