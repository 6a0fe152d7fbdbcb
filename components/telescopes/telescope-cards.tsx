import type { ReactNode } from 'react';
import type { TelescopeView, Weather } from '@/server/model/telescope-views';
import { jobLinks } from '../job/job-links';
import { Badge, type Tone } from '../ui/badge';
import { Card } from '../ui/card';
import { Facts } from '../ui/facts';
import { Ago } from '../ui/time';
import { formatPosition, formatSite, rounded } from './parts';

export function Status({
  telescope: { message, isOpen, pointing, stoppedBy, jobs, limits },
}: {
  telescope: TelescopeView;
}): ReactNode {
  return (
    <Card title="State">
      <p className="wrap-anywhere">{message}</p>
      <Facts
        facts={{
          'Stopped by': stoppedBy,
          'Parked and closed': isOpen !== null && (isOpen ? 'No' : 'Yes'),
          Pointing: pointing && formatPosition(pointing),
          Jobs: jobLinks(jobs),
          'Lowest altitude': `${limits.minAltitude}°`,
          'Hour angle': limits.maxHourAngle && `Within ${rounded(limits.maxHourAngle)} h`,
          Slews: `${limits.slewRate}° a second, and ${limits.settle} s to settle`,
        }}
      />
    </Card>
  );
}

export function InstrumentCard({ telescope: { instrument, limits } }: { telescope: TelescopeView }): ReactNode {
  return (
    <Card title="Site and instrument">
      {instrument ? (
        <Facts
          facts={{
            Site: formatSite(instrument.site),
            Aperture: `${rounded(instrument.aperture)} m`,
            'Field of view': instrument.fieldOfView && `${rounded(instrument.fieldOfView * 60)} arcmin`,
            Filters: instrument.filters
              .map(({ name, aliases }) => (aliases.length ? `${name} (${aliases.join(', ')})` : name))
              .join(', '),
            'Read-out': `${limits.readout} s`,
            Flats: limits.flats === 'sky' ? 'On the twilight sky' : 'On a lit panel',
          }}
        />
      ) : (
        <p className="text-muted">Its devices have not yet said where and what it is.</p>
      )}
    </Card>
  );
}

const WEATHER_LOOKS: Record<Weather['state'], [label: string, tone: Tone]> = {
  good: ['Good', 'good'],
  alert: ['Alert', 'bad'],
  stale: ['No fresh reading', 'warn'],
};

export function WeatherCard({ weather: { state, at, alerts, readings } }: { weather: Weather }): ReactNode {
  const [label, tone] = WEATHER_LOOKS[state];
  return (
    <Card title="Weather" actions={<Badge tone={tone}>{label}</Badge>}>
      <Facts
        facts={{
          'Out of bounds': alerts.length > 0 && <span className="font-medium text-bad">{alerts.join(', ')}</span>,
          ...Object.fromEntries(readings.map(({ label, value }) => [label, rounded(value)])),
          Read: at ? <Ago at={at} /> : 'Never',
        }}
      />
    </Card>
  );
}
