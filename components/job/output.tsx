import { keepPreviousData, skipToken, useQuery } from '@tanstack/react-query';
import { ChevronDown, ChevronsDown, ChevronsUp, ChevronUp } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { LogMatch } from '@/server/model/logs';
import type { LogStream } from '@/server/model/states';
import { formatSize, KiB } from '@/server/model/units';
import { ownPace } from '../api';
import { useSearch } from '../ui/address';
import { DownloadLink, IconButton } from '../ui/button';
import { Card } from '../ui/card';
import { SearchBox } from '../ui/search-box';
import { LogMatches } from './log-matches';
import { LogPane } from './log-pane';
import { endOf, type LogPart, PART_BYTES, readLog, useTail } from './use-log';

const TITLES: Record<LogStream, string> = { stdout: 'Output', stderr: 'Errors' };
const BEFORE_A_MATCH = 16 * KiB;

/** A part of the log that the reader has turned to. */
interface Place {
  offset: number;
  show: 'top' | 'bottom' | LogMatch;
}

interface OutputProps {
  id: string;
  attempt: number;
  stream: LogStream;
  title?: string;
}

/** One stream of one attempt. It follows the end until the reader turns elsewhere. Standard error needs text to appear. */
export function Output({ id, attempt, stream, title = TITLES[stream] }: OutputProps): ReactNode {
  const url = `/api/jobs/${id}/logs/${stream}?attempt=${attempt}`;
  const tail = useTail(url);
  const search = useSearch(stream);
  const [place, setPlace] = useState<Place>();
  const turned = useQuery({
    queryKey: [url, place],
    queryFn: place ? async ({ signal }) => ({ ...place, part: await readLog(url, place.offset, signal) }) : skipToken,
    ...ownPace(false),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  const shown = place && turned.data;
  const part = shown?.part ?? tail.part;
  const size = tail.part?.size ?? 0;
  const error = turned.error?.message ?? tail.error;
  if (stream === 'stderr' && !size) return null;

  const actions = (
    <>
      {error ? (
        <span className="text-xs text-warn">{error}</span>
      ) : (
        tail.part?.complete === false && !place && <span className="text-xs text-muted">Live</span>
      )}
      {size > 0 && <SearchBox label={`Search the ${title.toLowerCase()}`} search={search} />}
      <DownloadLink href={url} download={`${id}.${stream}`}>
        {stream}
      </DownloadLink>
    </>
  );
  return (
    <Card title={title} actions={actions} className="overflow-hidden" flush>
      {search.text && (
        <LogMatches
          query={{ id, attempt, stream, text: search.text }}
          size={size}
          chosen={place?.show}
          onChoose={(match) => setPlace({ offset: Math.max(0, match.offset - BEFORE_A_MATCH), show: match })}
        />
      )}
      <div role="log" aria-label={stream} aria-live="off">
        {part?.bytes.length ? (
          <LogPane key={JSON.stringify([shown?.offset, shown?.show])} part={part} show={shown?.show ?? 'bottom'} />
        ) : (
          <p className="p-4 text-muted">{part?.complete ? 'Nothing was written.' : 'Nothing yet.'}</p>
        )}
      </div>
      {part && (place || size > PART_BYTES) && <Turner {...{ part, size }} follows={!place} onTurn={setPlace} />}
    </Card>
  );
}

interface TurnerProps {
  part: LogPart;
  size: number;
  follows: boolean;
  onTurn(place: Place | undefined): void;
}

function Turner({ part, size, follows, onTurn }: TurnerProps): ReactNode {
  const { offset } = part;
  return (
    <div className="flex items-center gap-1 px-4 py-1.5">
      <span className="flex-1 text-xs text-muted">
        {follows ? `The last ${formatSize(part.bytes.length)}` : `From byte ${offset.toLocaleString('en')}`} of{' '}
        {formatSize(size)}
      </span>
      <IconButton label="Go to the start" icon={ChevronsUp} onClick={() => onTurn({ offset: 0, show: 'top' })} />
      <IconButton
        label="Earlier"
        icon={ChevronUp}
        disabled={!offset}
        onClick={() => onTurn({ offset: Math.max(0, offset - PART_BYTES), show: 'bottom' })}
      />
      <IconButton
        label="Later"
        icon={ChevronDown}
        disabled={endOf(part) >= size}
        onClick={() => onTurn({ offset: endOf(part), show: 'top' })}
      />
      <IconButton label="Follow the end" icon={ChevronsDown} disabled={follows} onClick={() => onTurn(undefined)} />
    </div>
  );
}
