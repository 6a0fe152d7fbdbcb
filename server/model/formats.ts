// What a file is, as far as that can be told without loading a schema or a reader.

/** A brace, a list, a YAML marker or `key:`. */
const DOCUMENT_START = /^(\{\s*(["'}]|\w+\s*:|$)|\[\s*[{"]|---|%YAML|(?!include\b)["']?[\w-]+["']?\s*:(\s|$))/;

export interface Outline {
  /** It is named as YAML or JSON, or begins so. */
  isDocument: boolean;
  extension: string;
  /** Trimmed. */
  lines: string[];
  /** The lines that are neither blank nor comments. */
  code: string[];
  hasInterpreter: boolean;
  isScript: boolean;
}

export function outlineOf(text: string, fileName = ''): Outline {
  const extension = /\.(\w+)$/.exec(fileName)?.[1]?.toLowerCase() ?? '';
  const lines = text.split(/[\r\n]/).map((line) => line.trim());
  const code = lines.filter((line) => line && !line.startsWith('#'));
  const hasInterpreter = /^#!(?!.*condor_submit)/.test(text.trimStart());
  const isScript = hasInterpreter || /^(ba)?sh$/.test(extension);
  const isDocument =
    /^(ya?ml|json)$/.test(extension) || !text.trim() || (!isScript && DOCUMENT_START.test(code[0] ?? ''));
  return { isDocument, extension, lines, code, hasInterpreter, isScript };
}

/** Whether YAML or JSON is meant as a workflow. A job has no key "tasks" at the top. */
export function isWorkflowText(text: string): boolean {
  const code = text.replace(/^\s*(#|---|%YAML).*$/gm, '').replace(/^\s*[\r\n]/, '');
  if (code.trimStart().startsWith('{')) return /[{,]\s*["']?tasks["']?\s*:\s*[{[]\s*["'\w{}\]]/.test(code);
  const [indent] = /^ */.exec(code) ?? [''];
  return new RegExp(`^${indent}["']?tasks["']? *:`, 'im').test(code);
}

/** The languages of other observatories. */
export const REQUEST_FORMATS = ['rtml', 'lco'] as const;
export type RequestFormat = (typeof REQUEST_FORMATS)[number];

/** All XML is taken for RTML, since no other is read. */
export function requestFormatOf(text: string, fileName = ''): RequestFormat | undefined {
  if (/\.(rt|x)ml$/i.test(fileName) || /^\s*<(\?xml|!--|!DOCTYPE|(\w+:)?RTML\b)/i.test(text)) return 'rtml';
  return /^\s*[{[]/.test(text) && /"(configurations|instrument_configs)"\s*:\s*\[/.test(text) ? 'lco' : undefined;
}
