import { keepPreviousData, useQuery } from '@tanstack/react-query';
import clsx from 'clsx';
import { ArrowDown, ArrowUp, ChevronLeft, ChevronRight, ChevronsUpDown } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { JobState } from '@/server/model/states';
import type { Sweep } from '@/server/model/sweep';
import { JOB_SORTS, type JobRow, type JobSort } from '@/server/model/views';
import { api } from '../api';
import { setInAddress, useAddress } from '../ui/address';
import { Button } from '../ui/button';
import { Loaded } from '../ui/loaded';
import { Buttons } from '../ui/menu';
import { Table } from '../ui/table';
import { Updated } from '../ui/time';
import { useJobActions } from './actions';
import { MEDIUM, Row, WIDE, WIDEST } from './job-rows';
import { useStandings } from './standing';

export interface JobFilter {
  states?: JobState[];
  mine?: boolean;
  resource?: string;
  search?: string;
  array?: string;
}

interface Sorting {
  sort: JobSort;
  order: 'asc' | 'desc';
}

const PAGE_ROWS = 50;

function useSorting(usual: Sorting['order']): Sorting {
  const [[sort], [order]] = [useAddress('sort'), useAddress('order')];
  return {
    sort: JOB_SORTS.find((known) => known === sort) ?? 'id',
    order: order === 'asc' || order === 'desc' ? order : usual,
  };
}

export function JobTable({ filter, sweep, empty }: { filter: JobFilter; sweep?: Sweep; empty: ReactNode }): ReactNode {
  const sorting = useSorting(filter.array ? 'asc' : 'desc');
  // Pages and the selection belong to one listing, and are dropped with it.
  const listing = JSON.stringify([filter, sorting]);
  const fresh = { listing, cursors: [] as string[], selected: new Map<string, JobRow>() };
  const [place, setPlace] = useState(fresh);
  const { cursors, selected } = place.listing === listing ? place : fresh;

  const page = useQuery(
    api.jobs.list.queryOptions(
      { ...filter, ...sorting, cursor: cursors.at(-1), limit: PAGE_ROWS },
      { placeholderData: keepPreviousData },
    ),
  );
  const actions = useJobActions();
  const standings = useStandings(page.data?.rows);

  function select(rows: JobRow[], chosen: boolean): void {
    const next = new Map(selected);
    for (const row of rows) chosen ? next.set(row.id, row) : next.delete(row.id);
    setPlace({ listing, cursors, selected: next });
  }

  function sortable(label: string, sort: JobSort, className?: string): ReactNode {
    const order = sorting.sort === sort ? sorting.order : undefined;
    const Icon = order ? { asc: ArrowUp, desc: ArrowDown }[order] : ChevronsUpDown;
    return (
      <th className={className} aria-sort={order && `${order}ending`}>
        <button
          type="button"
          className="flex items-center gap-1 py-1 hover:text-ink"
          onClick={() => setInAddress({ sort, order: order === 'desc' ? 'asc' : 'desc' })}
        >
          {label} <Icon className="size-3" />
        </button>
      </th>
    );
  }

  return (
    <Loaded query={page}>
      {({ rows, nextCursor }) => {
        const chosen = [...selected.values()].map((old) => rows.find(({ id }) => id === old.id) ?? old);
        return (
          <>
            <Table label="Jobs">
              <thead>
                <tr className="*:py-1!">
                  <th className="w-0">
                    <input
                      type="checkbox"
                      className="block"
                      aria-label="Select all on this page"
                      checked={rows.length > 0 && rows.every(({ id }) => selected.has(id))}
                      onChange={({ target }) => select(rows, target.checked)}
                    />
                  </th>
                  {sortable('Job', 'id')}
                  <th>State</th>
                  {standings.size > 0 && <th className={MEDIUM}>Priority</th>}
                  <th className={MEDIUM}>Resource</th>
                  <th className={WIDE}>Owner</th>
                  <th className={MEDIUM}>Submitted</th>
                  {sortable('Started', 'started', WIDEST)}
                  {sortable('Ended', 'ended', WIDE)}
                  <th className={MEDIUM}>Ran for</th>
                  <th className="w-0">
                    <span className="sr-only">Actions</span>
                  </th>
                </tr>
              </thead>
              <tbody>
                {rows.map((row) => (
                  <Row
                    key={row.id}
                    {...{ row, actions, selected, standings, sweep }}
                    hasPriorities={standings.size > 0}
                    onSelect={select}
                    states={filter.states}
                  />
                ))}
              </tbody>
            </Table>
            {!rows.length && <div className="border-t">{empty}</div>}
            <div
              className={clsx(
                'flex min-h-12 flex-wrap items-center justify-between gap-2 rounded-b-lg border-t bg-surface px-4 py-1.5',
                chosen.length && 'sticky bottom-0',
              )}
            >
              {chosen.length ? (
                <fieldset aria-label="Selected jobs" className="flex flex-wrap items-center gap-2">
                  <span className="mr-1 font-medium">{chosen.length} selected</span>
                  <Buttons items={actions.offeredFor(chosen)} />
                  <Button variant="quiet" onClick={() => select(chosen, false)}>
                    Clear
                  </Button>
                </fieldset>
              ) : (
                <Updated query={page} />
              )}
              {(nextCursor || cursors.length > 0) && (
                <div className="flex items-center gap-2">
                  <span className="text-xs text-muted">Page {cursors.length + 1}</span>
                  <Button
                    icon={ChevronLeft}
                    disabled={!cursors.length}
                    onClick={() => setPlace({ ...fresh, cursors: cursors.slice(0, -1) })}
                  >
                    Previous
                  </Button>
                  <Button
                    icon={ChevronRight}
                    disabled={!nextCursor}
                    onClick={() =>
                      nextCursor && !page.isPlaceholderData && setPlace({ ...fresh, cursors: [...cursors, nextCursor] })
                    }
                  >
                    Next
                  </Button>
                </div>
              )}
            </div>
            {actions.dialog}
          </>
        );
      }}
    </Loaded>
  );
}
