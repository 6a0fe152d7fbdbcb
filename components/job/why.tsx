import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import type { Check, TargetRow } from '@/server/model/explanation';
import { api } from '../api';
import { Card } from '../ui/card';
import { Loaded } from '../ui/loaded';
import { Notice } from '../ui/notice';
import { Table } from '../ui/table';
import { Analysis, Omitted } from './analysis';
import { ExpectedStart } from './expected-start';
import { Score, TargetName, targetKey, VerdictBadge } from './targets';

export function Why({ id }: { id: string }): ReactNode {
  const why = useQuery(api.jobs.why.queryOptions({ id }));
  return (
    <Card title="Why it waits" flush>
      <Loaded query={why}>
        {({ summary, runnable, rows, analysis, omitted, ...forecast }) => (
          <>
            <ExpectedStart explanation={forecast} />
            <div className="px-4 py-3">{runnable ? summary : <Notice tone="warn">{summary}</Notice>}</div>
            <Analysis analysis={analysis} />
            {rows.length > 0 && <Targets rows={rows} />}
            <Omitted omitted={omitted} />
          </>
        )}
      </Loaded>
    </Card>
  );
}

function Targets({ rows }: { rows: TargetRow[] }): ReactNode {
  const hasChecks = rows.some(({ checks }) => checks.length);
  return (
    <Table label="Targets" columns={['Target', ...(hasChecks ? ['Needed', 'Offered'] : []), 'Verdict', 'Score']}>
      {rows.map((row) => (
        <Target key={targetKey(row)} row={row} hasChecks={hasChecks} />
      ))}
    </Table>
  );
}

/** A line for each check that fails, or for all when none does. */
function Target({ row, hasChecks }: { row: TargetRow; hasChecks: boolean }): ReactNode {
  const failed = row.checks.filter(({ ok }) => !ok);
  const [first, ...others] = failed.length ? failed : row.checks;
  const rowSpan = others.length + 1;
  return (
    <tbody className="align-top">
      <tr>
        <th rowSpan={rowSpan} scope="rowgroup" className="min-w-28">
          <TargetName {...row} />
        </th>
        {first ? <CheckCells check={first} /> : hasChecks && <td colSpan={2} />}
        <td rowSpan={rowSpan} className="min-w-40">
          <VerdictBadge verdict={row.verdict} />
          {!failed.length && <p className="mt-1 text-xs text-muted">{row.reason}</p>}
        </td>
        <td rowSpan={rowSpan} className="min-w-32 text-xs">
          {row.score === undefined ? '–' : <Score row={row} />}
        </td>
      </tr>
      {others.map((check) => (
        <tr key={`${check.what} ${check.needed}`} className="border-t-0! *:pt-0! *:first:pl-2! sm:*:first:pl-3!">
          <CheckCells check={check} />
        </tr>
      ))}
    </tbody>
  );
}

function CheckCells({ check: { what, needed, offered, ok } }: { check: Check }): ReactNode {
  return (
    <>
      <td className="min-w-32 wrap-anywhere">
        <span className="text-muted">{what}:</span> {needed}
      </td>
      <td className={`min-w-24 wrap-anywhere ${ok ? '' : 'font-medium text-bad'}`}>{offered}</td>
    </>
  );
}
