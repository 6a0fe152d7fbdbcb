import { type ReactNode, useMemo, useState } from 'react';
import { formatDuration } from '@/server/model/units';
import type { Algorithm, WorkflowPlan } from '@/server/model/workflow';
import { GanttChart } from '../gantt/chart';
import { Legend } from '../gantt/legend';
import type { TimeWindow } from '../gantt/window';
import { Card } from '../ui/card';
import { Table } from '../ui/table';
import { legendOf, planBars, windowOver } from './plan-bars';

const percent = new Intl.NumberFormat('en', { style: 'percent', maximumFractionDigits: 1, signDisplay: 'always' });

interface ComparisonProps {
  plans: WorkflowPlan[];
  chosen: Algorithm;
  onChoose(algorithm: Algorithm): void;
}

export function PlanTable({ plans, chosen, onChoose }: ComparisonProps): ReactNode {
  const shortest = Math.min(...plans.map(({ makespanSeconds }) => makespanSeconds));
  return (
    <Table label="Algorithms" columns={['Algorithm', 'Makespan', 'Against the shortest', 'Lower bound', 'Resources']}>
      <tbody>
        {plans.map(({ algorithm, makespanSeconds, lowerBoundSeconds, tasks }) => (
          <tr key={algorithm} className={algorithm === chosen ? 'bg-accent/5' : undefined}>
            <td>
              <label className="flex items-center gap-2 font-medium whitespace-nowrap">
                <input
                  type="radio"
                  name="algorithm"
                  checked={algorithm === chosen}
                  onChange={() => onChoose(algorithm)}
                />
                {algorithm}
              </label>
            </td>
            <td>{formatDuration(makespanSeconds)}</td>
            <td>{makespanSeconds > shortest ? percent.format(makespanSeconds / shortest - 1) : 'Shortest'}</td>
            <td>{formatDuration(lowerBoundSeconds)}</td>
            <td className="max-w-40 truncate">
              {[...new Set(tasks.flatMap(({ resource }) => resource ?? []))].join(', ')}
            </td>
          </tr>
        ))}
      </tbody>
    </Table>
  );
}

/** On one time axis, which they pan and zoom together. */
export function PlanCharts({ plans }: { plans: WorkflowPlan[] }): ReactNode {
  const [view, setView] = useState<TimeWindow>();
  const charts = useMemo(() => plans.map((plan) => ({ plan, bars: planBars(plan) })), [plans]);
  const whole = windowOver(
    charts.flatMap(({ bars }) => bars),
    plans[0]?.at ?? 0,
  );
  return (
    <div className="grid items-start gap-5 xl:grid-cols-2">
      {charts.map(({ plan: { algorithm, makespanSeconds, at }, bars }) => (
        <Card
          key={algorithm}
          title={`${algorithm}: ${formatDuration(makespanSeconds)}`}
          actions={<Legend entries={legendOf()} />}
          flush
        >
          <GanttChart bars={bars} view={view ?? whole} now={at} onView={setView} />
        </Card>
      ))}
    </div>
  );
}
