// Finding text in a log of any size. Each call reads on for a bounded time, and says where the next should start.
import type { LogMatch, LogMatches } from '../model/logs';
import { MiB } from '../model/units';

export type ReadPart = (offset: number, length: number) => Promise<{ bytes: Buffer; size: number }>;

const BLOCK_BYTES = 4 * MiB;
const CONTEXT_BYTES = 160;
const MOST_MATCHES = 100;
const CALL_MILLISECONDS = 500;
const NEWLINE = 10;

/** Matches the text's UTF-8 in either case, in bytes that are read one to a character. */
function patternOf(text: string): RegExp {
  const escaped = (character: string): string => Buffer.from(character).toString('hex').replace(/../g, '\\x$&');
  const spellings = (character: string): string[] =>
    [...new Set([character, character.toLowerCase(), character.toUpperCase()])].map(escaped);
  return new RegExp(Array.from(text, (character) => `(?:${spellings(character).join('|')})`).join(''), 'g');
}

/** One match for each line, or for each stretch of a very long one. */
export async function searchLog(read: ReadPart, text: string, from: number, block = BLOCK_BYTES): Promise<LogMatches> {
  const pattern = patternOf(text);
  const margin = CONTEXT_BYTES + 3 * Buffer.byteLength(text);
  const deadline = Date.now() + CALL_MILLISECONDS;
  const matches: LogMatch[] = [];
  for (let next = from; ; ) {
    const start = Math.max(0, next - CONTEXT_BYTES);
    const blockEnd = next + block;
    const { bytes, size } = await read(start, blockEnd + margin - start);
    const characters = bytes.toString('latin1');
    while (matches.length < MOST_MATCHES && next < blockEnd) {
      pattern.lastIndex = next - start;
      const found = pattern.exec(characters);
      if (found && start + found.index < blockEnd) {
        const [left, right] = around(bytes, found.index, pattern.lastIndex);
        matches.push({ offset: start + left, text: bytes.toString('utf8', left, right) });
        next = start + right;
      } else next = blockEnd;
    }
    if (next >= size) return { matches, size, next: null };
    if (matches.length === MOST_MATCHES || Date.now() > deadline) return { matches, size, next };
  }
}

/** The match with its line, as far as the context reaches. */
function around(bytes: Buffer, first: number, end: number): [left: number, right: number] {
  const earliest = Math.max(0, first - CONTEXT_BYTES);
  const after = bytes.subarray(end, end + CONTEXT_BYTES);
  const lineEnd = after.indexOf(NEWLINE);
  return [
    earliest + bytes.subarray(earliest, first).lastIndexOf(NEWLINE) + 1,
    end + (lineEnd < 0 ? after.length : lineEnd),
  ];
}
