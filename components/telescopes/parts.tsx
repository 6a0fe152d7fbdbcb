import { Plus, Telescope } from 'lucide-react';
import type { ReactNode } from 'react';
import { TELESCOPE_STATES, type TelescopeState, type TelescopeView } from '@/server/model/telescope-views';
import { type Coordinates, formatDec, formatRa, type Site } from '@/server/sky';
import { useViewer } from '../shell/viewer';
import { DotBadge, type Tone } from '../ui/badge';
import { LinkButton } from '../ui/button';
import { Empty } from '../ui/empty';
import { Facts } from '../ui/facts';

const TONES: Record<TelescopeState, Tone> = {
  connecting: 'active',
  offline: 'warn',
  stopped: 'paused',
  alarm: 'bad',
  drained: 'paused',
  weather: 'warn',
  closing: 'active',
  observing: 'active',
  ready: 'good',
};

export function TelescopeBadge({ state }: { state: TelescopeState }): ReactNode {
  return <DotBadge tone={TONES[state]}>{TELESCOPE_STATES[state]}</DotBadge>;
}

export const rounded = (value: number): string => value.toLocaleString('en', { maximumFractionDigits: 2 });

export const formatPosition = ({ ra, dec }: Coordinates): string => `${formatRa(ra)} ${formatDec(dec)}`;

export function formatSite({ latitude, longitude, elevation }: Site): string {
  const bearing = (angle: number, sides: string): string => `${rounded(Math.abs(angle))}° ${sides[angle < 0 ? 1 : 0]}`;
  return `${bearing(latitude, 'NS')}, ${bearing(longitude, 'EW')}, ${rounded(elevation)} m`;
}

/** For its tile in the registry. */
export function TelescopeSummary({ telescope: { message, instrument } }: { telescope: TelescopeView }): ReactNode {
  return (
    <>
      <p className="wrap-anywhere">{message}</p>
      {instrument && (
        <Facts
          facts={{
            Site: formatSite(instrument.site),
            Aperture: `${rounded(instrument.aperture)} m`,
            Filters: instrument.filters.map(({ name }) => name).join(', '),
          }}
        />
      )}
    </>
  );
}

export function AddTelescope(): ReactNode {
  return (
    useViewer().isAdmin && (
      <LinkButton href="/new-telescope" icon={Plus}>
        Add a telescope
      </LinkButton>
    )
  );
}

export function NoTelescopes(): ReactNode {
  return (
    <Empty icon={Telescope} title="No telescopes" action={<AddTelescope />}>
      Observations wait until an admin adds one.
    </Empty>
  );
}
