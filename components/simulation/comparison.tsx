import { type ReactNode, useMemo, useState } from 'react';
import { Bar, BarChart, CartesianGrid, ErrorBar, Line, LineChart, Tooltip, XAxis, YAxis } from 'recharts';
import { groupBy } from '@/server/model/lists';
import { FORMATS, OUTCOME_COLUMNS, outcomeCells } from '@/server/simulator/figures';
import { MEASURES, type Measure, type Outcome, type Study } from '@/server/simulator/study';
import { GanttChart } from '../gantt/chart';
import { Legend } from '../gantt/legend';
import type { Bar as GanttBar } from '../gantt/paint';
import { type TimeWindow, tickStep } from '../gantt/window';
import { Card } from '../ui/card';
import { AXIS, colour, seriesColour, TOOLTIP } from '../ui/chart-style';
import { Segmented } from '../ui/segmented';
import { legendOf, windowOver } from '../workflow/plan-bars';
import { TextTable } from './parts';

const CHARTED: Measure[] = ['meanWait', 'meanBoundedSlowdown', 'utilisation', 'satisfaction', 'inTime', 'jobsPerWeek'];

/** The outcomes of all policies, by the machine and users that they ran with. */
type Settings = Map<string, Outcome[]>;

const legendFor = (labels: Iterable<string>): ReactNode => (
  <Legend entries={[...labels].map((label, at) => [label, seriesColour(at)])} />
);

export function Comparison({ study }: { study: Study }): ReactNode {
  const settings = useMemo(
    () =>
      groupBy(study.outcomes, ({ feedback, processors }) => {
        const extra = processors - study.analysis.processors;
        return `${feedback ? 'With feedback' : 'As logged'}${extra ? `, +${extra} cores` : ''}`;
      }),
    [study],
  );
  const [chosen, setChosen] = useState('As logged');
  const shown = settings.get(chosen) ?? [];
  return (
    <>
      <Card title="Policies compared" actions={legendFor(settings.keys())}>
        <div className="grid gap-x-6 gap-y-4 md:grid-cols-2 xl:grid-cols-3">
          {CHARTED.map((measure) => (
            <MeasureChart key={measure} measure={measure} settings={settings} />
          ))}
        </div>
        <p className="text-xs text-muted">
          With feedback, users who wait longer submit later and less. A worse policy then gets less work, so read its
          waits beside its jobs a week. Whiskers and ± are 95% confidence intervals over the runs.
        </p>
      </Card>
      <Card title="All figures" flush>
        <TextTable label="Figures" columns={OUTCOME_COLUMNS} rows={study.outcomes.map(outcomeCells)} />
      </Card>
      {study.analysis.weeks > 1 && <Weeks study={study} />}
      {settings.size > 1 && (
        <Segmented
          label="Setting"
          value={chosen}
          onChange={setChosen}
          choices={[...settings.keys()].map((label) => [label, label])}
        />
      )}
      <Schedules study={study} outcomes={shown} />
    </>
  );
}

/** From zero to `most` or beyond, in seconds. */
function roundDurations(most: number): number[] {
  const step = tickStep(1000 * most, 4) / 1000;
  return Array.from({ length: Math.max(1, Math.ceil(most / step)) + 1 }, (_, at) => at * step);
}

function MeasureChart({ measure, settings }: { measure: Measure; settings: Settings }): ReactNode {
  const { label, unit } = MEASURES[measure];
  const [policies = []] = settings.values();
  const data = policies.map(({ policy }, at) => ({ policy, at }));
  const tops = [...settings.values()].flat().map(({ figures: { [measure]: own } }) => own.mean + (own.margin ?? 0));
  const marks = unit === 'seconds' ? roundDurations(Math.max(...tops)) : undefined;
  return (
    <figure className="min-w-0">
      <figcaption className="mb-1 font-medium">{label}</figcaption>
      <BarChart responsive aria-label={label} data={data} width="100%" height={180} margin={{ top: 8 }} barGap={2}>
        <CartesianGrid vertical={false} stroke={colour('line')} />
        <XAxis {...AXIS} dataKey="policy" interval={0} tick={{ ...AXIS.tick, fontSize: data.length > 4 ? 10 : 12 }} />
        <YAxis {...AXIS} width={60} ticks={marks} domain={[0, marks?.at(-1) ?? 'auto']} tickFormatter={FORMATS[unit]} />
        <Tooltip {...TOOLTIP} cursor={false} formatter={(value) => FORMATS[unit](Number(value))} />
        {[...settings].map(([setting, outcomes], series) => (
          <Bar
            key={setting}
            name={setting}
            dataKey={({ at }: { at: number }) => outcomes[at]?.figures[measure].mean}
            fill={seriesColour(series)}
            radius={2}
            maxBarSize={36}
            isAnimationActive={false}
          >
            <ErrorBar
              dataKey={({ at }: { at: number }) => {
                const { mean = 0, margin } = outcomes[at]?.figures[measure] ?? {};
                return margin ? [Math.min(mean, margin), unit === 'share' ? Math.min(1 - mean, margin) : margin] : 0;
              }}
              stroke={colour('ink')}
              width={3}
              strokeWidth={1}
              isAnimationActive={false}
            />
          </Bar>
        ))}
      </BarChart>
    </figure>
  );
}

function Weeks({ study: { outcomes, analysis } }: { study: Study }): ReactNode {
  const logged = outcomes[0]?.weekly ?? [];
  const reacting = outcomes.filter(({ feedback, processors }) => feedback && processors === analysis.processors);
  const lines = new Map([['As logged', logged]]);
  for (const { policy, weekly } of reacting) lines.set(`${policy}, with feedback`, weekly);
  const title = 'Jobs submitted each week';
  return (
    <Card title={title} actions={legendFor(lines.keys())}>
      <LineChart
        responsive
        aria-label={title}
        data={logged.map((_, at) => ({ week: at + 1 }))}
        width="100%"
        height={200}
      >
        <CartesianGrid vertical={false} stroke={colour('line')} />
        <XAxis {...AXIS} dataKey="week" minTickGap={24} />
        <YAxis {...AXIS} width={48} tickFormatter={FORMATS.number} />
        <Tooltip {...TOOLTIP} labelFormatter={(week) => `Week ${week}`} />
        {[...lines].map(([label, weekly], at) => (
          <Line
            key={label}
            name={label}
            dataKey={({ week }: { week: number }) => weekly[week - 1]}
            stroke={seriesColour(at)}
            strokeWidth={1.5}
            strokeDasharray={at ? undefined : '4 3'}
            dot={false}
            isAnimationActive={false}
          />
        ))}
      </LineChart>
    </Card>
  );
}

function Schedules({ study: { startTime, window }, outcomes }: { study: Study; outcomes: Outcome[] }): ReactNode {
  const [view, setView] = useState<TimeWindow>();
  const bars = useMemo(
    () =>
      outcomes.flatMap(({ policy, excerpt }) =>
        excerpt.map(
          ([id, width, submit, start, end]): GanttBar => ({
            job: String(id),
            label: `Job ${id}, ${width} wide`,
            resource: policy,
            createdAt: 1000 * (startTime + submit),
            startedAt: 1000 * (startTime + start),
            endedAt: 1000 * (startTime + end),
            shade: 'active',
          }),
        ),
      ),
    [outcomes, startTime],
  );
  const whole = windowOver(bars, 1000 * (startTime + window.from));
  const legend = <Legend entries={legendOf({ waiting: 'Waiting', active: 'Running' })} />;
  return (
    <Card title="Jobs of the busiest week" actions={legend} flush>
      <GanttChart bars={bars} view={view ?? whole} now={whole.to} onView={setView} noun="job" />
    </Card>
  );
}
