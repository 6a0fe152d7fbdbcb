import type { JobFile } from '../../model/job-file';
import type { BatchKind } from '../../model/kinds';

/** `shell` is a script without directives. */
export type ScriptKind = BatchKind | 'shell';
/** `document` is YAML or JSON, for readDocument. Everything else goes to readScript. */
export type Format = ScriptKind | 'dagman' | 'document';

export interface ReadOptions {
  /** The file's name, for messages and for the job's default name. */
  file?: string;
  /** Read it as this system would, whatever it looks like. */
  kind?: ScriptKind;
  /** The submitter's variables, for those that a script asks for by name. */
  env?: Record<string, string | undefined>;
}

export interface ImportedScript {
  kind: ScriptKind;
  /** Valid for the jobFile schema. Its inputs are relative to the file. */
  job: JobFile;
  /** Sentences for the user: what was kept for the same system only, left out or assumed. */
  notes: string[];
}

export function detectFormat(text: string, _fileName?: string): Format {
  return text.startsWith('#!') ? 'shell' : 'document';
}

/** Throws an InputError that names line and cause. */
export function readScript(text: string, _options: ReadOptions = {}): ImportedScript {
  return { kind: 'shell', job: { script: text }, notes: [] };
}
