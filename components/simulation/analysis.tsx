import { type ReactNode, useState } from 'react';
import { Area, CartesianGrid, ComposedChart, Line, Tooltip, XAxis, YAxis } from 'recharts';
import { type Analysis, BATCH_SIZES } from '@/server/simulator/analysis';
import { DEPENDENCE_COLUMNS, dependenceRows, factsOf } from '@/server/simulator/analysis/report';
import { WEEKDAYS } from '@/server/simulator/analysis/rhythm';
import { type Dependence, FACTORS, type Factor } from '@/server/simulator/analysis/think-times';
import { FORMATS } from '@/server/simulator/figures';
import { Legend } from '../gantt/legend';
import { Card } from '../ui/card';
import { AXIS, colour, seriesColour, TOOLTIP } from '../ui/chart-style';
import { Facts } from '../ui/facts';
import { Segmented } from '../ui/segmented';
import { ShareBars, TextTable } from './parts';

const TICKS = {
  seconds: [1, 10, 60, 600, 3600, 8 * 3600, 3 * 86_400, 30 * 86_400, 300 * 86_400],
  number: [1, 4, 16, 64, 256, 1024, 4096, 16_384],
};

function batchSize(bin: number): string {
  const [least, most] = [(BATCH_SIZES[bin - 1] ?? 0) + 1, BATCH_SIZES[bin]];
  return most ? [...new Set([least, most])].join('–') : `${least}+`;
}

export function AnalysisCards({ analysis }: { analysis: Analysis }): ReactNode {
  const { sessions, rhythm, estimates, thinkTime } = analysis;
  const facts = factsOf(analysis);
  const [factor, setFactor] = useState<Factor>('response');
  const dependence = thinkTime.against.find((candidate) => candidate.factor === factor);
  return (
    <>
      <Card title="Trace">
        <Facts facts={facts.Trace} />
      </Card>
      <Card title="Think time">
        <p className="text-muted">From the end of a job to its user's next submission.</p>
        {dependence && thinkTime.pairs ? (
          <>
            <Segmented
              label="Against"
              value={factor}
              onChange={setFactor}
              choices={thinkTime.against.map((choice) => [choice.factor, FACTORS[choice.factor].label])}
            />
            <ThinkChart {...dependence} />
            <div className="grid items-start gap-6 xl:grid-cols-2">
              <Facts facts={facts['Think time']} />
              <TextTable label="Fits" columns={DEPENDENCE_COLUMNS} rows={dependenceRows(analysis)} />
            </div>
          </>
        ) : (
          <p>This trace has no such pause, or does not give its users and their waits.</p>
        )}
      </Card>
      <Card title="Rhythm">
        <Facts facts={facts.Rhythm} />
        <div className="grid gap-6 md:grid-cols-2">
          <ShareBars title="Submissions by hour" shares={rhythm.hoursOfDay} label={(hour) => `${hour}:00`} />
          <ShareBars title="Submissions by day" shares={rhythm.weekdays} label={(day) => WEEKDAYS[day] ?? ''} />
        </div>
      </Card>
      <div className="grid gap-5 xl:grid-cols-2">
        <Card title="Sessions and batches">
          <ShareBars title="Batches by their number of jobs" shares={sessions.batchSizes} label={batchSize} />
          <Facts facts={facts['Sessions and batches']} />
        </Card>
        <Card title="Accuracy of estimates">
          <ShareBars
            title="Jobs by the part of their requested time that they used"
            shares={estimates.accuracies}
            label={(bin) => `≤${10 * bin + 10}%`}
          />
          <Facts facts={facts.Estimates} />
        </Card>
      </div>
    </>
  );
}

function ThinkChart({ factor, curve, logFit }: Dependence): ReactNode {
  const { label, unit } = FACTORS[factor];
  const data = curve.map(({ at, quartiles: [lower, median, upper] }) => ({
    at,
    median,
    half: [lower, upper],
    fit: logFit && Math.exp(logFit.intercept + logFit.slope * Math.log(at)),
  }));
  const logarithmic = { ...AXIS, type: 'number', scale: 'log', domain: ['dataMin', 'dataMax'] } as const;
  const inRange = (tick: number): boolean => tick >= (data[0]?.at ?? 0) && tick <= (data.at(-1)?.at ?? 0);
  const still = { isAnimationActive: false, dot: false };
  return (
    <>
      <ComposedChart
        responsive
        aria-label={`Think time against ${label}`}
        data={data}
        width="100%"
        height={240}
        margin={{ top: 8, right: 16 }}
      >
        <CartesianGrid stroke={colour('line')} />
        <XAxis {...logarithmic} dataKey="at" ticks={TICKS[unit].filter(inRange)} tickFormatter={FORMATS[unit]} />
        <YAxis
          {...logarithmic}
          width={48}
          ticks={TICKS.seconds.slice(0, 6)}
          domain={[1, 8 * 3600]}
          tickFormatter={FORMATS.seconds}
        />
        <Tooltip
          {...TOOLTIP}
          labelFormatter={(at) => `${label} ${FORMATS[unit](Number(at))}`}
          formatter={(value) => [value].flat().map(Number).map(FORMATS.seconds).join(' to ')}
        />
        <Area {...still} name="Middle half" dataKey="half" stroke="none" fill={seriesColour(0)} fillOpacity={0.2} />
        <Line {...still} name="Median" dataKey="median" stroke={seriesColour(0)} strokeWidth={2} />
        <Line {...still} name="Fit" dataKey="fit" stroke={seriesColour(2)} strokeDasharray="4 4" />
      </ComposedChart>
      <Legend
        entries={[
          ['Median, and the middle half', seriesColour(0)],
          ['Fit', seriesColour(2)],
        ]}
      />
    </>
  );
}
