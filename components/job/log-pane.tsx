import { type ReactNode, useLayoutEffect, useMemo, useRef } from 'react';
import type { LogMatch } from '@/server/model/logs';
import { asShown } from './terminal-text';
import type { LogPart } from './use-log';

const NEAR_THE_END = 20;

const textOf = (bytes: Uint8Array): string => asShown(new TextDecoder().decode(bytes));

/** The text before the match, the match's line, and the text after. */
function piecesOf({ bytes, offset }: LogPart, match: LogMatch | undefined): string[] {
  if (!match) return [textOf(bytes)];
  const first = match.offset - offset;
  const end = first + new TextEncoder().encode(match.text).length;
  return [bytes.subarray(0, first), bytes.subarray(first, end), bytes.subarray(end)].map(textOf);
}

/** Opens at `show`. At the bottom, it keeps to it as text arrives. */
export function LogPane({ part, show }: { part: LogPart; show: 'top' | 'bottom' | LogMatch }): ReactNode {
  const match = typeof show === 'object' ? show : undefined;
  const [before, line, after] = useMemo(() => piecesOf(part, match), [part, match]);
  const pane = useRef<HTMLPreElement>(null);
  const mark = useRef<HTMLElement>(null);
  const atEnd = useRef(show === 'bottom');
  useLayoutEffect(() => {
    if (before && atEnd.current) pane.current?.scrollTo({ top: pane.current.scrollHeight });
  }, [before]);
  useLayoutEffect(() => {
    if (mark.current) pane.current?.scrollTo({ top: mark.current.offsetTop - pane.current.clientHeight / 2 });
  }, []);
  return (
    <pre
      ref={pane}
      // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it
      tabIndex={0}
      className="relative max-h-112 overflow-auto bg-night p-4 font-mono text-xs leading-5 whitespace-pre-wrap text-night-ink scheme-dark -outline-offset-2 outline-signal wrap-anywhere"
      onScroll={({ currentTarget: { scrollHeight, scrollTop, clientHeight } }) => {
        atEnd.current = scrollHeight - scrollTop - clientHeight < NEAR_THE_END;
      }}
    >
      {before}
      {match && (
        <mark ref={mark} className="bg-signal text-night">
          {line}
        </mark>
      )}
      {after}
    </pre>
  );
}
