'use client';
import { Inbox, Plus, SearchX } from 'lucide-react';
import type { ReactNode } from 'react';
import { JOB_STATES, type JobState } from '@/server/model/states';
import { setInAddress, useAddress, useSearch } from '../ui/address';
import { Button, LinkButton } from '../ui/button';
import { Card } from '../ui/card';
import { Empty } from '../ui/empty';
import { PageHeader } from '../ui/page-header';
import { SearchBox } from '../ui/search-box';
import { JOB_LOOKS } from '../ui/state-badge';
import { LIVE_STATES } from './counts';
import { AddressSelect, ScopeFilters, useScope } from './filters';
import { JobTable } from './job-table';
import { STATE_GROUPS, Tally } from './tally';

const STATE_FILTERS = new Map<string, { label: string; states: JobState[] }>([
  ['live', { label: 'Not ended', states: LIVE_STATES }],
  ...Object.entries(STATE_GROUPS),
  ...JOB_STATES.map(
    (state) =>
      [state, { label: JOB_LOOKS[state].label, states: [state] }] as [string, { label: string; states: JobState[] }],
  ),
]);

export function QueuePage(): ReactNode {
  const [state, setState] = useAddress('state');
  const scope = useScope();
  const search = useSearch();

  function clearFilters(): void {
    search.type('');
    setInAddress({ state: '', resource: '', mine: '' });
  }

  const submit = (
    <LinkButton href="/submit" variant="primary" icon={Plus}>
      Submit a job
    </LinkButton>
  );
  const empty =
    state || scope.resource || scope.mine || search.text ? (
      <Empty icon={SearchX} title="No job matches" action={<Button onClick={clearFilters}>Clear the filters</Button>} />
    ) : (
      <Empty icon={Inbox} title="No jobs yet" action={submit}>
        Describe the work once, and it goes wherever it will finish first.
      </Empty>
    );

  return (
    <>
      <PageHeader title="Queue" description="Every job, on every resource">
        {submit}
      </PageHeader>
      <Tally mine={scope.mine} chosen={state} onChoose={setState} />
      <Card flush>
        <search className="flex flex-wrap items-center gap-2 border-b px-4 py-3">
          <SearchBox label="Search by name or id" search={search} />
          <AddressSelect
            label="State"
            name="state"
            choices={[...STATE_FILTERS].map(([key, { label }]) => [key, label])}
          />
          <ScopeFilters />
        </search>
        <JobTable
          filter={{ ...scope, states: STATE_FILTERS.get(state)?.states, search: search.text || undefined }}
          empty={empty}
        />
      </Card>
    </>
  );
}
