import { keepPreviousData, useMutation, useQuery } from '@tanstack/react-query';
import clsx from 'clsx';
import { Ban, Bell, CircleCheck, CircleX, KeyRound, type LucideIcon, Siren } from 'lucide-react';
import Link from 'next/link';
import { Popover } from 'radix-ui';
import { type ReactNode, useState } from 'react';
import type { NoticeKind, NoticePage, NoticeView } from '@/server/model/notices';
import { api } from '../api';
import { BarButton } from '../shell/bar-button';
import { Button } from '../ui/button';
import { Empty } from '../ui/empty';
import { Loaded } from '../ui/loaded';
import { toastError } from '../ui/notice';
import { Ago } from '../ui/time';
import { useDesktopNotices, useDesktopPermission } from './desktop';

const FIRST_LISTED = 20;
const MOST_LISTED = 640;
const MOST_COUNTED = 99;
/** A hidden tab has no stream of changes. */
const HIDDEN_MILLISECONDS = 15_000;

const LOOKS: Record<NoticeKind, [LucideIcon, string]> = {
  succeeded: [CircleCheck, 'text-good'],
  failed: [CircleX, 'text-bad'],
  cancelled: [Ban, 'text-muted'],
  login: [KeyRound, 'text-warn'],
  alarm: [Siren, 'text-bad'],
};

export function NoticeBell(): ReactNode {
  const isAllowed = useDesktopPermission() === 'granted';
  const pace = { refetchInterval: HIDDEN_MILLISECONDS, refetchIntervalInBackground: isAllowed };
  const [limit, setLimit] = useState(FIRST_LISTED);
  const list = useQuery(api.notices.list.queryOptions({ limit }, { ...pace, placeholderData: keepPreviousData }));
  const { rows, unread = 0 } = list.data ?? {};
  useDesktopNotices(rows, isAllowed);
  const read = useMutation(api.notices.read.mutationOptions({ onError: toastError }));
  const count = unread > MOST_COUNTED ? `${MOST_COUNTED}+` : unread;
  const name = unread ? `Notices, ${count} unread` : 'Notices';
  const showMore = limit < MOST_LISTED ? () => setLimit(2 * limit) : undefined;
  function close(): void {
    if (unread) read.mutate({ upTo: rows?.[0]?.id });
    setLimit(FIRST_LISTED);
  }
  return (
    <Popover.Root onOpenChange={(isOpen) => isOpen || close()}>
      <Popover.Trigger asChild>
        <BarButton title={name} aria-label={name} icon={Bell}>
          {unread > 0 && (
            <span className="absolute top-0.5 right-0.5 min-w-3.5 rounded-full bg-signal px-1 text-[10px]/3.5 font-semibold text-night lg:-top-1 lg:-right-1">
              {count}
            </span>
          )}
        </BarButton>
      </Popover.Trigger>
      <Popover.Portal>
        <Popover.Content
          aria-label="Notices"
          align="start"
          sideOffset={6}
          collisionPadding={8}
          className="z-50 flex max-h-[min(34rem,var(--radix-popover-content-available-height))] w-[min(26rem,100vw-1rem)] flex-col overflow-hidden rounded-lg border bg-surface shadow-lg outline-none"
        >
          <div className="flex items-center justify-between border-b px-4 py-2.5">
            <h2 className="font-semibold">Notices</h2>
            <Popover.Close asChild>
              <Link href="/settings#notices" className="text-xs text-muted underline hover:text-ink">
                Mail and desktop
              </Link>
            </Popover.Close>
          </div>
          <Loaded query={list}>{(page) => <NoticeList page={page} onMore={showMore} />}</Loaded>
        </Popover.Content>
      </Popover.Portal>
    </Popover.Root>
  );
}

function NoticeList({ page, onMore }: { page: NoticePage; onMore?: () => void }): ReactNode {
  if (!page.rows.length) {
    return (
      <Empty icon={Bell} title="No notices">
        You are told here when your work ends, and when a login needs you.
      </Empty>
    );
  }
  return (
    <ul className="divide-y overflow-y-auto">
      {page.rows.map((notice) => (
        <NoticeLine key={notice.id} notice={notice} />
      ))}
      {page.nextCursor && onMore && (
        <li className="p-2 text-center">
          <Button variant="quiet" onClick={onMore}>
            Show older
          </Button>
        </li>
      )}
    </ul>
  );
}

function NoticeLine({ notice: { kind, title, detail, path, at, read } }: { notice: NoticeView }): ReactNode {
  const [Icon, colour] = LOOKS[kind];
  return (
    <li>
      <Popover.Close asChild>
        <Link href={path} prefetch={false} className="flex gap-3 px-4 py-2.5 -outline-offset-2 hover:bg-sunken">
          <Icon className={clsx('mt-0.5 size-4 shrink-0', colour)} />
          <span className="min-w-0 flex-1 wrap-anywhere">
            <span className={clsx('line-clamp-2', !read && 'font-semibold')}>{title}</span>
            <span className="line-clamp-3 text-xs text-muted">{detail}</span>
          </span>
          <span className="flex flex-col items-end gap-1.5 pt-0.5 text-xs text-muted">
            <Ago at={at} />
            {!read && <span role="img" aria-label="Unread" className="size-2 rounded-full bg-accent" />}
          </span>
        </Link>
      </Popover.Close>
    </li>
  );
}
