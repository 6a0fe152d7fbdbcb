import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { ChevronLeft, ChevronRight, Monitor } from 'lucide-react';
import Link from 'next/link';
import { type ReactNode, useState } from 'react';
import { MACHINES_ON_A_PAGE, type MachineRow } from '@/server/model/machines';
import { api } from '../api';
import { InUse } from '../registry/summary';
import { IconButton } from '../ui/button';
import { Card, Columns, Table } from '../ui/card';
import { Empty } from '../ui/empty';
import { Loaded } from '../ui/loaded';
import { Segmented } from '../ui/segmented';
import { Ago } from '../ui/time';
import { useDebounced } from '../ui/use-debounced';
import { MachineBadge, whoseJobs } from './standing';

export function MachineList(): ReactNode {
  const [view, setView] = useState({ search: '', mine: false, page: 1 });
  const { mine, page } = view;
  const search = useDebounced(view.search);
  const machines = useQuery(
    api.machines.list.queryOptions({ search, mine, page }, { placeholderData: keepPreviousData }),
  );
  const filters = (
    <>
      <Segmented
        label="Whose machines"
        value={mine ? 'mine' : 'all'}
        choices={[
          ['all', 'All'],
          ['mine', 'Mine'],
        ]}
        onChange={(choice) => setView({ ...view, mine: choice === 'mine', page: 1 })}
      />
      <input
        type="search"
        aria-label="Find a machine"
        placeholder="Find a machine"
        maxLength={200}
        className="control h-8.5 w-44!"
        onChange={({ target }) => setView({ ...view, search: target.value, page: 1 })}
      />
    </>
  );
  return (
    <Card title="Machines" actions={filters} flush>
      <Loaded query={machines}>
        {({ total, rows }) =>
          total ? (
            <>
              <Table label="Machines">
                <Columns names={['Name', 'State', 'Load', 'Owner', 'Takes jobs of', 'Last ad']} />
                <tbody>
                  {rows.map((machine) => (
                    <Row key={machine.name} machine={machine} />
                  ))}
                </tbody>
              </Table>
              <Pages total={total} page={page} onTurn={(to) => setView({ ...view, page: to })} />
            </>
          ) : (
            <Empty icon={Monitor} title={search || mine ? 'No such machine' : 'No machine has joined'}>
              A Linux workstation runs jobs once an agent is started on it.
            </Empty>
          )
        }
      </Loaded>
    </Card>
  );
}

function Row({ machine }: { machine: MachineRow }): ReactNode {
  const { name, closed, load, owner, surveyedAt } = machine;
  return (
    <tr>
      <td className="min-w-32 font-medium wrap-anywhere">
        <Link href={`/registry/${name}`} className="hover:underline">
          {name}
        </Link>
      </td>
      <td>
        <MachineBadge machine={machine} />
        {closed && <p className="mt-1 min-w-40 text-xs text-muted wrap-anywhere">{closed}</p>}
      </td>
      <td>{load && <InUse noun="cpus" total={load.cpus} free={load.freeCpus} />}</td>
      <td>{owner.name}</td>
      <td>{whoseJobs(machine)}</td>
      <td className="text-muted">{surveyedAt ? <Ago at={surveyedAt} /> : '–'}</td>
    </tr>
  );
}

function Pages({ total, page, onTurn }: { total: number; page: number; onTurn(page: number): void }): ReactNode {
  const last = Math.ceil(total / MACHINES_ON_A_PAGE);
  if (last === 1 && page === 1) return null;
  return (
    <div className="flex items-center justify-end gap-2 border-t px-4 py-2 text-xs text-muted">
      {total.toLocaleString('en')} machines, page {page} of {last}
      <IconButton
        label="Previous page"
        icon={ChevronLeft}
        disabled={page === 1}
        onClick={() => onTurn(Math.min(page - 1, last))}
      />
      <IconButton label="Next page" icon={ChevronRight} disabled={page >= last} onClick={() => onTurn(page + 1)} />
    </div>
  );
}
