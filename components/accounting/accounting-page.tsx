'use client';
import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { ChartBar } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { GROUPINGS, type Grouping, type Report, type UsageRow, usedFraction } from '@/server/model/sharing-views';
import { GiB } from '@/server/model/units';
import { api, ownPace } from '../api';
import { DAY, HOUR, type TimeWindow } from '../gantt/window';
import { DownloadLink } from '../ui/button';
import { Card } from '../ui/card';
import { Empty } from '../ui/empty';
import { Loaded } from '../ui/loaded';
import { PageHeader } from '../ui/page-header';
import { Segmented } from '../ui/segmented';
import { Table } from '../ui/table';
import { Bars, figure, nameOf, ShareLines } from './charts';

const SPANS = { Hour: HOUR, Day: DAY, Week: 7 * DAY, Month: 30 * DAY, Year: 365 * DAY };
type Span = keyof typeof SPANS;

const capitalised = (word: string): string => word.charAt(0).toUpperCase() + word.slice(1);

/** It has no end in sight, so that the page keeps up with the jobs. */
const periodOf = (span: Span): TimeWindow => ({ from: Date.now() - SPANS[span], to: Date.now() + SPANS.Year });

const PACE = { ...ownPace(30_000), placeholderData: keepPreviousData };

export function AccountingPage(): ReactNode {
  const [{ span, period }, setSpan] = useState(() => ({ span: 'Week' as Span, period: periodOf('Week') }));
  const [by, setBy] = useState<Grouping>('user');
  const usage = useQuery(api.accounting.usage.queryOptions({ ...period, by }, PACE));
  const shares = useQuery(api.accounting.shares.queryOptions(period, PACE));

  const csv = (report: Report, label: string): ReactNode => (
    <DownloadLink
      variant="plain"
      href={`/api/accounting.csv?by=${report}&from=${period.from}`}
      suppressHydrationWarning
    >
      {label}
    </DownloadLink>
  );
  return (
    <>
      <PageHeader title="Accounting" description="Who has used what">
        <Segmented label="By" value={by} choices={GROUPINGS.map((key) => [key, capitalised(key)])} onChange={setBy} />
        <Segmented
          label="Period"
          value={span}
          choices={(Object.keys(SPANS) as Span[]).map((key) => [key, key])}
          onChange={(chosen) => setSpan({ span: chosen, period: periodOf(chosen) })}
        />
      </PageHeader>
      <Card
        title={`Use by ${by}`}
        actions={
          <>
            {csv(by, 'Sums as CSV')}
            {csv('attempt', 'Attempts as CSV')}
          </>
        }
        flush
      >
        <Loaded query={usage}>
          {(rows) =>
            rows.length ? (
              <Usage by={by} rows={rows} />
            ) : (
              <Empty icon={ChartBar} title="No job ran in this period">
                Choose a longer one above, or come back once a job has run.
              </Empty>
            )
          }
        </Loaded>
      </Card>
      <Card title="Share against entitlement" actions={csv('share', 'Shares as CSV')}>
        <p className="text-xs text-muted">
          Solid: a project's part of recent usage. Dashed: what its tickets give it, among the projects that have work.
        </p>
        <Loaded query={shares}>{(points) => <ShareLines points={points} />}</Loaded>
      </Card>
      <div className="grid gap-5 xl:grid-cols-2">
        <Card title="Requested against used time">
          <Bars
            title="Requested against used time"
            rows={usage.data ?? []}
            measures={{ 'Hours requested': (row) => row.requestedHours, 'Hours used': (row) => row.usedHours }}
          />
        </Card>
        <Card title="Requested against used memory">
          <Bars
            title="Requested against used memory"
            rows={usage.data ?? []}
            measures={{
              'GiB requested': (row) => row.requestedMemoryBytes / GiB,
              'GiB at the peak': (row) => row.usedMemoryBytes / GiB,
            }}
          />
        </Card>
      </div>
    </>
  );
}

function Usage({ by, rows }: { by: Grouping; rows: UsageRow[] }): ReactNode {
  return (
    <>
      <div className="space-y-2 border-b p-4">
        <Bars title="Cpu hours" rows={rows} measures={{ 'Cpu hours': (row) => row.cpuHours }} />
      </div>
      <Table
        label="Use"
        columns={[
          capitalised(by),
          'Attempts',
          'Cpu hours',
          'GPU hours',
          'Time used of requested',
          'Memory used of requested',
        ]}
      >
        <tbody className="tabular-nums">
          {rows.map((row) => (
            <tr key={`${row.name} ${row.cpuHours}`}>
              <td className="font-medium">{nameOf(row.name)}</td>
              <td>{row.attempts.toLocaleString('en')}</td>
              <td>{figure(row.cpuHours)}</td>
              <td>{figure(row.gpuHours)}</td>
              <td>{usedFraction(row.usedHours, row.requestedHours) ?? '–'}</td>
              <td>{usedFraction(row.usedMemoryBytes, row.requestedMemoryBytes) ?? '–'}</td>
            </tr>
          ))}
        </tbody>
      </Table>
    </>
  );
}
