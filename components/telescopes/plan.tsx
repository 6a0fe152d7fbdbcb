import { useQuery } from '@tanstack/react-query';
import { ZoomIn, ZoomOut } from 'lucide-react';
import Link from 'next/link';
import { useRouter } from 'next/navigation';
import { type ReactNode, useMemo, useState } from 'react';
import { localTimeZone } from '@/server/model/calendar';
import type { NightsView, PlannedVisit } from '@/server/model/telescope-views';
import { counted, formatDuration } from '@/server/model/units';
import { api } from '../api';
import { type Backdrop, GanttChart } from '../gantt/chart';
import { Legend } from '../gantt/legend';
import type { Bar, Shade } from '../gantt/paint';
import { DAY, HOUR, type TimeWindow, zoomed } from '../gantt/window';
import { Badge, type Tone } from '../ui/badge';
import { Button, IconButton } from '../ui/button';
import { Card } from '../ui/card';
import { colour } from '../ui/chart-style';
import { Loaded } from '../ui/loaded';
import { Segmented } from '../ui/segmented';
import { Table } from '../ui/table';
import { formatMoment, Moment, useNow } from '../ui/time';

const STATES: Record<PlannedVisit['state'], { label: string; shade: Shade; tone: Tone }> = {
  planned: { label: 'Planned', shade: 'planned', tone: 'neutral' },
  pending: { label: 'At the observatory', shade: 'waiting', tone: 'warn' },
  running: { label: 'Observing', shade: 'active', tone: 'active' },
};

const LEGEND: [string, string][] = [
  ...Object.values(STATES).map(({ label, shade }): [string, string] => [label, colour(`bar-${shade}`)]),
  ['Twilight', colour('sky-twilight')],
  ['Dark', colour('sky-dark')],
];

const SPANS = { '1h': HOUR, '6h': 6 * HOUR, '1d': DAY, '3d': 3 * DAY };
type Preset = keyof typeof SPANS;
const ROWS_AT_A_TIME = 50;

const lengthOf = ({ start, end }: PlannedVisit): string => formatDuration((end - start) / 1000);

const barOf = (visit: PlannedVisit): Bar => ({
  job: visit.job,
  label: `${visit.job} ${visit.name}`,
  resource: visit.telescope,
  createdAt: visit.start,
  startedAt: visit.start,
  endedAt: visit.end,
  shade: STATES[visit.state].shade,
  detail: `From ${formatMoment(visit.start)}, for ${lengthOf(visit)}. Priority ${visit.priority}.`,
});

const skyOf = ({ nights, darkness }: NightsView['telescopes'][number], { start, end }: NightsView): Backdrop[] => [
  { start, end, colour: colour('sky-day') },
  ...nights.map((span) => ({ ...span, colour: colour('sky-twilight') })),
  ...darkness.map((span) => ({ ...span, colour: colour('sky-dark') })),
];

/** The coming nights of all telescopes, or of one. */
export function Plan({ only }: { only?: string }): ReactNode {
  const query = useQuery(api.telescopes.nights.queryOptions());
  const plan = useMemo(() => {
    const isShown = (name: string): boolean => !only || name === only;
    return (
      query.data && {
        ...query.data,
        visits: query.data.visits.filter(({ telescope }) => isShown(telescope)),
        telescopes: query.data.telescopes.filter(({ name }) => isShown(name)),
      }
    );
  }, [query.data, only]);
  return (
    <Loaded query={{ ...query, data: plan }}>
      {(plan) => (
        <>
          <Chart plan={plan} />
          <Visits visits={plan.visits} />
          {!only && <Unplaced jobs={plan.unplaced} />}
        </>
      )}
    </Loaded>
  );
}

function Chart({ plan }: { plan: NightsView }): ReactNode {
  const router = useRouter();
  const now = useNow();
  const [preset, setPreset] = useState<Preset>('1d');
  const [moved, setMoved] = useState<TimeWindow>();
  const bars = useMemo(() => plan.visits.map(barOf), [plan]);
  const backdrops = useMemo(() => new Map(plan.telescopes.map((one) => [one.name, skyOf(one, plan)])), [plan]);
  const view = useMemo(() => moved ?? { from: plan.start, to: plan.start + SPANS[preset] }, [moved, plan, preset]);
  const controls = (
    <>
      <Segmented<Preset | ''>
        label="Time span"
        value={moved ? '' : preset}
        choices={(Object.keys(SPANS) as Preset[]).map((name) => [name, name])}
        onChange={(chosen) => {
          setPreset(chosen || preset);
          setMoved(undefined);
        }}
      />
      <IconButton label="Zoom in" icon={ZoomIn} onClick={() => setMoved(zoomed(view, 0.5))} />
      <IconButton label="Zoom out" icon={ZoomOut} onClick={() => setMoved(zoomed(view, 2))} />
    </>
  );
  return (
    <Card title="Plan" actions={controls} flush>
      <GanttChart
        {...{ bars, backdrops, view, now }}
        noun="visit"
        onView={setMoved}
        onOpen={({ job }) => router.push(`/jobs/${job}`)}
      />
      <div className="flex flex-wrap justify-between gap-2 border-t px-4 py-3">
        <Legend entries={LEGEND} />
        <span className="text-xs text-muted">Times are in {localTimeZone()}</span>
      </div>
    </Card>
  );
}

function JobLink({ job, name }: { job: string; name: string }): ReactNode {
  return (
    <Link href={`/jobs/${job}`} className="font-medium wrap-anywhere hover:underline">
      <span className="font-normal text-muted">{job}</span> {name}
    </Link>
  );
}

/** The start of a long list, and a button for more of it. */
function useFirst<Item>(items: Item[]): [shown: Item[], more: ReactNode] {
  const [count, setCount] = useState(ROWS_AT_A_TIME);
  const more = items.length > count && (
    <div className="flex items-center justify-between border-t px-4 py-2 text-xs text-muted">
      The first {count} of {items.length}
      <Button onClick={() => setCount(count + ROWS_AT_A_TIME)}>Show more</Button>
    </div>
  );
  return [items.slice(0, count), more];
}

function Visits({ visits }: { visits: PlannedVisit[] }): ReactNode {
  const [shown, more] = useFirst(visits);
  return (
    <Card title="Visits" flush>
      {visits.length ? (
        <Table label="Visits" columns={['Job', 'Telescope', 'Starts', 'Takes', 'Priority', 'Owner', 'State']}>
          <tbody>
            {shown.map((visit) => (
              <tr key={visit.job}>
                <td className="min-w-32">
                  <JobLink {...visit} />
                </td>
                <td>{visit.telescope}</td>
                <td>
                  <Moment at={visit.start} />
                </td>
                <td className="whitespace-nowrap">{lengthOf(visit)}</td>
                <td>{visit.urgent ? <Badge tone="bad">Urgent</Badge> : visit.priority}</td>
                <td>{visit.owner}</td>
                <td>
                  <Badge tone={STATES[visit.state].tone}>{STATES[visit.state].label}</Badge>
                </td>
              </tr>
            ))}
          </tbody>
        </Table>
      ) : (
        <p className="p-4 text-muted">Nothing is planned for the next three nights.</p>
      )}
      {more}
    </Card>
  );
}

function Unplaced({ jobs }: { jobs: NightsView['unplaced'] }): ReactNode {
  const [shown, more] = useFirst(jobs);
  if (!jobs.length) return null;
  return (
    <Card
      title="Not in these nights"
      actions={
        <span className="text-xs text-muted">{counted(jobs.length, 'observation')}. A job's page says why.</span>
      }
      flush
    >
      <ul className="divide-y">
        {shown.map((one) => (
          <li key={one.job} className="flex justify-between gap-4 px-4 py-2">
            <JobLink {...one} />
            <span className="text-muted">{one.owner}</span>
          </li>
        ))}
      </ul>
      {more}
    </Card>
  );
}
