import { MutationCache, QueryCache, QueryClient } from '@tanstack/react-query';
import {
  createTRPCClient,
  httpBatchLink,
  httpSubscriptionLink,
  isTRPCClientError,
  splitLink,
  type TRPCClient,
} from '@trpc/client';
import { createTRPCOptionsProxy, type TRPCOptionsProxy } from '@trpc/tanstack-react-query';
import type { AppRouter } from '@/server/api/router';

const url = '/api/trpc';

export const codeOf = (error: unknown): string | undefined =>
  isTRPCClientError<AppRouter>(error) ? error.data?.code : undefined;

/** Reloads what the page shows, except for queries that keep a pace of their own. */
export function refresh(): Promise<void> {
  return queryClient.invalidateQueries({ predicate: (query) => !query.meta?.ownPace });
}

/** Options for a query that is too costly to repeat at every change. */
export function ownPace(refetchInterval: number | false): { meta: { ownPace: true }; refetchInterval: number | false } {
  return { meta: { ownPace: true }, refetchInterval };
}

export const queryClient: QueryClient = new QueryClient({
  defaultOptions: {
    // The server may be on this machine, so it counts for nothing that the browser is offline.
    queries: {
      networkMode: 'always',
      refetchInterval: 30_000,
      retry: (failures, error) => failures < 2 && !codeOf(error),
    },
    mutations: { networkMode: 'always' },
  },
  queryCache: new QueryCache({
    onError(error) {
      if (codeOf(error) === 'UNAUTHORIZED') queryClient.setQueryData(api.accounts.me.queryKey(), null);
    },
  }),
  mutationCache: new MutationCache({ onSuccess: () => void refresh() }),
});

async function reachServer(input: RequestInfo | URL, init?: RequestInit): Promise<Response> {
  try {
    return await fetch(input, init);
  } catch (cause) {
    throw new Error('The server cannot be reached.', { cause });
  }
}

/** For the routes that answer with bytes. A refusal is thrown with the server's words. */
export async function fetchBytes(address: string, signal: AbortSignal): Promise<Response> {
  const response = await reachServer(address, { signal });
  if (!response.ok) throw new Error((await response.json()).message);
  return response;
}

export const client: TRPCClient<AppRouter> = createTRPCClient<AppRouter>({
  links: [
    splitLink({
      condition: ({ type }) => type === 'subscription',
      true: httpSubscriptionLink({ url }),
      false: httpBatchLink({ url, methodOverride: 'POST', fetch: reachServer }),
    }),
  ],
});

export const api: TRPCOptionsProxy<AppRouter> = createTRPCOptionsProxy<AppRouter>({ client, queryClient });
