import type { JobFile } from '../../model/job-file';
import { type ImportedScript, type ReadOptions, readScript } from '.';

/** Reads a script whose directives are these lines, from line 2. */
export function readLines(prefix: string, lines: string, options?: ReadOptions): ImportedScript {
  return readScript(`#!/bin/bash\n${lines.replace(/^/gm, `${prefix} `)}\ntrue\n`, options);
}

/** The fields that directives gave, and under `kept` the directives that remain. */
export function requestOf({ job }: ImportedScript): JobFile & { kept?: unknown } {
  const { script: _script, command: _command, outputs: _outputs, origin, ...fields } = job;
  return String(origin?.directives) ? { ...fields, kept: origin?.directives } : fields;
}
