import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { memo, type ReactNode } from 'react';
import type { LoadPoint } from '@/server/model/views';
import { api, ownPace } from '../api';
import { Card } from '../ui/card';
import { colour, seriesColour } from '../ui/chart-style';
import { Loaded } from '../ui/loaded';
import { Legend } from './legend';
import { StepLines } from './step-lines';
import type { TimeWindow } from './window';

interface Series {
  name: string;
  points: LoadPoint[];
  colour: string;
}

function Charts({ view }: { view: TimeWindow }): ReactNode {
  const load = useQuery(
    api.charts.load.queryOptions(
      { ...view, points: 120 },
      { ...ownPace(10_000), placeholderData: keepPreviousData, gcTime: 0 },
    ),
  );
  const measured = load.data?.resources.filter(({ points }) => points.length) ?? [];
  const resources = measured.map((series, at) => ({ ...series, colour: seriesColour(at) }));
  return (
    <div className="grid gap-5 xl:grid-cols-2">
      <Card title="Load" actions={<span className="text-xs text-muted">Cpus in use, by anyone</span>}>
        <Loaded query={load}>
          {() => (
            <Lines
              title="Load"
              view={view}
              series={resources}
              percent
              measure={({ cpus, busyCpus }) => (cpus ? (100 * busyCpus) / cpus : 0)}
            />
          )}
        </Loaded>
      </Card>
      <Card title="Queue length" actions={<span className="text-xs text-muted">Jobs that wait</span>}>
        <Loaded query={load}>
          {({ queue }) => (
            <Lines
              title="Queue length"
              view={view}
              series={[{ name: 'In the broker', points: queue, colour: colour('ink') }, ...resources]}
              measure={({ waitingJobs }) => waitingJobs}
            />
          )}
        </Loaded>
      </Card>
    </div>
  );
}

interface LinesProps {
  title: string;
  view: TimeWindow;
  series: Series[];
  percent?: boolean;
  measure(point: LoadPoint): number;
}

function Lines({ title, view, series, percent, measure }: LinesProps): ReactNode {
  const lines = series.map(({ points, ...look }) => {
    const values = new Map(points.map((point) => [point.at, Math.round(10 * measure(point)) / 10]));
    return { ...look, valueAt: ({ at }: { at: number }) => values.get(at) };
  });
  const points = [...new Set(series.flatMap((one) => one.points.map(({ at }) => at)))]
    .filter((at) => at <= Date.now())
    .sort((a, b) => a - b)
    .map((at) => ({ at }));
  return (
    <>
      <StepLines {...{ title, view, points, lines, percent }} height={180} />
      <Legend entries={series.map(({ name, colour }) => [name, colour])} />
    </>
  );
}

/** Left alone while the Gantt chart is dragged. */
export const LoadCharts: typeof Charts = memo(Charts);
