import clsx from 'clsx';
import { Download } from 'lucide-react';
import { type ReactNode, useLayoutEffect, useRef } from 'react';
import type { LogStream } from '@/server/model/states';
import { buttonClass } from '../ui/button';
import { Card } from '../ui/card';
import { asShown } from './terminal-text';
import { useLog } from './use-log';

const TITLES: Record<LogStream, string> = { stdout: 'Output', stderr: 'Errors' };

/** One stream of one attempt. Standard error appears only once it has text. */
export function Output({ id, attempt, stream }: { id: string; attempt: number; stream: LogStream }): ReactNode {
  const url = `/api/jobs/${id}/logs/${stream}?attempt=${attempt}`;
  const log = useLog(url);
  const pane = useRef<HTMLPreElement>(null);
  const atEnd = useRef(true);
  useLayoutEffect(() => {
    if (log?.text && atEnd.current) pane.current?.scrollTo({ top: pane.current.scrollHeight });
  }, [log?.text]);
  if (stream === 'stderr' && !log?.text) return null;

  const actions = (
    <>
      <span className={clsx('text-xs', log?.error ? 'text-warn' : 'text-muted')}>
        {[log && !log.complete && (log.error ?? 'Live'), log?.cut && 'Only the end is shown']
          .filter(Boolean)
          .join(' · ')}
      </span>
      <a href={url} download={`${id}.${stream}`} className={buttonClass('quiet')}>
        <Download /> {stream}
      </a>
    </>
  );
  return (
    <Card title={TITLES[stream]} actions={actions} flush>
      <div role="log" aria-label={stream} aria-live="off">
        {log?.text ? (
          <pre
            ref={pane}
            // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it
            tabIndex={0}
            className="max-h-112 overflow-auto rounded-b-lg bg-night p-4 font-mono text-xs leading-5 whitespace-pre-wrap text-night-ink scheme-dark wrap-anywhere"
            onScroll={({ currentTarget: { scrollHeight, scrollTop, clientHeight } }) => {
              atEnd.current = scrollHeight - scrollTop - clientHeight < 20;
            }}
          >
            {asShown(log.text)}
          </pre>
        ) : (
          <p className="p-4 text-muted">{log?.complete ? 'Nothing was written.' : 'Nothing yet.'}</p>
        )}
      </div>
    </Card>
  );
}
