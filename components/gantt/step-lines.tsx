import type { ReactNode } from 'react';
import { CartesianGrid, Line, LineChart, Tooltip, XAxis, YAxis } from 'recharts';
import { AXIS, colour, TIP } from '../ui/chart-style';
import { formatMoment } from '../ui/time';
import { type TimeWindow, tickLabel, ticks } from './window';

export interface StepLine<Point> {
  name: string;
  colour: string;
  dashed?: boolean;
  valueAt(point: Point): number | undefined;
}

interface StepLinesProps<Point> {
  title: string;
  view: TimeWindow;
  points: Point[];
  lines: StepLine<Point>[];
  height: number;
  percent?: boolean;
}

/** Values over time, each of which holds until the next. */
export function StepLines<Point extends { at: number }>(props: StepLinesProps<Point>): ReactNode {
  const { title, view, points, lines, height, percent } = props;
  const unit = percent ? '%' : undefined;
  return (
    <LineChart responsive aria-label={title} data={points} width="100%" height={height} margin={{ top: 8, right: 24 }}>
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
      {lines.map((line) => (
        <Line
          key={line.name}
          name={line.name}
          unit={unit}
          dataKey={line.valueAt}
          type="stepAfter"
          stroke={line.colour}
          strokeWidth={line.dashed ? 1.5 : 2}
          strokeDasharray={line.dashed ? '4 4' : undefined}
          dot={false}
          isAnimationActive={false}
        />
      ))}
    </LineChart>
  );
}
