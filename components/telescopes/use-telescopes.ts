import { type UseQueryResult, useQuery } from '@tanstack/react-query';
import type { TelescopeView } from '@/server/model/telescope-views';
import { api } from '../api';

/** A change of state reloads it by itself. Weather readings and pointing are only as fresh as the interval. */
export function useTelescopes(refetchInterval = 30_000): UseQueryResult<TelescopeView[], { message: string }> {
  return useQuery(api.telescopes.list.queryOptions(undefined, { refetchInterval }));
}
