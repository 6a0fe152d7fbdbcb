import { type ReactNode, useSyncExternalStore } from 'react';
import { formatDuration } from '@/server/model/units';

const listeners = new Set<() => void>();
let timer: ReturnType<typeof setInterval> | undefined;

/** One timer for the whole page, so that all its clocks tick in one render. */
function subscribe(listener: () => void): () => void {
  if (!listeners.size) {
    timer = setInterval(() => {
      for (const notify of listeners) notify();
    }, 1000);
  }
  listeners.add(listener);
  return () => {
    listeners.delete(listener);
    if (!listeners.size) clearInterval(timer);
  };
}

const thisSecond = (): number => Math.floor(Date.now() / 1000) * 1000;

export function useNow(): number {
  return useSyncExternalStore(subscribe, thisSecond, () => 0);
}

const FULL = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'long' });
const CLOCK = new Intl.DateTimeFormat(undefined, { timeStyle: 'medium', hourCycle: 'h23' });
const DAY = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short', hourCycle: 'h23' });

/** In the reader's zone, with the date unless it is today. */
export function formatMoment(at: number): string {
  return (new Date(at).toDateString() === new Date().toDateString() ? CLOCK : DAY).format(at);
}

export function Moment({ at, children }: { at: number; children?: ReactNode }): ReactNode {
  return (
    <time dateTime={new Date(at).toISOString()} title={FULL.format(at)} className="whitespace-nowrap tabular-nums">
      {children ?? formatMoment(at)}
    </time>
  );
}

export function Ago({ at }: { at: number }): ReactNode {
  const seconds = (useNow() - at) / 1000;
  return <Moment at={at}>{seconds < 5 ? 'just now' : `${formatDuration(seconds).split(' ')[0]} ago`}</Moment>;
}

/** Counts on while there is no end. */
export function Elapsed({ from, to }: { from: number; to?: number | null }): ReactNode {
  const now = useNow();
  return <span className="whitespace-nowrap tabular-nums">{formatDuration(((to ?? now) - from) / 1000)}</span>;
}

/** The age of a query's data. */
export function Updated({ query }: { query: { dataUpdatedAt: number } }): ReactNode {
  if (!query.dataUpdatedAt) return null;
  return (
    <span className="text-xs text-muted">
      Updated <Ago at={query.dataUpdatedAt} />
    </span>
  );
}
