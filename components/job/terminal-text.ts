// biome-ignore lint/suspicious/noControlCharactersInRegex: such sequences start with the escape character
const CONTROL_SEQUENCE = /\x1b\[[0-?]*[ -/]*[@-~]/g;

/** A log without its colour codes. A progress bar that rewrites its line shows its last state, as in a terminal. */
export function asShown(text: string): string {
  return text
    .replace(CONTROL_SEQUENCE, '')
    .split('\n')
    .map((line) => line.split('\r').findLast(Boolean) ?? '')
    .join('\n');
}
