import { useQuery } from '@tanstack/react-query';
import clsx from 'clsx';
import { ChevronDown, ChevronRight } from 'lucide-react';
import Link from 'next/link';
import { type ReactNode, useState } from 'react';
import type { Standing } from '@/server/model/sharing-views';
import { CAUSE_LABELS, FINAL_STATES, isFinal, type JobState } from '@/server/model/states';
import { describePoint, type Sweep } from '@/server/model/sweep';
import { counted } from '@/server/model/units';
import type { JobRow } from '@/server/model/views';
import { api, ownPace } from '../api';
import { IconButton } from '../ui/button';
import { Loaded } from '../ui/loaded';
import { Menu } from '../ui/menu';
import { StateBadge, StateBar } from '../ui/state-badge';
import { Ago, Elapsed, Moment } from '../ui/time';
import type { JobActions } from './actions';
import { countIn } from './counts';
import { PriorityParts, useStandings } from './standing';

/** Columns give way in this order as the screen narrows. */
export const WIDEST = 'max-[96rem]:hidden';
export const WIDE = 'max-xl:hidden';
export const MEDIUM = 'max-md:hidden';

const MOST_COLUMNS = 10;

interface RowProps {
  row: JobRow;
  actions: JobActions;
  selected: ReadonlyMap<string, JobRow>;
  onSelect(rows: JobRow[], chosen: boolean): void;
  /** The filter, which an opened array keeps to. */
  states?: JobState[];
  nested?: boolean;
  /** Of the row's array. Its jobs then go by their values. */
  sweep?: Sweep;
  standings: ReadonlyMap<string, Standing>;
  /** The table has that column only while a job on its page is queued. */
  hasPriorities: boolean;
}

export function Row(props: RowProps): ReactNode {
  const { row, actions, selected, onSelect, nested } = props;
  const standing = props.standings.get(row.id);
  const name = props.sweep && row.arrayIndex !== null ? describePoint(props.sweep, row.arrayIndex) : row.name;
  const [open, setOpen] = useState(false);
  return (
    <>
      <tr
        className={clsx('*:py-1.5!', selected.has(row.id) ? 'bg-accent/5' : nested ? 'bg-page/70' : 'hover:bg-page/70')}
      >
        <td>
          <input
            type="checkbox"
            className="block"
            aria-label={`Select job ${row.id}`}
            checked={selected.has(row.id)}
            onChange={({ target }) => onSelect([row], target.checked)}
          />
        </td>
        <td className="w-3/5 max-w-0 sm:w-2/5 md:w-[27%]">
          <div className={clsx('flex items-center gap-1', nested && 'pl-4')}>
            <Link href={`/jobs/${row.id}`} prefetch={false} title={name} className="flex min-w-0 gap-2 hover:underline">
              <span className="text-muted">{row.id}</span> <span className="truncate font-medium">{name}</span>
            </Link>
            {row.isArray && (
              <IconButton
                label={`Jobs of ${row.isWorkflow ? 'workflow' : 'array'} ${row.id}`}
                icon={open ? ChevronDown : ChevronRight}
                aria-expanded={open}
                onClick={() => setOpen(!open)}
              />
            )}
          </div>
        </td>
        <td className="max-sm:w-0 max-sm:pr-0! sm:w-2/5 sm:max-w-0 md:w-[31%]">
          <div className="flex items-center gap-2.5">
            <StateBadge state={row.state} />
            <Progress row={row} />
          </div>
        </td>
        {props.hasPriorities && (
          <td className={clsx(MEDIUM, 'min-w-32')}>{standing && <PriorityParts standing={standing} />}</td>
        )}
        <td className={clsx(MEDIUM, 'max-w-32 truncate')} title={row.resource ?? undefined}>
          {row.resource}
        </td>
        <td className={clsx(WIDE, 'max-w-36 truncate text-muted')}>{row.owner.name}</td>
        <td className={clsx(MEDIUM, 'text-muted')}>
          <Ago at={row.submittedAt} />
        </td>
        <td className={clsx(WIDEST, 'text-muted')}>{row.startedAt && <Moment at={row.startedAt} />}</td>
        <td className={clsx(WIDE, 'text-muted')}>{row.endedAt && <Moment at={row.endedAt} />}</td>
        <td className={MEDIUM}>{row.startedAt && <Elapsed from={row.startedAt} to={row.endedAt} />}</td>
        <td>
          <div className="size-7">
            <Menu label={`Actions for job ${row.id}`} items={actions.offeredFor([row])} />
          </div>
        </td>
      </tr>
      {open && <Members {...props} />}
    </>
  );
}

export function Progress({ row }: { row: JobRow }): ReactNode {
  if (row.isArray) {
    return (
      <div className="flex min-w-0 flex-1 items-center gap-2 text-xs whitespace-nowrap text-muted max-sm:hidden">
        <div className="w-16 shrink-0">
          <StateBar counts={row.counts} />
        </div>
        <span className="truncate">
          {countIn([row], [...FINAL_STATES])}/{row.jobCount}
          {Boolean(row.counts.failed) && <span className="text-bad">, {row.counts.failed} failed</span>}
        </span>
      </div>
    );
  }
  const cause = row.cause === 'exit' ? `Exit code ${row.exitCode}` : row.cause && CAUSE_LABELS[row.cause];
  const plain = row.cause === 'success' || row.cause === 'cancelled';
  return (
    <span className="truncate text-xs text-muted max-sm:hidden" title={row.reason ?? undefined}>
      {isFinal(row.state) ? !plain && cause : row.reason}
    </span>
  );
}

/** The first few jobs of an array. Its own page has them all. */
function Members({ row, ...rest }: RowProps): ReactNode {
  const members = useQuery(api.jobs.list.queryOptions({ array: row.id, states: rest.states, order: 'asc', limit: 10 }));
  const standings = useStandings(members.data?.rows);
  const sweep = useQuery(api.jobs.get.queryOptions({ id: row.id }, ownPace(false))).data?.definition?.spec.sweep;
  return (
    <>
      {members.data?.rows.map((member) => (
        <Row key={member.id} {...rest} row={member} {...{ standings, sweep }} nested />
      ))}
      {members.data?.nextCursor !== null && (
        <tr className="bg-page/70">
          <td />
          <td colSpan={MOST_COLUMNS}>
            <Loaded query={members}>
              {() => (
                <Link href={`/jobs/${row.id}`} className="link ml-4">
                  See all {counted(row.jobCount, 'job')}
                </Link>
              )}
            </Loaded>
          </td>
        </tr>
      )}
    </>
  );
}
