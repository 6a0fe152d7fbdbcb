import type { ReactNode } from 'react';
import { scalar } from '@/server/model/fields';
import type { JobFile } from '@/server/model/job-file';
import { formatDec, formatRa, parseDec, parseRa } from '@/server/sky';
import type { Form } from '../form/use-form';
import { useTelescopes } from '../telescopes/use-telescopes';
import { Card } from '../ui/card';
import { type Choices, FieldRow, Input, Select } from '../ui/field';
import { wholePosition } from './observe-form';
import { Rows } from './rows';

type Props = { form: Form<JobFile> };

/** How the text was understood, since 5.5 is degrees and 5 30 is hours. */
function echo(text: string, parse: (text: string) => number, format: (degrees: number) => string): string | undefined {
  const degrees = scalar(parse).safeParse(text).data;
  return degrees === undefined ? undefined : `${format(degrees)} or ${degrees.toFixed(4)}°`;
}

export function TargetFields({ form: { field, type, input } }: Props): ReactNode {
  const [ra, dec] = [field('observe.target.ra'), field('observe.target.dec')];
  return (
    <Card title="Target" actions={<span className="text-xs text-muted">J2000. Calibrations alone need none.</span>}>
      <FieldRow>
        <Input
          label="Object"
          placeholder="M42"
          hint="For the header. It is not looked up."
          {...field('observe.target.name')}
        />
        <Input
          label="Right ascension"
          placeholder="05:35:17.3"
          hint={echo(ra.value, parseRa, formatRa) ?? 'Hours in parts, or degrees. Or paste both coordinates.'}
          {...ra}
          error={input.observe?.target ? ra.error : field('observe.target').error}
          onPaste={(event) => {
            const position = wholePosition(event.clipboardData.getData('text'));
            if (!position) return;
            event.preventDefault();
            type({ 'observe.target.ra': position.ra, 'observe.target.dec': position.dec });
          }}
        />
        <Input
          label="Declination"
          placeholder="-05 23 28"
          hint={echo(dec.value, parseDec, formatDec) ?? 'Degrees'}
          {...dec}
        />
      </FieldRow>
    </Card>
  );
}

const FRAME_TYPES: Choices = [
  ['', 'Light'],
  ['bias', 'Bias'],
  ['dark', 'Dark'],
  ['flat', 'Flat'],
];

export function ExposureFields({ form }: Props): ReactNode {
  const { field, type } = form;
  const filters = (useTelescopes().data ?? []).flatMap(({ instrument }) => instrument?.filters ?? []);
  const names = [...new Set(filters.flatMap(({ name, aliases }) => [name, ...aliases]))];
  return (
    <Card title="Exposures" actions={<span className="text-xs text-muted">Taken in order</span>}>
      <Rows form={form} path="observe.exposures" noun="exposures" least={1}>
        {(row) => (
          <>
            <Select
              label="Type"
              choices={FRAME_TYPES}
              {...field(`${row}.type`)}
              onChange={({ target: { value } }) =>
                type({ [`${row}.type`]: value, ...(value === 'bias' && { [`${row}.time`]: '' }) })
              }
            />
            <Input label="Filter" placeholder="Any" suggestions={names} {...field(`${row}.filter`)} />
            <Input label="Exposure time" disabled={field(`${row}.type`).value === 'bias'} {...field(`${row}.time`)} />
            <Input label="Count" placeholder="1" inputMode="numeric" {...field(`${row}.count`)} />
            <Input label="Binning" placeholder="1" {...field(`${row}.binning`)} />
          </>
        )}
      </Rows>
    </Card>
  );
}

export function TimeFields({ form }: Props): ReactNode {
  const { field } = form;
  return (
    <Card title="When" actions={<span className="text-xs text-muted">A time with no zone is UTC</span>}>
      {!form.input.observe?.windows && <p className="text-muted">Without a window, any night will do.</p>}
      <Rows form={form} path="observe.windows" noun="window" least={0}>
        {(row) => (
          <>
            <Input label="From" className="col-span-2" placeholder="2027-03-01 19:00" {...field(`${row}.start`)} />
            <Input label="Until" className="col-span-2" placeholder="2027-03-08" {...field(`${row}.end`)} />
          </>
        )}
      </Rows>
      <FieldRow>
        <Input label="Repeat every" placeholder="Once" hint="Such as 1d or 2h" {...field('observe.repeat.every')} />
        <Input label="Visits" hint="By default they fill the windows" {...field('observe.repeat.count')} />
        <Input label="Each within" hint="By default a whole period" {...field('observe.repeat.within')} />
        {form.start.observe?.repeat?.visit && (
          <Input label="Only visit" placeholder="All" {...field('observe.repeat.visit')} />
        )}
      </FieldRow>
    </Card>
  );
}
