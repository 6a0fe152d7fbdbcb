'use client';
import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { ChartGantt, ZoomIn, ZoomOut } from 'lucide-react';
import { useRouter } from 'next/navigation';
import { type ReactNode, useEffect, useEffectEvent, useMemo, useState } from 'react';
import { client } from '../api';
import { ScopeFilters, useScope } from '../queue/filters';
import { useAddress } from '../ui/address';
import { IconButton, LinkButton } from '../ui/button';
import { Card } from '../ui/card';
import { Empty } from '../ui/empty';
import { Loaded } from '../ui/loaded';
import { Notice } from '../ui/notice';
import { PageHeader } from '../ui/page-header';
import { Segmented } from '../ui/segmented';
import { Updated, useNow } from '../ui/time';
import { useDebounced } from '../ui/use-debounced';
import { BarTable } from './bar-table';
import { barsOf } from './bars';
import { GanttChart } from './chart';
import { Legend } from './legend';
import { LoadCharts } from './load-charts';
import { type Bar, SHADES } from './paint';
import { DAY, HOUR, MINUTE, type TimeWindow, zoomed } from './window';

/** How far each looks back. `Fit` then closes in on the bars that it finds. */
const SPANS = { Fit: DAY, '15m': 15 * MINUTE, '1h': HOUR, '6h': 6 * HOUR, '1d': DAY, '7d': 7 * DAY, '30d': 30 * DAY };
type Preset = keyof typeof SPANS;
const PRESETS = Object.keys(SPANS) as Preset[];

/** A full chart is reloaded every 15 s, and a small one every 2 s. */
const REST_PER_BAR_MILLISECONDS = 0.3;

function upTo(now: number, preset: Preset, earliest: number): TimeWindow {
  const span = preset === 'Fit' ? Math.min(DAY, Math.max(MINUTE, (now - earliest) * 1.03)) : SPANS[preset];
  return { from: now - span, to: now + span * 0.03 };
}

export function GanttPage(): ReactNode {
  const router = useRouter();
  const now = useNow();
  const [span, setSpan] = useAddress('span');
  const preset = PRESETS.find((name) => name === span) ?? 'Fit';
  // Set once the reader pans or zooms. Until then the chart follows the clock.
  const [moved, setMoved] = useState<TimeWindow>();
  const [marked, setMarked] = useState<Bar>();
  const scope = useScope();

  const settled = useDebounced(moved, 600);
  // The period to load, once the reader has left that of the preset.
  const [around, setAround] = useState<TimeWindow>();
  const gantt = useQuery({
    queryKey: ['gantt', around ?? preset, scope],
    queryFn: () =>
      client.charts.gantt.query({
        ...(around ?? { from: Date.now() - SPANS[preset], to: Date.now() + DAY }),
        ...scope,
      }),
    meta: { ownPace: true },
    refetchInterval: ({ state }) => Math.max(2000, (state.data?.bars.job.length ?? 0) * REST_PER_BAR_MILLISECONDS),
    placeholderData: keepPreviousData,
    gcTime: 0,
    structuralSharing: false,
  });
  const loadAround = useEffectEvent((window: TimeWindow) => {
    const { data } = gantt;
    const isLoaded = data && !data.truncated && data.from <= window.from && window.to <= data.to;
    // More than is in view, so that there is something to pan into.
    if (!isLoaded) setAround(zoomed(window, 3));
  });
  useEffect(() => settled && loadAround(settled), [settled]);
  const bars = useMemo(() => (gantt.data ? barsOf(gantt.data) : []), [gantt.data]);
  const earliest = useMemo(() => bars.reduce((least, bar) => Math.min(least, bar.createdAt), Infinity), [bars]);
  const view = useMemo(() => moved ?? upTo(now, preset, earliest), [moved, now, preset, earliest]);
  const loadedAt = gantt.dataUpdatedAt || now;
  const presetView = useMemo(() => upTo(loadedAt, preset, earliest), [loadedAt, preset, earliest]);
  // It stands still during a drag, so that the table and the load charts do.
  const loadView = (moved && settled) ?? presetView;

  return (
    <>
      <PageHeader title="Gantt" description="A bar for each attempt, by resource">
        <ScopeFilters />
        <Segmented<Preset | ''>
          label="Time span"
          value={moved ? '' : preset}
          choices={PRESETS.map((name) => [name, name])}
          onChange={(chosen) => {
            setSpan(chosen === 'Fit' ? '' : chosen);
            setMoved(undefined);
            setAround(undefined);
          }}
        />
        <div className="flex">
          <IconButton label="Zoom in" icon={ZoomIn} onClick={() => setMoved(zoomed(view, 0.5))} />
          <IconButton label="Zoom out" icon={ZoomOut} onClick={() => setMoved(zoomed(view, 2))} />
        </div>
      </PageHeader>
      {gantt.data?.truncated && (
        <Notice>There are more attempts than the chart holds, so the oldest are left out. Zoom in to see them.</Notice>
      )}
      <Card flush>
        <Loaded query={gantt}>
          {() =>
            bars.length || moved ? (
              <GanttChart
                bars={bars}
                view={view}
                now={now}
                onView={setMoved}
                marked={marked}
                onMark={setMarked}
                onOpen={({ job }) => router.push(`/jobs/${job}`)}
              />
            ) : (
              <Empty
                icon={ChartGantt}
                title="Nothing ran in this time"
                action={<LinkButton href="/submit">Submit a job</LinkButton>}
              >
                A bar appears as soon as a job is sent to a resource.
              </Empty>
            )
          }
        </Loaded>
        <div className="flex flex-wrap justify-between gap-2 border-t px-4 py-3">
          <Legend entries={Object.entries(SHADES).map(([shade, label]) => [label, `var(--color-bar-${shade})`])} />
          <span className="text-xs text-muted">
            <span className="max-md:hidden">Drag to pan, Ctrl and scroll to zoom · </span>
            <Updated query={gantt} />
          </span>
        </div>
      </Card>
      <BarTable bars={bars} view={loadView} marked={marked} onMark={setMarked} />
      {!gantt.isPending && <LoadCharts view={loadView} />}
    </>
  );
}
