import type { ReactNode } from 'react';
import { Bar, BarChart, CartesianGrid, Line, LineChart, Tooltip, XAxis, YAxis } from 'recharts';
import type { SharePoint, UsageRow } from '@/server/model/sharing-views';
import { Legend } from '../gantt/legend';
import { tickLabel, ticks } from '../gantt/window';
import { AXIS, colour, seriesColour, TIP } from '../ui/chart-style';
import { formatMoment } from '../ui/time';

const MOST_BARS = 12;
const LONGEST_LABEL = 16;

export const nameOf = (name: string): string => name || '(none)';
export const figure = (value: number): string => value.toLocaleString('en', { maximumSignificantDigits: 3 });

interface BarsProps {
  title: string;
  rows: UsageRow[];
  /** By label. */
  measures: Record<string, (row: UsageRow) => number>;
}

export function Bars({ title, rows, measures }: BarsProps): ReactNode {
  const series = Object.entries(measures);
  const shown = rows.filter((row) => series.some(([, measure]) => measure(row))).slice(0, MOST_BARS);
  if (!shown.length) return <p className="text-muted">No job of this period has these figures.</p>;
  const shortened = (name: string): string =>
    name.length > LONGEST_LABEL ? `${name.slice(0, LONGEST_LABEL - 1)}…` : name;
  return (
    <>
      <BarChart
        responsive
        aria-label={title}
        layout="vertical"
        data={shown}
        width="100%"
        height={40 + shown.length * (14 + 12 * series.length)}
        margin={{ right: 16 }}
      >
        <CartesianGrid horizontal={false} stroke={colour('line')} />
        <XAxis {...AXIS} type="number" tickFormatter={figure} />
        <YAxis
          {...AXIS}
          type="category"
          width="auto"
          dataKey={({ name }: UsageRow) => nameOf(name)}
          tickFormatter={shortened}
        />
        <Tooltip
          contentStyle={TIP}
          cursor={false}
          isAnimationActive={false}
          formatter={(value) => figure(Number(value))}
        />
        {series.map(([label, measure], at) => (
          <Bar
            key={label}
            name={label}
            dataKey={measure}
            fill={seriesColour(at)}
            radius={2}
            isAnimationActive={false}
          />
        ))}
      </BarChart>
      <Legend entries={series.map(([label], at) => [label, seriesColour(at)])} />
    </>
  );
}

export function ShareLines({ points }: { points: SharePoint[] }): ReactNode {
  const projects = [...new Set(points.flatMap(({ shares }) => shares.map(({ project }) => project)))].sort();
  if (!projects.length) return <p className="text-muted">No project had work in this period.</p>;
  const view = { from: points[0]?.at ?? 0, to: points.at(-1)?.at ?? 0 };
  return (
    <>
      <LineChart
        responsive
        aria-label="Share against entitlement"
        data={points}
        width="100%"
        height={220}
        margin={{ top: 8, right: 24 }}
      >
        <CartesianGrid vertical={false} stroke={colour('line')} />
        <XAxis
          {...AXIS}
          dataKey="at"
          type="number"
          domain={[view.from, view.to]}
          ticks={ticks(view, 6)}
          tickFormatter={tickLabel}
        />
        <YAxis {...AXIS} width={48} unit="%" domain={[0, 100]} />
        <Tooltip contentStyle={TIP} isAnimationActive={false} labelFormatter={(at) => formatMoment(Number(at))} />
        {projects.flatMap((project, index) =>
          (['used', 'entitled'] as const).map((measure) => (
            <Line
              key={`${project} ${measure}`}
              name={`${nameOf(project)}, ${measure}`}
              unit="%"
              dataKey={({ shares }: SharePoint) => {
                const share = shares.find((candidate) => candidate.project === project);
                return share && Math.round(1000 * share[measure]) / 10;
              }}
              type="stepAfter"
              stroke={seriesColour(index)}
              strokeWidth={measure === 'used' ? 2 : 1.5}
              strokeDasharray={measure === 'used' ? undefined : '4 4'}
              dot={false}
              isAnimationActive={false}
            />
          )),
        )}
      </LineChart>
      <Legend entries={projects.map((project, index) => [nameOf(project), seriesColour(index)])} />
    </>
  );
}
