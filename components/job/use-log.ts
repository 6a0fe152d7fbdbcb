import { useEffect, useState } from 'react';
import { messageOf } from '@/server/model/errors';
import { KiB } from '@/server/model/units';

export interface Log {
  text: string;
  /** Whether its start is left out. */
  cut: boolean;
  complete: boolean;
  error?: string;
}

const SHOWN = 256 * KiB;
const POLL_MILLISECONDS = 2000;

/** The end of the log at this address, kept up to date until it is complete. */
export function useLog(url: string): Log | undefined {
  const [log, setLog] = useState<Log>();
  useEffect(() => {
    const control = new AbortController();
    void follow(url, setLog, control.signal);
    return () => control.abort();
  }, [url]);
  return log;
}

async function follow(url: string, show: (log: Log) => void, signal: AbortSignal): Promise<void> {
  const decoder = new TextDecoder();
  let log: Log = { text: '', cut: false, complete: false };
  let end: number | undefined;
  while (!signal.aborted && !log.complete) {
    try {
      const response = await fetch(`${url}&offset=${end ?? -SHOWN}&length=${SHOWN}`, { signal });
      if (!response.ok) throw new Error((await response.json()).message);
      const bytes = await response.arrayBuffer();
      const offset = Number(response.headers.get('X-Log-Offset'));
      const reached = offset + bytes.byteLength;
      const behind = Number(response.headers.get('X-Log-Size')) - reached;
      const text = (end === undefined ? '' : log.text) + decoder.decode(bytes, { stream: true });
      const cut = text.length > SHOWN || (end === undefined ? offset > 0 : log.cut);
      log = {
        text: text.slice(-SHOWN),
        cut,
        complete: behind <= 0 && response.headers.get('X-Log-Complete') === 'true',
      };
      // A job that writes faster than this reads is picked up again at its end.
      end = behind > 0 ? undefined : Math.max(reached, end ?? 0);
    } catch (error) {
      log = { ...log, error: messageOf(error) };
    }
    if (!signal.aborted) show(log);
    // Each read goes to the resource, so a hidden tab makes none.
    do await new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS));
    while (document.hidden && !signal.aborted);
  }
}
