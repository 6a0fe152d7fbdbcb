import { useQuery } from '@tanstack/react-query';
import { isTelescope } from '@/server/model/kinds';
import type { ResourceRow } from '@/server/model/views';
import { api } from '../api';

/** To choose from. Machines may be thousands, so there is only a page of them, the viewer's own first. */
export function useResourceNames(chosen: string | undefined, isWanted = (_: ResourceRow): boolean => true): string[] {
  const added = useQuery(api.resources.list.queryOptions({ machines: false })).data ?? [];
  const own = useQuery(api.machines.list.queryOptions({ mine: true })).data?.rows ?? [];
  const any = useQuery(api.machines.list.queryOptions()).data?.rows ?? [];
  const names = [...added, ...own, ...any].filter(isWanted).map(({ name }) => name);
  return [...new Set(chosen ? [...names, chosen] : names)];
}

export const takesComputing = ({ kind }: ResourceRow): boolean => !isTelescope(kind);
