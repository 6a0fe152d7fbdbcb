import { ChevronLeft, ChevronRight } from 'lucide-react';
import Link from 'next/link';
import { type ReactNode, useState } from 'react';
import type { TargetVerdict } from '@/server/model/explanation';
import type { Observation } from '@/server/model/observation';
import type { ObservationPreview } from '@/server/model/telescope-views';
import { Legend } from '../gantt/legend';
import { DAY } from '../gantt/window';
import { NoTelescopes } from '../telescopes/parts';
import { useTelescopes } from '../telescopes/use-telescopes';
import { Badge, type Tone } from '../ui/badge';
import { Button, IconButton } from '../ui/button';
import { Loaded } from '../ui/loaded';
import { Notice } from '../ui/notice';
import { ALTITUDE_LEGEND, AltitudeChart } from './altitude-chart';

const VERDICTS: Record<TargetVerdict, [label: string, tone: Tone]> = {
  now: ['Now', 'good'],
  later: ['Later', 'active'],
  unavailable: ['Unavailable', 'paused'],
  never: ['Not possible', 'neutral'],
};

interface ProspectsProps {
  observation?: Observation;
  preview?: ObservationPreview;
}

/** The broker's verdict on each telescope, best first, over the target's path through a night there. */
export function Prospects({ observation, preview }: ProspectsProps): ReactNode {
  const telescopes = useTelescopes();
  // A moment before or in the night that the reader has turned to.
  const [turnedTo, setTurnedTo] = useState<number>();
  const now = telescopes.dataUpdatedAt;
  const time = turnedTo ?? Math.max(now, observation?.windows.find(({ end }) => end > now)?.start ?? 0);
  const { target } = observation ?? {};
  const { rows = [], next } = preview ?? {};
  const turn = next && target && Math.abs(next.time - time) > DAY / 2 && (
    <Button onClick={() => setTurnedTo(next.time)}>Show that night</Button>
  );
  const placeOf = (name: string): number => rows.findIndex(({ resource }) => resource === name);
  return (
    <Loaded query={telescopes}>
      {(list) =>
        list.length ? (
          <>
            <div className="border-b px-4 py-3 wrap-anywhere">
              {preview?.runnable === false ? (
                <Notice tone="warn" action={turn}>
                  {preview.summary}
                </Notice>
              ) : (
                <div className="flex flex-wrap items-center justify-between gap-2">
                  <p role="status" className={preview ? 'font-medium' : 'text-muted'}>
                    {preview?.summary ??
                      (target
                        ? 'The verdict shows once the fields are complete and correct.'
                        : 'Give a target to see its path through the night.')}
                  </p>
                  {turn}
                </div>
              )}
            </div>
            {target && (
              <div className="flex items-center gap-1 border-b py-1.5 pr-2 pl-4">
                <div className="flex-1">
                  <Legend entries={ALTITUDE_LEGEND} />
                </div>
                <IconButton label="The night before" icon={ChevronLeft} onClick={() => setTurnedTo(time - DAY)} />
                <IconButton label="The night after" icon={ChevronRight} onClick={() => setTurnedTo(time + DAY)} />
              </div>
            )}
            <ol aria-label="Telescopes" className="divide-y">
              {list
                .toSorted((a, b) => placeOf(a.name) - placeOf(b.name))
                .map(({ name, instrument, limits, message }) => {
                  const row = rows[placeOf(name)];
                  const [label, tone] = row ? VERDICTS[row.verdict] : [];
                  return (
                    <li key={name} aria-label={name} className="px-4 py-3">
                      <div className="flex items-start justify-between gap-2">
                        <Link href={`/registry/${name}`} className="font-medium wrap-anywhere hover:underline">
                          {name}
                        </Link>
                        {label && <Badge tone={tone}>{label}</Badge>}
                      </div>
                      <p className="mt-0.5 text-xs text-muted wrap-anywhere">{row?.reason ?? message}</p>
                      {observation && target && instrument && (
                        <AltitudeChart
                          {...{ name, observation, target, time }}
                          site={instrument.site}
                          minAltitude={limits.minAltitude}
                        />
                      )}
                    </li>
                  );
                })}
            </ol>
          </>
        ) : (
          <NoTelescopes />
        )
      }
    </Loaded>
  );
}
