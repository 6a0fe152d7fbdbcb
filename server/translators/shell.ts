import type { Conversation, Reply } from './translator';

/**
 * One shell word that stands for exactly this text. Schedulers scan job scripts for lines that start with `#` and refuse
 * CRLF, so an empty pair of quotes breaks up both.
 */
export function quote(text: string): string {
  if (/^[\w./@+:,-]+$/.test(text)) return text;
  return `'${text.replaceAll("'", "'\\''").replace(/\n(?=#)|\r(?=\n)/g, "$&''")}'`;
}

export function quoteAll(words: string[]): string {
  return words.map(quote).join(' ');
}

/** A path on a resource, where a leading `~` is the account's home. */
export function quotePath(path: string): string {
  return /^~(\/|$)/.test(path) ? `"$HOME"${quote(path.slice(1))}` : quote(path);
}

/** Shell text from the lines that are present. */
export function script(...parts: (string | false | 0 | undefined)[]): string {
  return parts.filter(Boolean).join('\n');
}

/** The lines of a reply that are not blank, trimmed. */
export function lines(text: string): string[] {
  return text
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean);
}

/** What a command said, for a message. */
export function siteWords({ status, stdout, stderr }: Reply): string {
  return (
    lines(stderr.trim() || stdout)
      .join(' ')
      .slice(0, 1000) || `exit status ${status}`
  );
}

/** Runs shell text and returns its standard output. Any status but 0 is thrown. */
export function* ask(text: string): Conversation<string> {
  const reply = yield text;
  if (reply.status !== 0) throw new Error(siteWords(reply));
  return reply.stdout;
}

export function unreadable(program: string, text: string): Error {
  return new Error(`cannot read the reply of ${program}: ${JSON.stringify(text.slice(0, 200))}`);
}

/** For lists that could outgrow a command line. */
export function batches<Item>(items: Item[], size = 500): Item[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, at) => items.slice(at * size, (at + 1) * size));
}
