import type { ReactNode } from 'react';
import { KIND_LABELS, TELESCOPE_KINDS } from '@/server/model/kinds';
import type { ResourceFile } from '@/server/model/resource';
import type { Hook } from '@/server/model/telescope';
import type { Form } from '../form/use-form';
import { Card } from '../ui/card';
import { FieldRow, Input, Select, TextArea } from '../ui/field';
import { Fold } from '../ui/fold';

type Props = { form: Form<ResourceFile> };

export function TelescopeFields({ form, isNew }: Props & { isNew: boolean }): ReactNode {
  const { field, input, load } = form;
  const isIndi = input.kind === 'indi';
  return (
    <>
      <Card>
        <FieldRow>
          <Input
            label="Name"
            placeholder="north"
            hint="Observations refer to it by this name"
            disabled={!isNew}
            {...field('name')}
          />
          <Select
            label="Kind"
            hint={isIndi ? 'gridbroker drives its devices' : 'It has a scheduler of its own'}
            choices={TELESCOPE_KINDS.map((kind) => [kind, KIND_LABELS[kind]])}
            disabled={!isNew}
            value={field('kind').value}
            onChange={({ target }) => load({ ...input, kind: target.value, indi: undefined, rtml: undefined })}
          />
        </FieldRow>
        <Input label="Description" {...field('description')} />
        {isIndi ? <IndiAddress form={form} /> : <RtmlFields form={form} />}
      </Card>
      <InstrumentFields form={form} required={!isIndi} />
      <Card flush>
        <LimitFields form={form} />
        {isIndi && <IndiFields form={form} />}
      </Card>
    </>
  );
}

function IndiAddress({ form: { field } }: Props): ReactNode {
  return (
    <div className="grid grid-cols-[3fr_1fr] gap-4">
      <Input
        label="Host"
        required
        hint="INDI has no login or encryption: reach a distant server through a tunnel"
        {...field('indi.host')}
      />
      <Input label="Port" placeholder="7624" inputMode="numeric" {...field('indi.port')} />
    </div>
  );
}

function RtmlFields({ form: { field } }: Props): ReactNode {
  return (
    <>
      <Input
        mono
        required
        label="Requests go to"
        hint="A folder on the server, or a URL to post to"
        {...field('rtml.requests')}
      />
      <Input
        mono
        required
        label="Replies come from"
        hint="A folder, or a URL with {uid} in it"
        {...field('rtml.replies')}
      />
      <TextArea
        rows={1}
        label="Images come from"
        hint="One URL on each line. Nothing outside them is fetched."
        {...field('rtml.images')}
      />
      <Input
        mono
        label="Authorization file"
        hint="On the server. It holds the header's value."
        {...field('rtml.authorizationFile')}
      />
      <FieldRow>
        <Input label="User at the observatory" {...field('rtml.user')} />
        <Input label="Project at the observatory" {...field('rtml.project')} />
      </FieldRow>
    </>
  );
}

function InstrumentFields({ form: { field }, required }: Props & { required: boolean }): ReactNode {
  const note = !required && <span className="text-xs text-muted">What you leave empty is read from the devices</span>;
  return (
    <Card title="Site and instrument" actions={note}>
      <FieldRow>
        <Input label="Latitude" required={required} hint="Such as 28 45 36 N" {...field('telescope.site.latitude')} />
        <Input
          label="Longitude"
          required={required}
          hint="East is positive, or add W"
          {...field('telescope.site.longitude')}
        />
        <Input label="Elevation" hint="Metres" {...field('telescope.site.elevation')} />
      </FieldRow>
      <FieldRow>
        <Input label="Aperture" required={required} hint="Such as 0.4m or 16in" {...field('telescope.aperture')} />
        <Input label="Field of view" hint="The shorter side, such as 20arcmin" {...field('telescope.fieldOfView')} />
      </FieldRow>
      <TextArea
        label="Filters"
        required={required}
        hint="Such as B, V, R. Or on each line a name and its aliases: Red: R, rp"
        {...field('telescope.filters')}
      />
    </Card>
  );
}

const under = (parent: string, keys: string[]): string[] => keys.map((key) => `${parent}.${key}`);
const LIMIT_PATHS = under('telescope', ['minAltitude', 'maxHourAngle', 'flats', 'slewRate', 'settle', 'readout']);

function LimitFields({ form: { field, uses } }: Props): ReactNode {
  return (
    <Fold
      title="Limits and times"
      summary="Altitude, hour angle, slews, attributes"
      reveal={uses(...LIMIT_PATHS, 'attributes')}
    >
      <FieldRow>
        <Input label="Lowest altitude" placeholder="20" hint="Degrees" {...field('telescope.minAltitude')} />
        <Input label="Greatest hour angle" placeholder="Any" hint="Such as 5h" {...field('telescope.maxHourAngle')} />
        <Select
          label="Flats"
          choices={[
            ['', 'On the twilight sky'],
            ['panel', 'On a lit panel'],
          ]}
          {...field('telescope.flats')}
        />
      </FieldRow>
      <FieldRow>
        <Input label="Slew rate" placeholder="2" hint="Degrees a second" {...field('telescope.slewRate')} />
        <Input label="Settling" placeholder="10s" hint="After each slew" {...field('telescope.settle')} />
        <Input label="Read-out" placeholder="5s" hint="After each frame" {...field('telescope.readout')} />
      </FieldRow>
      <TextArea
        label="Attributes"
        hint="NAME=value on each line, for observations' requirements"
        {...field('attributes')}
      />
    </Fold>
  );
}

const DEVICES = {
  mount: 'Mount',
  camera: 'Camera',
  wheel: 'Filter wheel',
  dome: 'Dome or roof',
  weather: 'Weather',
  watchdog: 'Watchdog',
};

const HOOK_LABELS: Record<Hook, string> = {
  cool: 'Cool, before the first visit',
  centre: 'Centre, after each slew',
  focus: 'Focus, before the first light in each filter',
  warm: 'Warm up, once idle',
};

function IndiFields({ form: { field, uses } }: Props): ReactNode {
  return (
    <>
      <Fold
        title="Closing"
        summary="Idleness, weather, the watchdog"
        reveal={uses(...under('indi', ['idle', 'weatherMaxAge', 'reopenAfter', 'watchdogAfter']))}
      >
        <FieldRow>
          <Input label="Close when idle for" placeholder="10m" {...field('indi.idle')} />
          <Input label="Weather is stale after" placeholder="3m" {...field('indi.weatherMaxAge')} />
        </FieldRow>
        <FieldRow>
          <Input label="Reopen after good weather for" placeholder="10m" {...field('indi.reopenAfter')} />
          <Input
            label="Watchdog closes after"
            placeholder="2m"
            hint="Without our heartbeat"
            {...field('indi.watchdogAfter')}
          />
        </FieldRow>
      </Fold>
      <Fold
        title="Devices"
        summary="Where the server has two of a kind"
        reveal={uses(...under('indi', Object.keys(DEVICES)))}
      >
        <div className="grid gap-4 sm:grid-cols-2">
          {Object.entries(DEVICES).map(([key, label]) => (
            <Input key={key} label={label} placeholder="Found" {...field(`indi.${key}`)} />
          ))}
        </div>
      </Fold>
      <Fold title="The site's own commands" summary="Shell text that runs on the server" reveal={uses('indi.hooks')}>
        {Object.entries(HOOK_LABELS).map(([hook, label]) => (
          <TextArea key={hook} rows={1} label={label} {...field(`indi.hooks.${hook}`)} />
        ))}
      </Fold>
    </>
  );
}
