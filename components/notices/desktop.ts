// Notifications on the desktop, for a dashboard that is open but not looked at.
import { useQuery } from '@tanstack/react-query';
import { useRouter } from 'next/navigation';
import { useEffect, useRef } from 'react';
import type { NoticeView } from '@/server/model/notices';
import { refresh } from '../api';

const MOST_AT_ONCE = 3;

/** Browsers offer them only over TLS and on localhost. */
export function useDesktopPermission(): NotificationPermission | 'unavailable' {
  const queryFn = () => ('Notification' in window && isSecureContext ? Notification.permission : 'unavailable');
  return useQuery({ queryKey: ['desktopPermission'], queryFn }).data ?? 'unavailable';
}

export const askForDesktop = (): Promise<void> => Notification.requestPermission().then(refresh);

/** Shows what arrives after the first list, which is newest first. */
export function useDesktopNotices(notices: NoticeView[] | undefined, isAllowed: boolean): void {
  const router = useRouter();
  const newest = useRef<number>(undefined);
  useEffect(() => {
    if (!notices) return;
    const seen = newest.current ?? Infinity;
    newest.current = notices[0]?.id ?? 0;
    if (!isAllowed || document.hasFocus()) return;
    const fresh = notices.filter(({ id, read }) => id > seen && !read);
    const shown = fresh.filter(({ kind }, at) => at < MOST_AT_ONCE || kind === 'alarm');
    try {
      for (const { id, kind, title, detail, path } of shown.toReversed()) {
        // The tag makes one notification of those from several tabs.
        const options = { body: detail, tag: `notice ${id}`, requireInteraction: kind === 'alarm' };
        new Notification(title, options).onclick = () => {
          window.focus();
          router.push(path);
        };
      }
    } catch {
      // Browsers on phones grant the permission, but refuse pages the constructor. The bell still shows them.
    }
  }, [notices, isAllowed, router]);
}
