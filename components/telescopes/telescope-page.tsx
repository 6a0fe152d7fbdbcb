import { useMutation } from '@tanstack/react-query';
import { Pencil, RotateCw, Trash2, Users } from 'lucide-react';
import Link from 'next/link';
import { type ReactNode, useState } from 'react';
import { KIND_LABELS } from '@/server/model/kinds';
import type { ResourceFile } from '@/server/model/resource';
import type { TelescopeView, Weather } from '@/server/model/telescope-views';
import type { ResourceDetail } from '@/server/model/views';
import { api } from '../api';
import { useForm } from '../form/use-form';
import { ShareDialog } from '../logins/dialogs';
import { DrainedNotice, JobsLink, useDrainSwitch } from '../registry/controls';
import { RemoveDialog } from '../registry/dialogs';
import { useViewer } from '../shell/viewer';
import { Badge, type Tone } from '../ui/badge';
import { Button } from '../ui/button';
import { Card } from '../ui/card';
import { FormDialog } from '../ui/dialog';
import { Facts } from '../ui/facts';
import { Loaded } from '../ui/loaded';
import { Menu } from '../ui/menu';
import { Notice } from '../ui/notice';
import { PageHeader } from '../ui/page-header';
import { Ago } from '../ui/time';
import { formatPosition, formatSite, rounded, TelescopeBadge } from './parts';
import { Plan } from './plan';
import { ClearDialog, StopSwitch } from './safety';
import { TelescopeFields } from './telescope-fields';
import { TELESCOPE_FORM } from './telescope-form';
import { useTelescopes } from './use-telescopes';

const REFRESH_MILLISECONDS = 3000;

export function TelescopePage({ resource }: { resource: ResourceDetail }): ReactNode {
  const { isAdmin, isOperator } = useViewer();
  const query = useTelescopes(REFRESH_MILLISECONDS);
  const [open, setOpen] = useState<'edit' | 'share' | 'clear' | 'remove'>();
  const drain = useDrainSwitch(resource);
  const {
    name,
    kind,
    description,

    usable,
    logins: [login],
  } = resource;
  const telescope = query.data?.find((one) => one.name === name);
  const onClose = (): void => setOpen(undefined);
  return (
    <>
      <PageHeader
        title={
          <>
            {name} {telescope && <TelescopeBadge state={telescope.state} />}
          </>
        }
        description={[KIND_LABELS[kind], description].filter(Boolean).join(' · ')}
      >
        <JobsLink resource={resource} />
        {telescope && <StopSwitch telescope={telescope} />}
        {isAdmin && (
          <Button icon={Pencil} onClick={() => setOpen('edit')}>
            Edit
          </Button>
        )}
        {isOperator && (
          <Menu
            label="More actions"
            items={[
              drain,
              { label: 'Forget its failures', icon: RotateCw, onSelect: () => setOpen('clear') },
              isAdmin &&
                login !== undefined && { label: 'Who may use it', icon: Users, onSelect: () => setOpen('share') },
              isAdmin && { label: 'Remove', icon: Trash2, onSelect: () => setOpen('remove') },
            ]}
          />
        )}
      </PageHeader>
      <DrainedNotice resource={resource} />
      {!usable && <Notice>Your observations cannot go here until an admin shares it with you.</Notice>}
      <Loaded query={{ ...query, data: telescope }}>
        {(telescope) => (
          <div className="grid gap-5 md:auto-cols-fr md:grid-flow-col">
            <Status telescope={telescope} />
            <InstrumentCard telescope={telescope} />
            {telescope.weather && <WeatherCard weather={telescope.weather} />}
          </div>
        )}
      </Loaded>
      <Plan only={name} />
      {open === 'edit' && <EditDialog {...{ resource, onClose }} />}
      {open === 'share' && login && <ShareDialog {...{ login, onClose }} />}
      {open === 'clear' && <ClearDialog {...{ name, onClose }} />}
      {open === 'remove' && <RemoveDialog {...{ resource, onClose }} />}
    </>
  );
}

function Status({
  telescope: { message, isOpen, pointing, stoppedBy, jobs, limits },
}: {
  telescope: TelescopeView;
}): ReactNode {
  const links = jobs.map((id) => (
    <Link key={id} href={`/jobs/${id}`} className="link mr-2">
      {id}
    </Link>
  ));
  return (
    <Card title="State">
      <p className="wrap-anywhere">{message}</p>
      <Facts
        facts={{
          'Stopped by': stoppedBy,
          'Parked and closed': isOpen !== null && (isOpen ? 'No' : 'Yes'),
          Pointing: pointing && formatPosition(pointing),
          Jobs: links.length > 0 && links,
          'Lowest altitude': `${limits.minAltitude}°`,
          'Hour angle': limits.maxHourAngle && `Within ${rounded(limits.maxHourAngle)} h`,
          Slews: `${limits.slewRate}° a second, and ${limits.settle} s to settle`,
        }}
      />
    </Card>
  );
}

function InstrumentCard({ telescope: { instrument, limits } }: { telescope: TelescopeView }): ReactNode {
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

function WeatherCard({ weather: { state, at, alerts, readings } }: { weather: Weather }): ReactNode {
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

function EditDialog({
  resource: { name, kind, config },
  onClose,
}: {
  resource: ResourceDetail;
  onClose(): void;
}): ReactNode {
  const form = useForm<unknown, ResourceFile>(TELESCOPE_FORM, config ?? { name, kind });
  const update = useMutation(api.resources.update.mutationOptions({ onSuccess: onClose }));
  return (
    <FormDialog
      title={`Edit ${name}`}
      description="The nights are planned again with what you save."
      action="Save"
      mutation={update}
      onSubmit={() => form.check() && update.mutate({ name, config: form.input })}
      onClose={onClose}
    >
      <TelescopeFields form={form} isNew={false} />
    </FormDialog>
  );
}
