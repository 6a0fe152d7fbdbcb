import { useInfiniteQuery } from '@tanstack/react-query';
import { ImageOff } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { FrameView } from '@/server/model/telescope-views';
import { formatSize } from '@/server/model/units';
import { api } from '../api';
import { formatPosition } from '../telescopes/parts';
import { Button, DownloadLink } from '../ui/button';
import { Card } from '../ui/card';
import { Dialog } from '../ui/dialog';
import { Facts } from '../ui/facts';
import { Loaded } from '../ui/loaded';

/** The FITS files of an observation, a series or a workflow, as they come in. */
export function Frames({ id }: { id: string }): ReactNode {
  const query = useInfiniteQuery(
    api.observations.frames.infiniteQueryOptions({ id }, { getNextPageParam: (page) => page.nextCursor }),
  );
  const [open, setOpen] = useState<FrameView>();
  const frames = query.data?.pages.flatMap(({ rows }) => rows) ?? [];
  const archive = frames.length > 0 && <DownloadLink href={`/api/jobs/${id}/archive`}>All</DownloadLink>;
  return (
    <Card title="Images" actions={archive}>
      <Loaded query={query}>
        {() =>
          frames.length ? (
            <ul aria-label="Images" className="grid grid-cols-[repeat(auto-fill,minmax(13rem,1fr))] gap-4">
              {frames.map((frame) => (
                <Tile key={frame.url} frame={frame} onOpen={() => setOpen(frame)} />
              ))}
            </ul>
          ) : (
            <p className="text-muted">No frame has come back.</p>
          )
        }
      </Loaded>
      {query.hasNextPage && <Button onClick={() => query.fetchNextPage()}>Show more</Button>}
      {open && <FrameDialog frame={open} onClose={() => setOpen(undefined)} />}
    </Card>
  );
}

const summaryOf = ({ filter, seconds, size }: FrameView): string =>
  [filter, seconds !== null && `${seconds} s`, formatSize(size)].filter(Boolean).join(' · ');

function Tile({ frame, onOpen }: { frame: FrameView; onOpen(): void }): ReactNode {
  const { path, url } = frame;
  return (
    <li className="min-w-0 rounded-md border">
      <button type="button" className="block w-full overflow-hidden rounded-t-md" onClick={onOpen}>
        <Picture frame={frame} />
      </button>
      <div className="flex items-center gap-2 py-2 pr-1.5 pl-3">
        <div className="min-w-0 flex-1">
          <p className="truncate font-mono text-[13px]" title={path}>
            {path}
          </p>
          <p className="truncate text-xs text-muted">{summaryOf(frame)}</p>
        </div>
        <DownloadLink href={url} title={`Download ${path}`} />
      </div>
    </li>
  );
}

function Picture({ frame: { path, previewUrl } }: { frame: FrameView }): ReactNode {
  const [hasFailed, setFailed] = useState(false);
  return (
    <span className="flex aspect-5/4 items-center justify-center gap-2 bg-night text-night-muted">
      {hasFailed ? (
        <>
          <ImageOff className="size-4" /> No preview
        </>
      ) : (
        <img
          src={previewUrl}
          alt={`Preview of ${path}`}
          loading="lazy"
          className="size-full min-h-0 object-contain"
          onError={() => setFailed(true)}
        />
      )}
    </span>
  );
}

function FrameDialog({ frame, onClose }: { frame: FrameView; onClose(): void }): ReactNode {
  const { path, url, object, type, takenAt, pointing } = frame;
  return (
    <Dialog title={path} description={summaryOf(frame)} onClose={onClose}>
      <Picture frame={frame} />
      <Facts
        facts={{
          Object: object,
          Type: type,
          'Taken (UTC)': takenAt?.replace('T', ' '),
          Pointing: pointing && formatPosition(pointing),
        }}
      />
      <DownloadLink href={url} variant="primary" className="justify-self-end">
        Download FITS
      </DownloadLink>
    </Dialog>
  );
}
