import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { memo, type ReactNode } from 'react';
import { CartesianGrid, Line, LineChart, Tooltip, XAxis, YAxis } from 'recharts';
import type { LoadPoint } from '@/server/model/views';
import { api, ownPace } from '../api';
import { Card } from '../ui/card';
import { AXIS, colour, seriesColour, TIP } from '../ui/chart-style';
import { Loaded } from '../ui/loaded';
import { formatMoment } from '../ui/time';
import { Legend } from './legend';
import { type TimeWindow, tickLabel, ticks } from './window';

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
  const resources = load.data?.resources.map((series, at) => ({ ...series, colour: seriesColour(at) })) ?? [];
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
  const values = series.map(
    ({ points }) => new Map(points.map((point) => [point.at, Math.round(10 * measure(point)) / 10])),
  );
  const moments = [...new Set(values.flatMap((byTime) => [...byTime.keys()]))]
    .filter((at) => at <= Date.now())
    .sort((a, b) => a - b);
  const unit = percent ? '%' : undefined;
  return (
    <>
      <LineChart
        responsive
        aria-label={title}
        data={moments.map((at) => ({ at }))}
        width="100%"
        height={180}
        margin={{ top: 8, right: 16 }}
      >
        <CartesianGrid vertical={false} stroke={colour('line')} />
        <XAxis
          {...AXIS}
          dataKey="at"
          type="number"
          domain={[view.from, view.to]}
          allowDataOverflow
          ticks={ticks(view, 6)}
          tickFormatter={tickLabel}
        />
        <YAxis {...AXIS} width={48} unit={unit} allowDecimals={false} domain={[0, percent ? 100 : 'auto']} />
        <Tooltip contentStyle={TIP} isAnimationActive={false} labelFormatter={(at) => formatMoment(Number(at))} />
        {series.map(({ name, colour }, index) => (
          <Line
            key={name}
            name={name}
            unit={unit}
            dataKey={({ at }: { at: number }) => values[index]?.get(at)}
            type="stepAfter"
            stroke={colour}
            strokeWidth={2}
            dot={false}
            isAnimationActive={false}
          />
        ))}
      </LineChart>
      <Legend entries={series.map(({ name, colour }) => [name, colour])} />
    </>
  );
}

/** Left alone while the Gantt chart is dragged. */
export const LoadCharts: typeof Charts = memo(Charts);
