import { useQueries, useQuery } from '@tanstack/react-query';
import { CircleCheck } from 'lucide-react';
import type { ReactNode } from 'react';
import { CAUSE_LABELS, type LoginState } from '@/server/model/states';
import { counted } from '@/server/model/units';
import type { JobRow } from '@/server/model/views';
import { api, ownPace } from '../api';
import { DAY } from '../gantt/window';
import { useJobActions } from '../queue/actions';
import { useViewer } from '../shell/viewer';
import { Badge } from '../ui/badge';
import { Button, LinkButton } from '../ui/button';
import { Card } from '../ui/card';
import { Loaded } from '../ui/loaded';
import { ResourceBadge } from '../ui/state-badge';
import { useNow } from '../ui/time';
import { JobLine } from './job-line';

const OF_EACH_KIND = 5;
const FAILURES_SHOWN_FOR = 3 * DAY;
const BROKEN: LoginState[] = ['needsLogin', 'refused', 'hostKey'];

/** A job that goes nowhere until its owner acts, and the action that is most likely wanted. */
interface Concern {
  row: JobRow;
  detail: string;
  remedy: 'Retry' | 'Release' | 'Change' | 'Cancel';
}

function failureOf({ isArray, counts, jobCount, state, cause, reason }: JobRow): string {
  const why = state === 'failed' && (reason ?? (cause && CAUSE_LABELS[cause]));
  return [isArray && `${counts.failed} of ${counted(jobCount, 'job')} failed.`, why].filter(Boolean).join(' ');
}

function useOwn(state: 'failed' | 'held' | 'queued', order: 'asc' | 'desc' = 'desc') {
  return useQuery(api.jobs.list.queryOptions({ mine: true, states: [state], order, limit: OF_EACH_KIND }));
}

/** Of the queued jobs, those that have waited longest are asked whether they could ever run. */
function useUnrunnable(): Concern[] {
  const rows = useOwn('queued', 'asc').data?.rows ?? [];
  const answers = useQueries({ queries: rows.map(({ id }) => api.jobs.why.queryOptions({ id }, ownPace(10_000))) });
  return rows.flatMap((row, at): Concern[] => {
    const why = answers[at]?.data;
    return why && !why.runnable ? [{ row, detail: why.summary, remedy: row.isObservation ? 'Cancel' : 'Change' }] : [];
  });
}

export function Attention(): ReactNode {
  const viewer = useViewer();
  const now = useNow();
  const actions = useJobActions();
  const failed = useOwn('failed');
  const held = useOwn('held').data?.rows ?? [];
  const logins = useQuery(api.logins.list.queryOptions({})).data ?? [];
  const broken = logins.filter(({ owner, state }) => owner.id === viewer.id && BROKEN.includes(state));
  const telescopes = useQuery(api.telescopes.list.queryOptions(undefined, { enabled: viewer.isOperator })).data ?? [];
  const alarmed = telescopes.filter(({ alarm }) => alarm);
  const concerns: Concern[] = [
    ...useUnrunnable(),
    ...(failed.data?.rows ?? [])
      .filter(({ endedAt }) => (endedAt ?? now) > now - FAILURES_SHOWN_FOR)
      .map((row) => ({ row, detail: failureOf(row), remedy: 'Retry' as const })),
    ...held.map((row) => ({ row, detail: row.reason ?? 'It waits to be released.', remedy: 'Release' as const })),
  ];

  return (
    <Card title="Needs you" flush>
      <Loaded query={failed}>
        {() => (
          <ul className="divide-y">
            {broken.map(({ id, resource, state, message }) => (
              <Fault key={id} resource={resource} title={`Your login at ${resource}`} message={message}>
                <ResourceBadge state={state} />
              </Fault>
            ))}
            {alarmed.map(({ name, message }) => (
              <Fault key={name} resource={name} title={name} message={message}>
                <Badge tone="bad">Alarm</Badge>
              </Fault>
            ))}
            {concerns.map(({ row, detail, remedy }) => {
              const action = actions.offeredFor([row]).find(({ label }) => label === remedy);
              return (
                <JobLine key={`${row.id} ${remedy}`} row={row} detail={detail}>
                  {action && (
                    <Button className="text-ink" aria-label={`${remedy} job ${row.id}`} onClick={action.onSelect}>
                      {remedy}
                    </Button>
                  )}
                </JobLine>
              );
            })}
            {!broken.length && !alarmed.length && !concerns.length && (
              <li className="flex gap-2 px-4 py-3 text-muted">
                <CircleCheck className="mt-0.5 size-4 shrink-0 text-good" />
                Nothing. Jobs that fail, are held or fit nowhere show here, and so do logins that drop.
              </li>
            )}
          </ul>
        )}
      </Loaded>
      {actions.dialog}
    </Card>
  );
}

interface FaultProps {
  resource: string;
  title: string;
  message: string | null;
  /** Its badge. */
  children: ReactNode;
}

function Fault({ resource, title, message, children }: FaultProps): ReactNode {
  return (
    <li className="flex items-center gap-3 px-4 py-2.5">
      <div className="min-w-0 flex-1">
        <span className="mr-2 font-medium">{title}</span>
        {children}
        <p className="mt-0.5 line-clamp-2 text-xs text-muted wrap-anywhere">{message}</p>
      </div>
      <LinkButton href={`/registry/${resource}`}>Go to {resource}</LinkButton>
    </li>
  );
}
