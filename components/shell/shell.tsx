'use client';
import { useQuery } from '@tanstack/react-query';
import { useRouter } from 'next/navigation';
import { type ReactNode, useEffect } from 'react';
import { api } from '../api';
import { LoginAlerts } from '../logins/login-alerts';
import { Alarms } from '../telescopes/safety';
import { Loaded } from '../ui/loaded';
import { Notice } from '../ui/notice';
import { Sidebar } from './sidebar';
import { useLive } from './use-live';
import { ViewerContext } from './viewer';

/** The frame of every page that needs an account. */
export function Shell({ children }: { children: ReactNode }): ReactNode {
  const me = useQuery(api.accounts.me.queryOptions());
  const router = useRouter();
  useEffect(() => {
    if (me.data === null) router.replace(`/sign-in?next=${encodeURIComponent(location.pathname + location.search)}`);
  }, [me.data, router]);

  return (
    <Loaded query={me}>
      {(viewer) =>
        viewer && (
          <ViewerContext value={viewer}>
            <a href="#content" className="fixed -top-20 left-2 z-50 rounded-md bg-surface px-3 py-2 focus:top-2">
              Skip to content
            </a>
            <Sidebar />
            <main id="content" className="border-night lg:min-h-dvh lg:border-l-208">
              <div className="mx-auto max-w-352 space-y-5 px-3 py-5 sm:px-6 lg:p-8">
                <Alarms />
                <ConnectionAlert />
                <LoginAlerts />
                {children}
              </div>
            </main>
          </ViewerContext>
        )
      }
    </Loaded>
  );
}

function ConnectionAlert(): ReactNode {
  if (useLive()) return null;
  return (
    <Notice tone="warn" title="The connection to the server is lost">
      This page shows what was last known. Jobs at resources go on.
    </Notice>
  );
}
