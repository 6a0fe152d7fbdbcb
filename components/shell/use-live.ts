import { focusManager } from '@tanstack/react-query';
import { useSubscription } from '@trpc/tanstack-react-query';
import { useEffect, useSyncExternalStore } from 'react';
import { api, refresh } from '../api';
import { useDebounced } from '../ui/use-debounced';

const PAUSE_MILLISECONDS = 700;
const RETRY_MILLISECONDS = 2000;
let refreshing = false;
let outdated = false;

/** One round at a time, and always one after the last change. */
async function catchUp(): Promise<void> {
  outdated = true;
  if (refreshing) return;
  refreshing = true;
  while (outdated) {
    outdated = false;
    await refresh();
    await new Promise((resolve) => setTimeout(resolve, PAUSE_MILLISECONDS));
  }
  refreshing = false;
}

/** Reloads the page's data when the server reports a change. False once the server has been away for a while. */
export function useLive(): boolean {
  // Hidden tabs let go, since a browser opens only six connections to a server.
  const visible = useSyncExternalStore(focusManager.subscribe, () => focusManager.isFocused());
  const { status, reset } = useSubscription(
    api.events.changes.subscriptionOptions(undefined, {
      enabled: visible,
      onStarted: catchUp,
      onData: catchUp,
      onError: catchUp,
    }),
  );
  // The browser retries a broken stream, but not one that a server ended or refused while it stopped or started.
  const ended = visible && (status === 'error' || status === 'idle');
  useEffect(() => {
    if (!ended) return;
    const timer = setInterval(reset, RETRY_MILLISECONDS);
    return () => clearInterval(timer);
  }, [ended, reset]);

  const connected = status === 'pending' || !visible;
  const wasConnected = useDebounced(connected, 4000, true);
  return connected || wasConnected;
}
