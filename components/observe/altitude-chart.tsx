import { type ReactNode, useMemo } from 'react';
import { Line, LineChart, ReferenceArea, ReferenceLine, Tooltip, XAxis, YAxis } from 'recharts';
import { formatUtc } from '@/server/model/calendar';
import type { Observation } from '@/server/model/observation';
import {
  altitudeAtAirmass,
  altitudeCurve,
  type Coordinates,
  type CurvePoint,
  darkSpans,
  nightAt,
  type Site,
  type Span,
  TWILIGHTS,
  type Twilight,
} from '@/server/sky';
import { tickStep } from '../gantt/window';
import { AXIS, colour, TOOLTIP } from '../ui/chart-style';

export const ALTITUDE_LEGEND: [label: string, colour: string][] = [
  ['Target', colour('signal')],
  ['Moon', colour('moon')],
  ['Limit', colour('bar-bad')],
  ['Twilight', colour('sky-twilight')],
  ['Dark', colour('sky-dark')],
];

const UTC_DAY = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeZone: 'UTC' });
const utcClock = (at: number): string => new Date(at).toISOString().slice(11, 16);
const degrees = (angle: number): string => `${Math.round(angle)}°`;

function utcTicks({ start, end }: Span): number[] {
  const step = tickStep(end - start, 7);
  const first = Math.ceil(start / step);
  return Array.from({ length: Math.floor(end / step) - first + 1 }, (_, at) => (first + at) * step);
}

function describe(points: CurvePoint[], twilight: Twilight): string {
  const [highest] = points
    .filter(({ sunAltitude }) => sunAltitude <= TWILIGHTS[twilight])
    .sort((a, b) => b.altitude - a.altitude);
  if (!highest) return 'It does not get dark enough.';
  if (highest.altitude < 0) return 'Below the horizon while it is dark.';
  const moon = `${Math.round(100 * highest.moonIllumination)}% lit and ${degrees(highest.moonSeparation)} away`;
  return `Up to ${degrees(highest.altitude)} in the dark, near ${utcClock(highest.time)}. The Moon is ${moon}.`;
}

interface AltitudeChartProps {
  name: string;
  site: Site;
  minAltitude: number;
  observation: Observation;
  target: Coordinates;
  /** The night is the one in progress then, or else the next. */
  time: number;
}

export function AltitudeChart({ name, site, minAltitude, observation, target, time }: AltitudeChartProps): ReactNode {
  const { night, twilights } = useMemo(() => {
    const night = nightAt(site, time);
    return { night, twilights: Object.values(TWILIGHTS).flatMap((sun) => darkSpans(site, night, sun)) };
  }, [site, time]);
  const points = useMemo(() => altitudeCurve(site, target, night), [site, target, night]);
  const { maxAirmass = Infinity, twilight, windows } = observation;
  const marks = windows
    .flatMap(({ start, end }) => [
      { at: start, label: 'From' },
      { at: end, label: 'Until' },
    ])
    .filter(({ at }) => at > night.start && at < night.end);
  const line = { dot: false, isAnimationActive: false, unit: '°' };
  return (
    <figure className="mt-2">
      <LineChart
        responsive
        aria-label={`Altitude at ${name}`}
        data={points}
        width="100%"
        height={150}
        margin={{ top: 8, right: 8 }}
      >
        <ReferenceArea x1={night.start} x2={night.end} fill={colour('sky-twilight')} fillOpacity={1} />
        {twilights.map(({ start, end }, at) => (
          <ReferenceArea key={at} x1={start} x2={end} fill={colour('sky-dark')} fillOpacity={0.55} />
        ))}
        <XAxis
          {...AXIS}
          dataKey="time"
          type="number"
          height={22}
          domain={[night.start, night.end]}
          ticks={utcTicks(night)}
          tickFormatter={utcClock}
        />
        <YAxis {...AXIS} width={36} unit="°" domain={[0, 90]} ticks={[0, 30, 60, 90]} allowDataOverflow />
        <ReferenceLine
          y={Math.max(minAltitude, altitudeAtAirmass(maxAirmass))}
          stroke={colour('bar-bad')}
          strokeDasharray="2 3"
        />
        {marks.map(({ at, label }) => (
          <ReferenceLine
            key={at}
            x={at}
            stroke={colour('night-ink')}
            label={{ value: label, position: 'insideTopLeft', fill: colour('night-ink'), fontSize: 11 }}
          />
        ))}
        <Tooltip
          {...TOOLTIP}
          labelFormatter={(at) => formatUtc(Number(at))}
          formatter={(angle) => Math.round(Number(angle))}
        />
        <Line
          {...line}
          name="Moon"
          dataKey="moonAltitude"
          stroke={colour('moon')}
          strokeWidth={1.5}
          strokeDasharray="5 4"
        />
        <Line {...line} name="Target" dataKey="altitude" stroke={colour('signal')} strokeWidth={2.5} />
      </LineChart>
      <figcaption className="mt-1 text-xs text-muted">
        {UTC_DAY.formatRange(night.start, night.end)}, UTC. {describe(points, twilight)}
      </figcaption>
    </figure>
  );
}
