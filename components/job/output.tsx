import { Download } from 'lucide-react';
import { type ReactNode, useLayoutEffect, useRef, useState } from 'react';
import type { LogStream } from '@/server/model/states';
import type { AttemptView } from '@/server/model/views';
import { buttonClass } from '../ui/button';
import { Card } from '../ui/card';
import { Segmented } from '../ui/segmented';
import { useLog } from './use-log';

export function Output({ id, attempt }: { id: string; attempt: AttemptView }): ReactNode {
  const [stream, setStream] = useState<LogStream>('stdout');
  const url = `/api/jobs/${id}/logs/${stream}?attempt=${attempt.number}`;
  const actions = (
    <>
      <Segmented
        label="Stream"
        value={stream}
        onChange={setStream}
        choices={[
          ['stdout', 'stdout'],
          ['stderr', 'stderr'],
        ]}
      />
      <a href={url} download={`${id}.${stream}`} className={buttonClass('quiet')}>
        <Download /> Download
      </a>
    </>
  );
  return (
    <Card title="Output" actions={actions} flush>
      <Terminal key={url} url={url} stream={stream} />
    </Card>
  );
}

/** A progress bar that rewrites its line shows only its last state, as in a terminal. */
function asShown(text: string): string {
  return text
    .split('\n')
    .map((line) => line.split('\r').findLast(Boolean) ?? '')
    .join('\n');
}

function Terminal({ url, stream }: { url: string; stream: LogStream }): ReactNode {
  const log = useLog(url);
  const pane = useRef<HTMLPreElement>(null);
  const atEnd = useRef(true);
  useLayoutEffect(() => {
    if (log?.text && atEnd.current) pane.current?.scrollTo({ top: pane.current.scrollHeight });
  }, [log?.text]);

  const status = [
    log && !log.complete && (log.error ?? 'Following the output'),
    log?.complete && !log.text && `Nothing was written to ${stream}`,
    log?.cut && 'Only the end is shown: download it for the rest',
  ].filter(Boolean);
  return (
    <div
      role="log"
      aria-label={stream}
      aria-live="off"
      className="rounded-b-lg bg-night font-mono text-xs leading-5 text-night-ink"
    >
      <pre
        ref={pane}
        // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it
        tabIndex={0}
        className="max-h-112 min-h-24 overflow-auto p-4 whitespace-pre-wrap -outline-offset-2 outline-signal scheme-dark wrap-anywhere"
        onScroll={({ currentTarget: { scrollHeight, scrollTop, clientHeight } }) => {
          atEnd.current = scrollHeight - scrollTop - clientHeight < 20;
        }}
      >
        {asShown(log?.text ?? '')}
      </pre>
      <p className="border-t border-white/10 px-4 py-1.5 font-sans text-night-muted empty:hidden">
        {status.join(' · ')}
      </p>
    </div>
  );
}
