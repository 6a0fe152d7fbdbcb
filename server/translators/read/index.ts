import { InputError, relocated } from '../../model/errors';
import { problemsOf } from '../../model/fields';
import { requestFormatOf } from '../../model/formats';
import { type JobFile, jobFile } from '../../model/job-file';
import { type BatchKind, KIND_LABELS } from '../../model/kinds';
import { launchersOf } from '../../model/launchers';
import { LIMITS } from '../../model/limits';
import { detectFormat, type ScriptKind } from './detect';
import { directiveLines } from './directives';
import { calledPrograms } from './programs';
import { READERS } from './readers';
import { plainText, Reading, refusal, type Surroundings } from './reading';

export { detectFormat } from './detect';

export interface ReadOptions extends Surroundings {
  /** The file's name, for messages and for the job's default name. */
  file?: string;
  /** Read it as this system would, whatever it looks like. */
  kind?: ScriptKind;
  /** Its inputs or its workdir are given apart from the script. */
  hasFiles?: boolean;
}

export interface ImportedScript {
  kind: ScriptKind;
  /** Valid for the jobFile schema. Its inputs are relative to the file. */
  job: JobFile;
  /** Sentences for the user: what was kept for the same system only, left out or assumed. */
  notes: string[];
}

/** Those of systems that are not read: LSF, LoadLeveler, Cobalt, OAR and others. */
const FOREIGN_STYLE = { prefix: /^#(?=(BSUB|COBALT|OAR|PJM|MSUB|FLUX:?)\s|\s?@\s*\w+\s*=)/ };

/** Throws an InputError that names line and cause. */
export function readScript(text: string, options: ReadOptions = {}): ImportedScript {
  const { file, kind: given, hasFiles, ...surroundings } = options;
  try {
    const script = plainText(text).replace(/^\s+(#!.*)/, (whole, first: string) => first + whole.replace(/[^\n]/g, ''));
    const kind = given ?? scriptKind(script, file);
    const reading = new Reading(surroundings);
    if (kind === 'shell') reading.set({ script });
    else readFor(kind, script, reading);
    noteOtherDirectives(kind, script, reading);
    addDefaults(reading, file, hasFiles);
    return { kind, job: checked(reading), notes: reading.notes };
  } catch (error) {
    throw relocated(error, (problem) => ({ ...problem, file }));
  }
}

function scriptKind(script: string, file: string | undefined): ScriptKind {
  if (!script.trim()) throw refusal(undefined, 'is empty');
  if (requestFormatOf(script, file)) throw refusal(undefined, 'is a request for an observation, not a job script');
  const format = detectFormat(script, file);
  if (format === 'document') throw refusal(undefined, 'is YAML or JSON, not a job script');
  if (format !== 'dagman') return format;
  throw refusal(undefined, 'is a DAGMan file, which is not read: submit its submit files, ordered with --after');
}

function readFor(kind: BatchKind, script: string, reading: Reading): void {
  const reader = READERS[kind];
  reader.read(script, reading);
  const programs = [...reading.programs, ...calledPrograms(script, [...launchersOf(kind), ...reader.commands])];
  if (programs.length) reading.note(`the job runs only on resources that have ${programs.join(', ')}`);
  const kept = reading.remaining.toSorted((a, b) => a.line - b.line);
  for (const directive of kept) reading.note(`no counterpart; kept on ${KIND_LABELS[kind]} only`, directive);
  reading.job.origin = { kind, directives: [...new Set(kept.map(({ text }) => text))], programs };
}

function noteOtherDirectives(kind: ScriptKind, script: string, reading: Reading): void {
  const own = kind === 'shell' ? undefined : READERS[kind].style;
  for (const style of [...Object.values(READERS).map((reader) => reader.style), FOREIGN_STYLE]) {
    for (const { line, text } of style && style !== own ? directiveLines(script, style) : []) {
      reading.note('not read, being for another scheduler', { line, text });
    }
  }
}

function addDefaults(reading: Reading, file: string | undefined, hasFiles = false): void {
  const { job } = reading;
  job.name ??= file?.split(/[/\\]/).at(-1)?.slice(0, LIMITS.nameLength);
  if (job.workdir) return;
  // Such a file does not say what it writes, and nothing that it writes should be lost.
  job.outputs ??= ['*'];
  if (!job.inputs && !hasFiles)
    reading.note('the job sees only the files named in "inputs", unless it has a "workdir" to run in');
}

function checked({ job, lines }: Reading): JobFile {
  const { error } = jobFile.safeParse(job);
  if (error) {
    const problems = problemsOf(error);
    throw new InputError(
      problems.map((problem) => ({ ...problem, line: lines.get(problem.path.split('.')[0] ?? '') })),
    );
  }
  const isSet = (value: unknown): boolean => typeof value !== 'object' || Object.keys(value ?? {}).length > 0;
  return Object.fromEntries(Object.entries(job).filter(([, value]) => value !== undefined && isSet(value)));
}
