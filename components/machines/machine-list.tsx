import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { ChevronLeft, ChevronRight, Monitor } from 'lucide-react';
import Link from 'next/link';
import { type ReactNode, useState } from 'react';
import { MACHINES_ON_A_PAGE, type MachineRow } from '@/server/model/machines';
import { api } from '../api';
import { InUse } from '../registry/summary';
import { useAddressFlag, useSearch } from '../ui/address';
import { IconButton } from '../ui/button';
import { Card } from '../ui/card';
import { Empty } from '../ui/empty';
import { Loaded } from '../ui/loaded';
import { SearchBox } from '../ui/search-box';
import { Segmented } from '../ui/segmented';
import { Table } from '../ui/table';
import { Ago } from '../ui/time';
import { MachineBadge, whoseJobs } from './standing';

export function MachineList(): ReactNode {
  const search = useSearch();
  const [mine, toggleMine] = useAddressFlag('mine');
  // A page belongs to one listing, and is dropped with it.
  const listing = `${mine} ${search.text}`;
  const [turned, setTurned] = useState({ listing, page: 1 });
  const page = turned.listing === listing ? turned.page : 1;
  const machines = useQuery(
    api.machines.list.queryOptions({ search: search.text, mine, page }, { placeholderData: keepPreviousData }),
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
        onChange={toggleMine}
      />
      <SearchBox label="Find a machine" search={search} />
    </>
  );
  return (
    <Card title="Machines" actions={filters} flush>
      <Loaded query={machines}>
        {({ total, rows }) =>
          total ? (
            <>
              <Table label="Machines" columns={['Name', 'State', 'Load', 'Owner', 'Takes jobs of', 'Last ad']}>
                <tbody>
                  {rows.map((machine) => (
                    <Row key={machine.name} machine={machine} />
                  ))}
                </tbody>
              </Table>
              <Pages total={total} page={page} onTurn={(to) => setTurned({ listing, page: to })} />
            </>
          ) : (
            <Empty icon={Monitor} title={search.text || mine ? 'No such machine' : 'No machine has joined'}>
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
