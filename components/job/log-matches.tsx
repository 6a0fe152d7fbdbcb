import { useInfiniteQuery } from '@tanstack/react-query';
import { type ReactNode, useEffect, useState } from 'react';
import type { LogMatch } from '@/server/model/logs';
import type { LogStream } from '@/server/model/states';
import { counted } from '@/server/model/units';
import { api, ownPace } from '../api';
import { Button } from '../ui/button';
import { asShown } from './terminal-text';

const AT_A_TIME = 100;

interface LogMatchesProps {
  query: { id: string; attempt: number; stream: LogStream; text: string };
  /** Of the log as it is now. */
  size: number;
  chosen: unknown;
  onChoose(match: LogMatch): void;
}

/** The server searches the whole log, a stretch at each call. This asks on until it has a screenful. */
export function LogMatches({ query, size, chosen, onChoose }: LogMatchesProps): ReactNode {
  const [wanted, setWanted] = useState(AT_A_TIME);
  const { data, error, hasNextPage, isFetching, fetchNextPage, refetch } = useInfiniteQuery(
    api.jobs.searchLog.infiniteQueryOptions(query, {
      ...ownPace(false),
      getNextPageParam: (page) => page.next,
      refetchOnWindowFocus: false,
      gcTime: 0,
    }),
  );
  const matches = data?.pages.flatMap((page) => page.matches) ?? [];
  const last = data?.pages.at(-1);
  const goesOn = hasNextPage && !error && matches.length < wanted;
  useEffect(() => {
    if (last && goesOn) void fetchNextPage({ cancelRefetch: false });
  }, [last, goesOn, fetchNextPage]);

  const found = matches.length ? counted(matches.length, 'matching line') : 'No line matches';
  const extent = last?.next ? ` in the first ${Math.floor((100 * last.next) / last.size)}%` : '';
  const isBusy = isFetching || goesOn;
  return (
    <div className="border-b">
      <div className="flex min-h-11 items-center justify-between gap-2 px-4 py-1">
        <p role="status" className={`text-xs ${error ? 'text-bad' : 'text-muted'}`}>
          {error?.message ?? [last && found + extent, isBusy && 'Searching…'].filter(Boolean).join(' · ')}
        </p>
        {!isBusy && hasNextPage && !error && (
          <Button onClick={() => setWanted(matches.length + AT_A_TIME)}>Find more</Button>
        )}
        {!isBusy && (error || (last && !hasNextPage && last.size < size)) && (
          <Button onClick={() => refetch()}>Search again</Button>
        )}
      </div>
      <ol aria-label="Matching lines" className="max-h-44 overflow-y-auto border-t py-1 empty:hidden">
        {matches.map((match, at) => (
          <li key={at}>
            <button
              type="button"
              aria-current={match === chosen}
              onClick={() => onChoose(match)}
              className="block w-full px-4 py-1 text-left font-mono text-xs -outline-offset-2 wrap-anywhere hover:bg-sunken aria-[current=true]:bg-accent/10"
            >
              <Marked text={asShown(match.text.replace(/\r(?!$)/g, ' '))} sought={query.text} />
            </button>
          </li>
        ))}
      </ol>
    </div>
  );
}

function Marked({ text, sought }: { text: string; sought: string }): ReactNode {
  const at = text.toLowerCase().indexOf(sought.toLowerCase());
  if (at < 0) return text;
  return (
    <>
      {text.slice(0, at)}
      <mark className="rounded-xs bg-warn/25 text-ink">{text.slice(at, at + sought.length)}</mark>
      {text.slice(at + sought.length)}
    </>
  );
}
