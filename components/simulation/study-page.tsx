'use client';
import { useMutation, useQuery } from '@tanstack/react-query';
import { Ban } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { FORMATS } from '@/server/simulator/figures';
import { isUnfinished, type Study, type StudyView } from '@/server/simulator/study';
import { api, ownPace } from '../api';
import { Button } from '../ui/button';
import { Card } from '../ui/card';
import { Loaded } from '../ui/loaded';
import { Meter } from '../ui/meter';
import { Notice, toastError } from '../ui/notice';
import { PageHeader } from '../ui/page-header';
import { Segmented } from '../ui/segmented';
import { StateBadge } from '../ui/state-badge';
import { formatMoment } from '../ui/time';
import { AnalysisCards } from './analysis';
import { Comparison } from './comparison';
import { StudyForm } from './study-form';

export function StudyPage({ id }: { id: number }): ReactNode {
  const study = useQuery(
    api.simulations.get.queryOptions(
      { id },
      {
        ...ownPace(false),
        refetchInterval: ({ state }) => (state.data && isUnfinished(state.data.state) ? 500 : false),
      },
    ),
  );
  return <Loaded query={study}>{(view) => <StudyDetails key={id} view={view} result={view.result} />}</Loaded>;
}

function StudyDetails({ view, result }: { view: StudyView; result: Study | null }): ReactNode {
  const { id, trace, state, progress, error, owner, createdAt } = view;
  const [part, setPart] = useState<'policies' | 'analysis'>(view.plan.policies.length ? 'policies' : 'analysis');
  const cancel = useMutation(api.simulations.cancel.mutationOptions({ onError: toastError }));
  return (
    <>
      <PageHeader
        title={
          <>
            {trace.name} <StateBadge state={state} />
          </>
        }
        description={`Simulation ${id}, started by ${owner.name}, ${formatMoment(createdAt)}`}
      >
        {isUnfinished(state) && (
          <Button icon={Ban} busy={cancel.isPending} onClick={() => cancel.mutate({ id })}>
            Cancel
          </Button>
        )}
        {Boolean(result?.outcomes.length) && (
          <Segmented
            label="Show"
            value={part}
            onChange={setPart}
            choices={[
              ['policies', 'Policies'],
              ['analysis', 'Trace analysis'],
            ]}
          />
        )}
      </PageHeader>
      {error && <Notice tone="bad">{error}</Notice>}
      {result && (part === 'policies' ? <Comparison study={result} /> : <AnalysisCards analysis={result.analysis} />)}
      {isUnfinished(state) ? (
        <Card title={state === 'queued' ? 'Waiting for other simulations' : `${FORMATS.share(progress)} done`}>
          <Meter label="Progress" value={progress} max={1} />
          <p className="text-muted">It goes on if you leave this page.</p>
        </Card>
      ) : (
        <Card title="Simulate this trace again">
          <StudyForm earlier={view} />
        </Card>
      )}
    </>
  );
}
