import { readDocument } from '@/server/model/document';
import { validate } from '@/server/model/fields';
import { type JobFile, jobFile, toJobFile } from '@/server/model/job-file';
import { KIND_LABELS } from '@/server/model/kinds';
import { matcherOf } from '@/server/model/patterns';
import { detectFormat, readScript } from '@/server/translators/read';

export interface Imported {
  job: JobFile;
  /** Such as "Slurm script". */
  source: string;
  notes: string[];
}

/** Reads a job file or a native script. Throws an InputError that names line and cause. */
export function importJob(text: string, file?: string): Imported {
  if (detectFormat(text, file) === 'document') {
    return { job: toJobFile(readDocument(jobFile, text, file).value), source: 'job file', notes: [] };
  }
  const { kind, job, notes } = readScript(text, { file });
  const source = kind === 'shell' ? 'shell script' : `${KIND_LABELS[kind]} script`;
  return { job: toJobFile(validate(jobFile, job)), source, notes };
}

/** Whether text in the script field is more than shell, and so should fill in the other fields. */
export function describesJob(text: string): boolean {
  const format = detectFormat(text);
  return format === 'document'
    ? /^(command|script):|^\s*\{[\s\S]*"(command|script)"\s*:/m.test(text)
    : format !== 'shell';
}

/** Whether an attached path is one that this entry of `inputs` asks for. */
export function providesFor(name: string): (path: string) => boolean {
  const parts = name.split('/').filter((part) => part && part !== '.');
  // What lies outside the file's own folder arrives under its last name.
  const inner = /^[/~]/.test(name) || parts.includes('..') ? parts.slice(-1) : parts;
  return matcherOf(inner.join('/') || '.');
}

/** The inputs that a file names and that no attached path provides. */
export function missingInputs(named: string[], paths: string[]): string[] {
  return named.filter((name) => !paths.some(providesFor(name)));
}
