// HTCondor's regular expressions are PCRE's. This rewrites them for RE2, which takes linear time.
import { RE2JS, RE2JSException } from 're2js';
import { isSpace } from '../bytes';
import { Abort, LIMITS } from '../limits';
import type { Run } from '../run';

const PIECE =
  /\\Q.*?(?:\\E|$)|\\[xpP]\{\w*\}|\\.|\[\^?\]?(?:\[:\^?\w{1,8}:\]|\\.|[^\]])*\]?|\(\?#[^)]*\)?|\(\?[a-z]*(?:-[a-z]*)?[:)]|\{\d+(?:,\d*)?\}|./gs;
const CLASSES: Record<string, string> = { s: '\\t-\\r ', h: '\\t \\xa0', v: '\\n-\\r\\x85', e: '\\x1b' };
const FINAL_NEWLINE = 'finalNewline';

/** The pattern for RE2, and roughly how large it is with its counted repeats written out. */
function translate(pattern: string, options: string): { source: string; size: number } {
  let group = { flags: options, size: 0 };
  const outer: (typeof group)[] = [];
  let [source, lastSize, markers, inComment] = ['', 0, 0, false];
  for (let piece of pattern.match(PIECE) ?? []) {
    const extended = group.flags.includes('x');
    inComment = inComment ? piece !== '\n' : extended && piece === '#';
    if (inComment || (extended && isSpace(piece[0])) || /^\(\?#.*\)$/s.test(piece)) continue;
    let size = 1;
    if (piece[0] === '(') {
      const [, on = '', off = '', end] = /^\(\?(\w*)-?(\w*)(.)$/.exec(piece) ?? [];
      const flags = [...new Set(group.flags + on)].filter((flag) => !off.includes(flag)).join('');
      if (end !== ')') outer.push(group);
      group = { flags, size: end === ')' ? group.size : 0 };
      piece = piece
        .replaceAll('x', '')
        .replace(/-(?=[:)])/, '')
        .replace('(?)', '');
    } else if (piece === ')') {
      size += group.size;
      group = outer.pop() ?? group;
    } else if (/^\{\d/.test(piece)) size += lastSize * Math.max(...(piece.match(/\d+/g) ?? []).map(Number));
    else if (piece === '\\Z' || (piece === '$' && !group.flags.includes('m'))) {
      // These also match before a last newline. RE2 cannot look ahead, so it takes the newline and marks that it did.
      piece = `(?:\\z|(?P<${FINAL_NEWLINE}${markers++}>\\n)\\z)`;
    } else if (piece[0] === '[') piece = piece.replace(/\\(.)/gs, (all, letter: string) => CLASSES[letter] ?? all);
    else if (/^\\[shveSHV]$/.test(piece)) {
      const letter = piece.slice(1);
      piece = `[${letter in CLASSES ? '' : '^'}${CLASSES[letter.toLowerCase()]}]`;
    } else if (piece === '\\R') piece = '(?:\\r\\n|[\\n-\\r\\x85])';
    else if (piece === '\\N') piece = '[^\\n]';
    source += piece;
    lastSize = size;
    group.size += size;
  }
  const flags = [...'ims'].filter((flag) => options.includes(flag)).join('');
  return {
    source: flags ? `(?${flags})${source}` : source,
    size: outer.reduce((sum, { size }) => sum + size, group.size),
  };
}

export interface Match {
  start: number;
  end: number;
  /** From the whole match to the last group that took part. */
  groups: string[];
}

export class Pattern {
  private readonly markers: number[];
  private readonly stepsPerByte: number;

  constructor(private readonly regex: RE2JS) {
    this.stepsPerByte = Math.ceil((regex.programSize() / 4) * (1 + regex.groupCount() / 16));
    this.markers = Object.entries(regex.namedGroups()).flatMap(([name, index]) =>
      name.startsWith(FINAL_NEWLINE) ? index : [],
    );
  }

  test(subject: string, run: Run): boolean {
    this.pay(subject.length, run);
    return this.regex.test(subject);
  }

  find(subject: string, from: number, run: Run): Match | undefined {
    this.pay(subject.length - from, run);
    const matcher = this.regex.matcher(subject);
    if (!matcher.find(from)) return undefined;
    const limit = subject.length - Number(this.markers.some((marker) => matcher.start(marker) >= 0));
    const indices = Array.from({ length: matcher.groupCount() + 1 }, (_, index) => index).filter(
      (index) => !this.markers.includes(index),
    );
    const last = indices.findLastIndex((index) => matcher.start(index) >= 0);
    const end = (index: number): number => Math.min(matcher.end(index), limit);
    const groups = indices.slice(0, last + 1).map((index) => subject.slice(matcher.start(index), end(index)));
    return { start: matcher.start(), end: end(0), groups };
  }

  private pay(length: number, run: Run): void {
    run.spend(30 + (length + 8) * this.stepsPerByte);
  }
}

const recent = new Map<string, { pattern: Pattern | undefined; cost: number }>();

/** Undefined if the pattern is malformed, or uses back-references or look-ahead, which need backtracking. */
export function compilePattern(text: string, options: string, run: Run): Pattern | undefined {
  if (text.length > LIMITS.patternLength) throw new Abort();
  const flags = options && [...'imsx'].filter((flag) => options.includes(flag)).join('');
  const id = `${flags}/${text}`;
  let entry = recent.get(id);
  if (!entry) {
    const { source, size } = translate(text, flags);
    if (size > LIMITS.patternLength) throw new Abort();
    if (recent.size >= 200) recent.clear();
    entry = { pattern: tryCompiling(source), cost: 1000 + 40 * Math.max(size, text.length) };
    recent.set(id, entry);
  }
  // Paid even when cached, so that no result depends on what was evaluated before.
  run.spend(entry.cost);
  return entry.pattern;
}

function tryCompiling(source: string): Pattern | undefined {
  try {
    return new Pattern(RE2JS.compile(source, /\(\?<[=!]/.test(source) ? RE2JS.LOOKBEHINDS : 0));
  } catch (error) {
    if (error instanceof RE2JSException) return undefined;
    throw error;
  }
}
