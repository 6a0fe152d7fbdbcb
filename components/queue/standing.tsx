import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { ArrowUpToLine } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Standing } from '@/server/model/sharing-views';
import type { JobRow } from '@/server/model/views';
import { api } from '../api';
import { Badge } from '../ui/badge';
import { Moment } from '../ui/time';

const PARTS = ['share', 'functional', 'override', 'posix', 'size', 'waiting', 'deadline'] as const;

const points = (value: number): string => value.toLocaleString('en', { maximumFractionDigits: 1 });

/** By id, for the rows that have a queued job. */
export function useStandings(rows: JobRow[] = []): ReadonlyMap<string, Standing> {
  const ids = rows.filter(({ counts }) => counts.queued).map(({ id }) => id);
  const options = { enabled: ids.length > 0, placeholderData: keepPreviousData };
  const { data = [] } = useQuery(api.jobs.standings.queryOptions({ ids }, options));
  return new Map(data.filter(({ id }) => ids.includes(id)).map((standing) => [standing.id, standing]));
}

/** A priority and those of its parts that count. */
export function PriorityParts({ standing: { priority, top, reservedStart } }: { standing: Standing }): ReactNode {
  const parts = PARTS.filter((part) => Math.abs(priority[part]) >= 0.05);
  return (
    <>
      <span className="font-medium tabular-nums">{points(priority.total)}</span>{' '}
      {top && (
        <Badge tone="active" icon={ArrowUpToLine}>
          {top === 'all' ? 'Top' : "Owner's top"}
        </Badge>
      )}
      <span className="block text-xs text-muted">
        {parts.map((part) => `${part === 'posix' ? 'POSIX' : part}\u00a0${points(priority[part])}`).join(', ')}
      </span>
      {reservedStart && (
        <span className="block text-xs">
          Start reserved for <Moment at={reservedStart} />
        </span>
      )}
    </>
  );
}
