import clsx from 'clsx';
import { Check, X } from 'lucide-react';
import type { ReactNode } from 'react';
import type { TargetRow, TargetVerdict } from '@/server/model/explanation';
import { formatDuration } from '@/server/model/units';
import { describeWait, isAtOnce } from '@/server/model/wait';
import { Badge, type Tone } from '../ui/badge';
import { Table } from '../ui/table';
import { Ago } from '../ui/time';

const VERDICTS: Record<TargetVerdict, [label: string, tone: Tone]> = {
  now: ['Has room', 'good'],
  later: ['Busy', 'warn'],
  unavailable: ['Unavailable', 'paused'],
  never: ['Does not fit', 'neutral'],
};

export function VerdictBadge({ verdict }: { verdict: TargetVerdict }): ReactNode {
  const [label, tone] = VERDICTS[verdict];
  return <Badge tone={tone}>{label}</Badge>;
}

export const targetKey = ({ resource, target }: TargetRow): string => `${resource}/${target}`;

export function TargetName({ resource, target }: { resource: string; target?: string | null }): ReactNode {
  return (
    <span className="font-medium wrap-anywhere">
      {resource}
      {target && target !== resource && <span className="font-normal text-muted"> / {target}</span>}
    </span>
  );
}

export function Score({ row: { wait, score, rank, measuredAt } }: { row: TargetRow }): ReactNode {
  if (score === undefined) return null;
  return (
    <span>
      {wait && !isAtOnce(wait) && <span className="block">Starts {describeWait(wait)}</span>}
      Ends in about {formatDuration(score)}
      {Boolean(rank) && `, rank ${rank}`}
      {measuredAt && (
        <span className="text-muted">
          {' '}
          · measured <Ago at={measuredAt} />
        </span>
      )}
    </span>
  );
}

export function Checks({ row }: { row: TargetRow }): ReactNode {
  if (!row.checks.length) return null;
  return (
    <div className="rounded-md border text-xs">
      <Table label={`Checks for ${targetKey(row)}`} columns={['Check', 'Needed', 'Offered']}>
        <tbody>
          {row.checks.map(({ what, needed, offered, ok }) => (
            <tr key={`${what} ${needed}`} className={clsx('*:py-1.5! *:align-top', !ok && 'font-medium text-bad')}>
              <td>
                <span className="flex gap-1.5">
                  {ok ? (
                    <Check aria-label="Met" className="size-4 shrink-0 text-good" />
                  ) : (
                    <X aria-label="Not met" className="size-4 shrink-0" />
                  )}
                  {what}
                </span>
              </td>
              <td className="wrap-anywhere">{needed}</td>
              <td className="wrap-anywhere">{offered}</td>
            </tr>
          ))}
        </tbody>
      </Table>
    </div>
  );
}
