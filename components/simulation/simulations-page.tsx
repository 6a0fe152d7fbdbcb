'use client';
import { useMutation, useQuery } from '@tanstack/react-query';
import { FlaskConical, Trash2 } from 'lucide-react';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { isUnfinished, type StudyView } from '@/server/simulator/study';
import { api } from '../api';
import { IconButton } from '../ui/button';
import { Card } from '../ui/card';
import { Empty } from '../ui/empty';
import { Loaded } from '../ui/loaded';
import { Meter } from '../ui/meter';
import { toastError } from '../ui/notice';
import { PageHeader } from '../ui/page-header';
import { StateBadge } from '../ui/state-badge';
import { Table } from '../ui/table';
import { formatMoment } from '../ui/time';
import { StudyForm } from './study-form';

export function SimulationsPage(): ReactNode {
  const studies = useQuery(
    api.simulations.list.queryOptions(undefined, {
      refetchInterval: ({ state }) => (state.data?.some((study) => isUnfinished(study.state)) ? 1000 : 30_000),
    }),
  );
  return (
    <>
      <PageHeader title="Simulations" description="Try policies, or a larger machine, on a log of real jobs" />
      <Card title="New simulation">
        <StudyForm />
      </Card>
      <Card title="Earlier simulations" flush>
        <Loaded query={studies}>
          {(rows) =>
            rows.length ? (
              <Studies rows={rows} />
            ) : (
              <Empty icon={FlaskConical} title="None yet">
                Choose a trace or our own history above, and simulate it.
              </Empty>
            )
          }
        </Loaded>
      </Card>
    </>
  );
}

function Studies({ rows }: { rows: StudyView[] }): ReactNode {
  const remove = useMutation(api.simulations.remove.mutationOptions({ onError: toastError }));
  return (
    <Table label="Simulations" columns={['Trace', 'State', 'Policies', 'By', 'Started', '']}>
      <tbody>
        {rows.map(({ id, trace, state, progress, plan, owner, createdAt }) => (
          <tr key={id}>
            <td className="max-w-64 truncate">
              <Link className="link" href={`/simulations/${id}`}>
                {id} {trace.name}
              </Link>
            </td>
            <td>
              {state === 'running' ? <Meter label="Progress" value={progress} max={1} /> : <StateBadge state={state} />}
            </td>
            <td className="whitespace-nowrap">
              {plan.policies.join(', ') || 'Analysis only'}
              {plan.extraProcessors > 0 && `; +${plan.extraProcessors} cores`}
            </td>
            <td className="max-w-40 truncate">{owner.name}</td>
            <td className="whitespace-nowrap">{formatMoment(createdAt)}</td>
            <td className="text-right">
              <IconButton label={`Remove simulation ${id}`} icon={Trash2} onClick={() => remove.mutate({ id })} />
            </td>
          </tr>
        ))}
      </tbody>
    </Table>
  );
}
