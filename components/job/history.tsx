import { useQuery } from '@tanstack/react-query';
import clsx from 'clsx';
import type { ReactNode } from 'react';
import { CAUSE_LABELS } from '@/server/model/states';
import type { AttemptView } from '@/server/model/views';
import { api } from '../api';
import { TONES } from '../ui/badge';
import { Card } from '../ui/card';
import { Loaded } from '../ui/loaded';
import { JOB_LOOKS } from '../ui/state-badge';
import { Table } from '../ui/table';
import { Elapsed, Moment } from '../ui/time';
import { TargetName } from './targets';

export function Timeline({ id }: { id: string }): ReactNode {
  const events = useQuery(api.events.list.queryOptions({ id, limit: 1000 }));
  return (
    <Card title="Timeline">
      <Loaded query={events}>
        {(list) => (
          <ol>
            {list.map(({ id, at, state, message }) => {
              const { label, tone, icon: Icon } = JOB_LOOKS[state];
              return (
                <li key={id} className="group flex gap-3">
                  <div className="flex flex-col items-center">
                    <span className={clsx('rounded-full p-1', TONES[tone])}>
                      <Icon className="size-3" strokeWidth={2.5} />
                    </span>
                    <span className="flex-1 border-l group-last:hidden" />
                  </div>
                  <div className="min-w-0 flex-1 pb-3 group-last:pb-0">
                    <p className="flex items-baseline justify-between gap-2 font-medium">
                      {label}
                      <span className="text-xs font-normal text-muted">
                        <Moment at={at} />
                      </span>
                    </p>
                    <p className="text-xs text-muted wrap-anywhere">{message}</p>
                  </div>
                </li>
              );
            })}
          </ol>
        )}
      </Loaded>
    </Card>
  );
}

interface AttemptsProps {
  attempts: AttemptView[];
  shown: AttemptView;
  onShow(number: number): void;
}

export function Attempts({ attempts, shown, onShow }: AttemptsProps): ReactNode {
  return (
    <Card title="Attempts" flush>
      <Table label="Attempts" columns={['Show', 'Target', 'Native id', 'Node', 'Waited', 'Ran for', 'End']}>
        <tbody>
          {attempts.map((attempt) => {
            const { number, nativeId, node, createdAt, startedAt, endedAt, outcome, phase } = attempt;
            return (
              <tr key={number} className={clsx(number === shown.number && 'bg-accent/5')}>
                <td>
                  <label className="flex items-center gap-2">
                    <input
                      type="radio"
                      name="attempt"
                      aria-label={`Attempt ${number}`}
                      checked={number === shown.number}
                      onChange={() => onShow(number)}
                    />
                    {number}
                  </label>
                </td>
                <td className="min-w-28">
                  <TargetName {...attempt} />
                </td>
                <td className="font-mono text-xs">{nativeId}</td>
                <td>{node}</td>
                <td>
                  <Elapsed from={createdAt} to={startedAt ?? endedAt} />
                </td>
                <td>{startedAt && <Elapsed from={startedAt} to={endedAt} />}</td>
                <td title={outcome?.message} className="whitespace-nowrap">
                  {outcome ? CAUSE_LABELS[outcome.cause] : <span className="text-muted">Still {phase}</span>}
                </td>
              </tr>
            );
          })}
        </tbody>
      </Table>
    </Card>
  );
}
