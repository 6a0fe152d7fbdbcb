import type { ReactNode } from 'react';
import { Bar, BarChart, CartesianGrid, Tooltip, XAxis, YAxis } from 'recharts';
import type { SharePoint, UsageRow } from '@/server/model/sharing-views';
import { Legend } from '../gantt/legend';
import { StepLines } from '../gantt/step-lines';
import { AXIS, colour, seriesColour, TOOLTIP } from '../ui/chart-style';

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
        <Tooltip {...TOOLTIP} cursor={false} formatter={(value) => figure(Number(value))} />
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
  const lines = projects.flatMap((project, index) =>
    (['used', 'entitled'] as const).map((measure) => ({
      name: `${nameOf(project)}, ${measure}`,
      colour: seriesColour(index),
      dashed: measure === 'entitled',
      valueAt({ shares }: SharePoint) {
        const share = shares.find((candidate) => candidate.project === project);
        return share && Math.round(1000 * share[measure]) / 10;
      },
    })),
  );
  return (
    <>
      <StepLines title="Share against entitlement" {...{ view, points, lines }} height={220} percent />
      <Legend entries={projects.map((project, index) => [nameOf(project), seriesColour(index)])} />
    </>
  );
}
