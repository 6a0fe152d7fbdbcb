import { focusManager } from '@tanstack/react-query';
import { useSubscription } from '@trpc/tanstack-react-query';
import { useSyncExternalStore } from 'react';
import { api, refresh } from '../api';
import { useDebounced } from '../ui/use-debounced';

const PAUSE_MILLISECONDS = 700;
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
  const { status } = useSubscription(
    api.events.changes.subscriptionOptions(undefined, { enabled: visible, onStarted: catchUp, onData: catchUp }),
  );
  const connected = status === 'pending' || status === 'idle';
  const wasConnected = useDebounced(connected, 4000, true);
  return connected || wasConnected;
}
