import Link from 'next/link';
import { memo, type ReactNode } from 'react';
import { counted } from '@/server/model/units';
import { Card } from '../ui/card';
import { Table } from '../ui/table';
import { Elapsed, Moment } from '../ui/time';
import { ALL_SHADES, type Bar, isSameBar } from './paint';
import type { TimeWindow } from './window';

const MOST_ROWS = 10;

interface BarTableProps {
  /** The latest last. */
  bars: Bar[];
  view: TimeWindow;
  marked: Bar | undefined;
  onMark(bar: Bar | undefined): void;
}

function Rows({ bars, view, marked, onMark }: BarTableProps): ReactNode {
  const inView = bars.filter(({ createdAt, endedAt }) => createdAt <= view.to && (endedAt ?? Infinity) >= view.from);
  if (!inView.length) return null;
  const extent = `${inView.length > MOST_ROWS ? `The latest ${MOST_ROWS} of ` : ''}${counted(inView.length, 'attempt')}`;
  return (
    <Card title="In view" actions={<span className="text-xs text-muted">{extent}</span>} flush>
      <Table label="Attempts in view" columns={['Job', 'Resource', 'Sent', 'Waited', 'Ran for', 'State']}>
        <tbody>
          {inView
            .slice(-MOST_ROWS)
            .reverse()
            .map((bar) => (
              <tr
                key={`${bar.job} ${bar.createdAt}`}
                className={isSameBar(bar, marked) ? 'bg-accent/10' : undefined}
                onPointerEnter={() => onMark(bar)}
                onPointerLeave={() => onMark(undefined)}
                onFocus={() => onMark(bar)}
                onBlur={() => onMark(undefined)}
              >
                <td className="max-w-64 truncate font-medium">
                  <Link href={`/jobs/${bar.job}`} prefetch={false} className="hover:underline">
                    {bar.label}
                  </Link>
                </td>
                <td className="whitespace-nowrap">{bar.resource}</td>
                <td className="text-muted">
                  <Moment at={bar.createdAt} />
                </td>
                <td>
                  <Elapsed from={bar.createdAt} to={bar.startedAt ?? bar.endedAt} />
                </td>
                <td>{bar.startedAt && <Elapsed from={bar.startedAt} to={bar.endedAt} />}</td>
                <td className="whitespace-nowrap">
                  <span
                    className="mr-1.5 inline-block size-2.5 rounded-xs"
                    style={{ background: `var(--color-bar-${bar.shade})` }}
                  />
                  {ALL_SHADES[bar.shade]}
                </td>
              </tr>
            ))}
        </tbody>
      </Table>
    </Card>
  );
}

/** The chart's bars as rows, for the keyboard too. Pointing at either marks both. */
export const BarTable: typeof Rows = memo(Rows);
