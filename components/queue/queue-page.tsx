'use client';
import { useQuery } from '@tanstack/react-query';
import { Inbox, Plus, SearchX } from 'lucide-react';
import { useSearchParams } from 'next/navigation';
import { type ReactNode, useState } from 'react';
import { JOB_STATES, type JobState } from '@/server/model/states';
import { api } from '../api';
import { useResourceNames } from '../registry/use-resource-names';
import { LinkButton } from '../ui/button';
import { Card } from '../ui/card';
import { Empty } from '../ui/empty';
import { Checkbox, Options } from '../ui/field';
import { PageHeader } from '../ui/page-header';
import { JOB_LOOKS } from '../ui/state-badge';
import { useDebounced } from '../ui/use-debounced';
import { countIn, LIVE_STATES } from './actions';
import { JobTable } from './job-table';

const GROUPS: Record<string, { label: string; meaning: string; states: JobState[] }> = {
  broker: { label: 'In the broker', meaning: 'Queued, or waiting for other jobs', states: ['queued', 'waiting'] },
  pending: { label: 'Pending', meaning: 'Waiting at a resource', states: ['pending'] },
  running: { label: 'Running', meaning: 'At work on a resource', states: ['running'] },
  paused: { label: 'Paused', meaning: 'Held or suspended', states: ['held', 'suspended'] },
};

const STATE_FILTERS = new Map<string, { label: string; states: JobState[] }>([
  ['live', { label: 'Not ended', states: LIVE_STATES }],
  ...Object.entries(GROUPS),
  ...JOB_STATES.map(
    (state) =>
      [state, { label: JOB_LOOKS[state].label, states: [state] }] as [string, { label: string; states: JobState[] }],
  ),
]);

/** Filters live in the address, so that a view can be shared and Back returns to it. */
function setFilter(name: string, value: string): void {
  const url = new URL(location.href);
  if (value) url.searchParams.set(name, value);
  else url.searchParams.delete(name);
  history.replaceState(null, '', url);
}

export function QueuePage(): ReactNode {
  const params = useSearchParams();
  const state = params.get('state') ?? '';
  const resource = params.get('resource') ?? '';
  const mine = params.has('mine');
  const [typed, setTyped] = useState(params.get('search') ?? '');
  const search = useDebounced(typed.trim());
  const counts = useQuery(api.jobs.counts.queryOptions({ mine })).data;
  const resources = useResourceNames(resource);

  const submit = (
    <LinkButton href="/submit" variant="primary" icon={Plus}>
      Submit a job
    </LinkButton>
  );
  const empty =
    state || resource || mine || search ? (
      <Empty icon={SearchX} title="No job matches">
        Loosen the filters to see more.
      </Empty>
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
      <div className="grid grid-cols-2 gap-3 md:grid-cols-4">
        {Object.entries(GROUPS).map(([key, { label, meaning, states }]) => (
          <button
            key={key}
            type="button"
            aria-pressed={state === key}
            onClick={() => setFilter('state', state === key ? '' : key)}
            className="rounded-lg border bg-surface px-4 py-3 text-left hover:border-edge aria-pressed:border-accent"
          >
            <span className="flex items-baseline justify-between gap-2 font-medium">
              {label}
              <span className="text-2xl font-semibold tabular-nums">
                {counts ? countIn([{ counts }], states).toLocaleString('en') : '–'}
              </span>
            </span>
            <span className="text-xs text-muted max-sm:hidden">{meaning}</span>
          </button>
        ))}
      </div>
      <Card flush>
        <search className="flex flex-wrap items-center gap-2 border-b px-4 py-3">
          <input
            type="search"
            aria-label="Search by name or id"
            placeholder="Search by name or id"
            className="control h-8.5 sm:w-64"
            value={typed}
            onChange={({ target }) => {
              setTyped(target.value);
              setFilter('search', target.value);
            }}
          />
          <select
            aria-label="State"
            className="control h-8.5 w-auto"
            value={state}
            onChange={({ target }) => setFilter('state', target.value)}
          >
            <Options
              choices={[['', 'Any state'], ...[...STATE_FILTERS].map(([key, { label }]) => [key, label] as const)]}
            />
          </select>
          <select
            aria-label="Resource"
            className="control h-8.5 w-auto"
            value={resource}
            onChange={({ target }) => setFilter('resource', target.value)}
          >
            <Options choices={[['', 'Any resource'], ...resources.map((name) => [name, name] as const)]} />
          </select>
          <Checkbox
            className="ml-1"
            label="Only mine"
            checked={mine}
            onChange={() => setFilter('mine', mine ? '' : 'true')}
          />
        </search>
        <JobTable
          filter={{
            states: STATE_FILTERS.get(state)?.states,
            resource: resource || undefined,
            search: search || undefined,
            mine,
          }}
          empty={empty}
        />
      </Card>
    </>
  );
}
