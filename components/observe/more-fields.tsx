import type { ReactNode } from 'react';
import type { JobFile } from '@/server/model/job-file';
import { DEFAULT_PRIORITY } from '@/server/model/observation';
import type { Form } from '../form/use-form';
import { useViewer } from '../shell/viewer';
import { MainFields } from '../submit/main-fields';
import { QueueAndProject } from '../submit/sharing-fields';
import { useTelescopes } from '../telescopes/use-telescopes';
import { Checkbox, type Choices, FieldRow, Input, Select, TextArea } from '../ui/field';
import { Fold } from '../ui/fold';

type Props = { form: Form<JobFile> };

const TWILIGHTS: Choices = [
  ['', 'Astronomical (−18°)'],
  ['nautical', 'Nautical (−12°)'],
  ['civil', 'Civil (−6°)'],
];

const SKY_PATHS = ['maxAirmass', 'twilight', 'minMoonSeparation', 'maxMoonIllumination'].map((key) => `observe.${key}`);

export function SkyFields({ form: { field, uses } }: Props): ReactNode {
  return (
    <Fold title="Constraints" summary="Airmass, twilight, the Moon" reveal={uses(...SKY_PATHS)}>
      <FieldRow>
        <Input label="Greatest airmass" placeholder="The telescope's limit" {...field('observe.maxAirmass')} />
        <Select label="Darker than twilight" choices={TWILIGHTS} {...field('observe.twilight')} />
      </FieldRow>
      <FieldRow>
        <Input
          label="Least distance from the Moon"
          hint="Degrees, while it is up"
          {...field('observe.minMoonSeparation')}
        />
        <Input label="Brightest Moon" hint="Such as 40%, while it is up" {...field('observe.maxMoonIllumination')} />
      </FieldRow>
    </Fold>
  );
}

export function PlacementFields({ form: { field, uses } }: Props): ReactNode {
  const usable = (useTelescopes().data ?? []).filter(({ usable }) => usable).map(({ name }) => name);
  const names = [...new Set(['', ...usable, field('resource').value])];
  return (
    <Fold
      title="Telescope"
      summary="Aperture, field of view, requirements"
      reveal={uses('resource', 'requirements', 'observe.minAperture', 'observe.minFieldOfView')}
    >
      <FieldRow>
        <Select label="Only at" choices={names.map((name) => [name, name || 'Any telescope'])} {...field('resource')} />
        <Input label="Least aperture" hint="Such as 0.4m or 16in" {...field('observe.minAperture')} />
        <Input label="Least field of view" hint="Such as 20arcmin" {...field('observe.minFieldOfView')} />
      </FieldRow>
      <TextArea
        rows={1}
        label="Requirements"
        placeholder='Elevation > 2000 && member("Ha", Filters)'
        hint="A ClassAd expression over Name, Latitude, Longitude, Elevation, Aperture, FieldOfView and Filters"
        {...field('requirements')}
      />
    </Fold>
  );
}

export function PriorityFields({ form }: Props): ReactNode {
  const { field, checkbox, uses } = form;
  const { isOperator } = useViewer();
  return (
    <Fold
      title="Name and priority"
      summary="Project, urgency, retries"
      reveal={uses('name', 'queue', 'project', 'after', 'retries', 'observe.priority', 'observe.urgent')}
    >
      <FieldRow>
        <Input label="Name" hint="Of the job" {...field('name')} />
        <Input
          label="Priority"
          placeholder={String(DEFAULT_PRIORITY)}
          hint="1 to 10. Higher goes first."
          {...field('observe.priority')}
        />
      </FieldRow>
      <QueueAndProject form={form} />
      <FieldRow>
        <Input label="After" placeholder="41, 42" hint="Jobs that must succeed first" {...field('after')} />
        <Input label="Retries" placeholder="0" hint="After a device fails. Weather costs none." {...field('retries')} />
      </FieldRow>
      {(isOperator || uses('observe.urgent')) && (
        <Checkbox
          label="Urgent"
          hint="Goes as early as it can, and aborts an exposure that is not urgent"
          {...checkbox('observe.urgent')}
        />
      )}
    </Fold>
  );
}

/** `children` are its input files. */
export function ReductionFields({ form, children }: Props & { children: ReactNode }): ReactNode {
  const reduction: Form<JobFile> = { ...form, field: (path) => form.field(`reduce.${path}`) };
  const isCommand = Boolean(form.start.reduce?.command);
  const work = reduction.field(isCommand ? 'command' : 'script');
  return (
    <Fold title="Reduction" summary="A job that runs on each visit's frames" reveal={form.uses('reduce')}>
      <TextArea
        label={isCommand ? 'Command' : 'Script'}
        placeholder="python3 photometry.py *.fits > magnitude.csv"
        hint="The frames are in its directory, and the visit's number is in GRIDBROKER_VISIT"
        {...work}
        error={work.error ?? reduction.field('command').error}
      />
      <MainFields form={reduction}>{children}</MainFields>
    </Fold>
  );
}
