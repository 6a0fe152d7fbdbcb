import { outlineOf } from '../../model/formats';
import type { BatchKind } from '../../model/kinds';
import { launchersOf } from '../../model/launchers';
import { directiveLines } from './directives';
import { calledPrograms } from './programs';
import type { Reader } from './reader';
import { READERS } from './readers';

/** `shell` is a script that was written for no system in particular. */
export type ScriptKind = BatchKind | 'shell';
/** `document` is YAML or JSON, for readDocument. Everything else goes to readScript. */
export type Format = ScriptKind | 'dagman' | 'document';

const SYSTEMS = Object.entries(READERS) as [BatchKind, Reader][];
const DAG_NODE =
  /^(?:(?:JOB|SPLICE|FINAL|SUBDAG[ \t]+EXTERNAL)[ \t]+[^\s=]+[ \t]+[^\s=]|PARENT[ \t].*[ \t]CHILD[ \t])/i;

export function detectFormat(text: string, fileName?: string): Format {
  const { isDocument, extension, lines, code, hasInterpreter, isScript } = outlineOf(text, fileName);
  if (isDocument) return 'document';
  if (extension === 'dag' || (!isScript && code.some((line) => DAG_NODE.test(line)))) return 'dagman';
  if (isSubmitFile(code, hasInterpreter)) return 'condor';
  const system = systemOf(lines.join('\n'), extension);
  if (system || isScript) return system ?? 'shell';
  // A job file with a slip in its first line should get that error, and not be run.
  return code.some((line) => /^(command|script):/.test(line)) ? 'document' : 'shell';
}

/** A script that writes a submit file has its lines too, but also a here-document. */
function isSubmitFile(code: string[], hasInterpreter: boolean): boolean {
  const has = (pattern: RegExp): boolean => code.some((line) => pattern.test(line));
  if (has(/<<-?\s*['"\\]?\w+/)) return false;
  const queues = has(/^queue\b(?!\s*[=+:])/i);
  if (hasInterpreter) return queues && has(/^executable\s*=/i);
  return has(queues ? /^(\+?[\w.]+\s*=|include\s*:)/i : /^(executable|universe)\s+=/i);
}

/** Directives that their system would read count first, then those it would not, then variables and programs. */
function systemOf(script: string, extension: string): BatchKind | undefined {
  const header = script.slice(0, /^[^#\n]/m.exec(script)?.index);
  const scores = SYSTEMS.flatMap(([kind, { style, claims, signs, extensions }]) => {
    if (!style) return [];
    const directives = directiveLines(script, style).map(({ text }) => text);
    const isNamed = extensions.includes(extension);
    const hasSigns = signs?.test(script) || calledPrograms(script, launchersOf(kind)).length > 0;
    const inHeader = directiveLines(header, style).length > 0;
    if (claims ? !claims(directives.join('\n'), script) : !directives.length && !hasSigns) return [];
    return [{ kind, score: Number(inHeader) * 8 + Number(directives.length > 0) * 4 + Number(isNamed) }];
  });
  return scores.sort((a, b) => b.score - a.score)[0]?.kind;
}
