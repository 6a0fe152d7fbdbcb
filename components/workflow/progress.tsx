import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { useRouter } from 'next/navigation';
import { type ReactNode, useMemo, useState } from 'react';
import { taskName } from '@/server/model/ids';
import { formatDuration } from '@/server/model/units';
import type { WorkflowProgress } from '@/server/model/workflow-views';
import { api } from '../api';
import { barsOf } from '../gantt/bars';
import { GanttChart } from '../gantt/chart';
import { Legend } from '../gantt/legend';
import { ALL_SHADES, PLAN_SHADES } from '../gantt/paint';
import type { TimeWindow } from '../gantt/window';
import { Button } from '../ui/button';
import { Card } from '../ui/card';
import { Options } from '../ui/field';
import { Loaded } from '../ui/loaded';
import { GraphCard } from './graph';
import { legendOf, planBars, windowOver } from './plan-bars';

export function Progress({ id }: { id: string }): ReactNode {
  const [plan, setPlan] = useState(0);
  const [unfolded, setUnfolded] = useState(false);
  const query = useQuery(
    api.workflows.progress.queryOptions({ id, plan, unfolded }, { placeholderData: keepPreviousData }),
  );
  return (
    <Loaded query={query}>
      {(progress) => (
        <>
          <GraphCard nodes={progress.nodes} id={id} unfolded={unfolded} onUnfold={setUnfolded} />
          <Schedule id={id} progress={progress} shown={plan} onShow={setPlan} />
        </>
      )}
    </Loaded>
  );
}

interface ScheduleProps {
  id: string;
  progress: WorkflowProgress;
  shown: number;
  onShow(plan: number): void;
}

function Schedule({ id, progress: { plan, plans, actual }, shown, onShow }: ScheduleProps): ReactNode {
  const router = useRouter();
  const [view, setView] = useState<TimeWindow>();
  const ran = useMemo(() => barsOf(actual).map((bar) => ({ ...bar, label: taskName(bar.job) })), [actual]);
  const bars = useMemo(() => [...ran, ...(plan ? planBars(plan, ' · plan') : [])], [ran, plan]);
  if (!plan) return null;
  const markers = plans.map(({ at, reason }, number) => ({ at, label: `Plan ${number + 1}`, title: reason }));
  const actions = (
    <>
      {plans.length > 1 && (
        <select
          aria-label="Plan shown"
          className="control h-8.5 w-auto"
          value={shown}
          onChange={({ target }) => onShow(Number(target.value))}
        >
          <Options choices={markers.map(({ label }, number) => [String(number), label])} />
        </select>
      )}
      <Button onClick={() => setView(windowOver(ran, actual.to))}>Fit what ran</Button>
      <Button onClick={() => setView(undefined)}>Fit all</Button>
    </>
  );
  return (
    <Card title="Planned and actual" actions={actions} flush>
      <GanttChart
        bars={bars}
        markers={markers.slice(1)}
        view={view ?? windowOver(bars, actual.to)}
        now={actual.to}
        onView={setView}
        onOpen={({ job, shade }) => router.push(`/jobs/${shade in PLAN_SHADES ? `${id}.${job}` : job}`)}
      />
      <div className="space-y-2 border-t px-4 py-3">
        <Legend entries={legendOf(ALL_SHADES)} />
        <p className="text-xs text-muted">
          {plan.reason} By the same estimates, no plan could take less than {formatDuration(plan.lowerBoundSeconds)}.
          {actual.truncated && ' The earliest attempts are left out.'}
        </p>
      </div>
    </Card>
  );
}
